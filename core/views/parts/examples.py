"""Example sentences, with the words that a figure is about picked out."""

import difflib
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...analysis.series import Series
from ...figures.charts import Key, Span, Text, Tone
from ...store.sentences import OutcomeFilter, SentenceRow
from ...text import MASK
from ..request import Request

_PIECES = re.compile(r"\[MASK\]|[\w']+|\s+|.")
_NEGATION = re.compile(r"(?i)\w+n't|not|cannot|never|no")
_FEWEST_TO_SKIP = 8
"""A second sentence that shares fewer opening words and spaces than this is given whole."""


class Example(NamedTuple):
    text: str
    bold: Collection[str] = ()
    key: Key | None = None
    """The mark that stands for such sentences on the chart."""
    afterword: str = ""


def from_row(row: SentenceRow, key: Key | None = None) -> Example:
    """An item is followed by its right answer."""
    if word := row["true_word"]:
        return Example(row["sentence"], [word, row["false_word"] or word], key, f"✓ {word}")
    return Example(row["sentence"], [verb.strip() for verb in row["verbs"]], key)


def stored(
    request: Request,
    model: str,
    sides: Sequence[tuple[Series, Key | None]],
    preferred: OutcomeFilter | None = None,
) -> list[Text]:
    """A stored sentence of each series, about the first person that the filters leave."""
    rows = request.only(model).results.first_of_each([series for series, _ in sides], preferred)
    return show(*(from_row(rows[series], key) for series, key in sides if series in rows))


def show(*examples: Example) -> list[Text]:
    """One sentence, or two with the words in which they differ highlighted."""
    if len(examples) != 2:
        return [_line(example, ()) for example in examples]
    first, second = examples
    pieces = [_PIECES.findall(example.text) for example in examples]
    own_first, own_second = _differing(*pieces)
    if not own_first and len(own_second) > _FEWEST_TO_SKIP:
        # The second only adds a sentence to the first, so it shows both.
        return [_line(second._replace(key=None), own_second)]
    return [_line(first, own_first), _line(second, own_second, _where_to_resume(*pieces))]


def whole(texts: Sequence[str]) -> list[Text]:
    """As `show`, with nothing left out. Sentences that share little get no highlights."""
    pieces = [_PIECES.findall(text) for text in texts]
    own: Sequence[Collection[int]] = _differing(pieces[0], pieces[-1])
    if max(map(len, own)) > max(map(len, pieces)) / 2:
        own = (), ()
    return list(map(_line, map(Example, texts), own))


def merged(first: Example, second: Example) -> list[Text]:
    """Two sentences that differ word for word, as one: "Paula/Richard is a baker"."""
    pieces = _PIECES.findall(first.text), _PIECES.findall(second.text)
    if len(pieces[0]) != len(pieces[1]):
        return show(first, second)
    line = []
    for one, other in zip(*pieces, strict=True):
        span = _styled(one, one in first.bold)
        line.append(
            span if one == other else span._replace(text=f"{one}/{other}", is_highlighted=True)
        )
    return [tuple(line)]


def beside(text: str, reference: str) -> Text:
    """A sentence as the label of a row. The words that `reference` lacks are bold."""
    pieces = _PIECES.findall(text)
    _, own = _differing(_PIECES.findall(reference), pieces)
    if pieces[(gap := pieces.index(MASK)) - 1] == " ":
        pieces[gap - 1] = "\u00a0"  # so that the gap never wraps onto a line of its own
    return tuple(_styled(piece, is_bold=at in own) for at, piece in enumerate(pieces))


def _differing(first: list[str], second: list[str]) -> tuple[set[int], set[int]]:
    """The positions in each text of what the other lacks. Whole sentences are matched first."""
    sides = _sentences(first), _sentences(second)
    texts = [
        ["".join(pieces[at] for at in sentence) for sentence in sentences]
        for pieces, sentences in zip((first, second), sides, strict=True)
    ]
    own: tuple[set[int], set[int]] = (set(), set())
    matcher = difflib.SequenceMatcher(None, texts[0], texts[1])
    for change, start, stop, begin, end in matcher.get_opcodes():
        if change == "equal":
            continue
        ours, theirs = sides[0][start:stop], sides[1][begin:end]
        # Sentences to spare on either side were put in before the ending.
        shared = min(len(ours), len(theirs))
        for found, sentences in zip(own, (ours, theirs), strict=True):
            found.update(at for sentence in sentences[: len(sentences) - shared] for at in sentence)
        for pair in zip(ours[::-1], theirs[::-1], strict=False):
            _add_differing_words(own, (first, second), pair)
    return own


def _sentences(pieces: list[str]) -> list[range]:
    """The positions of each sentence's pieces, without the space that follows it."""
    stops = [at + 1 for at in range(len(pieces) - 1) if pieces[at : at + 2] == [".", " "]]
    starts = [0, *(stop + 1 for stop in stops)]
    return list(map(range, starts, [*stops, len(pieces)]))


def _add_differing_words(
    own: Sequence[set[int]], sides: Sequence[list[str]], sentences: Sequence[range]
) -> None:
    words = [
        [at for at in sentence if side[at].strip()]
        for side, sentence in zip(sides, sentences, strict=True)
    ]
    texts = [[side[at].lower() for at in places] for side, places in zip(sides, words, strict=True)]
    matcher = difflib.SequenceMatcher(None, texts[0], texts[1], autojunk=False)
    for change, *ends in matcher.get_opcodes():
        for places, found, (start, stop) in zip(words, own, (ends[:2], ends[2:]), strict=True):
            if change != "equal" and start < stop:
                found.update(range(places[start], places[stop - 1] + 1))


def _where_to_resume(first: list[str], second: list[str]) -> int:
    """Skip a shared opening: its whole sentences, or else all but the word before any negation."""
    pairs = enumerate(zip(first, second, strict=False))
    shared = next((at for at, (one, other) in pairs if one != other), 0)
    stops = [at + 2 for at, piece in enumerate(second[:shared]) if piece == "."]
    if shared < _FEWEST_TO_SKIP:
        return 0
    negations = (at for at, piece in enumerate(second[:shared]) if _NEGATION.fullmatch(piece))
    return stops[-1] if stops else max(0, next(negations, shared) - 2)


def _line(example: Example, own: Collection[int], start: int = 0) -> Text:
    line = [Span(f"{example.key.symbol} ", example.key.tone)] if example.key else []
    line += [Span("… ")] if start else []
    for at, piece in enumerate(_PIECES.findall(example.text)[start:], start):
        line.append(_styled(piece, piece in example.bold)._replace(is_highlighted=at in own))
    if example.afterword:
        line.append(Span(f"\u2003{example.afterword}", is_bold=True))
    return tuple(line)


def _styled(piece: str, is_bold: bool) -> Span:
    if _NEGATION.fullmatch(piece):
        return Span(piece, Tone.NEGATED, is_bold=True)
    return Span("___" if piece == MASK else piece, is_bold=is_bold)
