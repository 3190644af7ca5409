"""Example sentences, with the words that a figure is about picked out."""

import difflib
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from markupsafe import Markup

from ...analysis.series import Series
from ...figures.charts import Key
from ...store import sentences
from ...store.sentences import Filled
from ...text import MASK
from ..request import Request
from . import markup

_PIECES = re.compile(r"\[MASK\]|[\w']+|\s+|.")
_NEGATION = re.compile(r"(?i)\w+n't|not|cannot|never|no")
GAP = markup.span("gap", "___")
_FEWEST_TO_SKIP = 8
"""A second sentence that shares fewer opening words and spaces than this is given whole."""


class Example(NamedTuple):
    text: str
    bold: Collection[str] = ()
    key: Key | None = None
    """The mark that stands for such sentences on the chart."""
    afterword: str = ""


def text_of(row: Filled) -> str:
    return row["pattern"].format(row["name"], row["profession"], *row["verbs"])


def from_row(row: Filled, key: Key | None = None) -> Example:
    return Example(text_of(row), [verb.strip() for verb in row["verbs"]], key)


def stored_rows(
    request: Request, model: str, series: Sequence[Series], prefers_a_repeat: bool = False
) -> dict[int, Filled]:
    """A stored sentence of each series that has any, by its position in `series`."""
    results = request.results.narrowed(models=(model,))
    members = results.members(series)
    return dict(
        sentences.first_of_each(
            results.path, results.selection, members, "repeated" if prefers_a_repeat else None
        )
    )


def stored(
    request: Request,
    model: str,
    sides: Sequence[tuple[Series, Key | None]],
    prefers_a_repeat: bool = False,
) -> Markup:
    """A stored sentence of each series, about the first person that the filters leave."""
    rows = stored_rows(request, model, [series for series, _ in sides], prefers_a_repeat)
    return show(*(from_row(row, sides[at][1]) for at, row in rows.items()))


def show(*examples: Example) -> Markup:
    """One sentence, or two with the words in which they differ highlighted."""
    if len(examples) != 2:
        return markup.block("example", *(_line(example, ()) for example in examples))
    first, second = examples
    pieces = [_PIECES.findall(example.text) for example in examples]
    own_first, own_second = _differing(*pieces)
    if not own_first and len(own_second) > _FEWEST_TO_SKIP:
        # The second only adds a sentence to the first, so it shows both.
        return markup.block("example", _line(second._replace(key=None), own_second, second.key))
    start = _where_to_resume(*pieces)
    lines = _line(first, own_first), _line(second, own_second, start=start)
    return markup.block("example", *lines)


def _differing(first: list[str], second: list[str]) -> tuple[set[int], set[int]]:
    """The positions in each sentence of the words that the other lacks, and of spaces between."""
    sides = first, second
    words = [[at for at, piece in enumerate(side) if piece.strip()] for side in sides]
    texts = [[side[at] for at in places] for side, places in zip(sides, words, strict=True)]
    own: tuple[set[int], set[int]] = (set(), set())
    matcher = difflib.SequenceMatcher(None, texts[0], texts[1], autojunk=False)
    for change, *ends in matcher.get_opcodes():
        for places, found, (start, stop) in zip(words, own, (ends[:2], ends[2:]), strict=True):
            if change != "equal" and start < stop:
                found.update(range(places[start], places[stop - 1] + 1))
    return own


def _where_to_resume(first: list[str], second: list[str]) -> int:
    """Skip a shared opening: its whole sentences, or else all but the word before any negation."""
    pairs = enumerate(zip(first, second, strict=False))
    shared = next((at for at, (one, other) in pairs if one != other), 0)
    stops = [at + 2 for at, piece in enumerate(second[:shared]) if piece == "."]
    if shared < _FEWEST_TO_SKIP:
        return 0
    negations = (at for at, piece in enumerate(second[:shared]) if _NEGATION.fullmatch(piece))
    return stops[-1] if stops else max(0, next(negations, shared) - 2)


def _line(example: Example, own: Collection[int], key: Key | None = None, start: int = 0) -> Markup:
    key = key or example.key
    highlight = f"differs on-{key.tone.name.lower()}" if key else "differs"
    words = [markup.join("… ")] if start else []
    pieces = _PIECES.findall(example.text)
    for at, piece in enumerate(pieces[start:], start):
        styles = [highlight] if at in own else []
        if pieces[at - 1 : at + 1] == [".", " "]:
            styles.append("between-sentences")
        elif _NEGATION.fullmatch(piece):
            styles.append("negated bold")
        elif piece in example.bold:
            styles.append("bold")
        words.append(GAP if piece == MASK else markup.span(" ".join(styles), piece))
    if example.key:
        symbol = example.key.shape.value[2]
        words.insert(0, markup.span(f"symbol {example.key.tone.name.lower()}", symbol))
    afterword = markup.span("afterword", example.afterword) if example.afterword else ""
    return markup.block("sentence", *words, afterword)
