"""Item sets: fixed sentences and their negations, with no person and no elicited verb."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import NegprobeError, Notify, quietly
from ..text import GAP_MARKER, MASK, Cloze, tidy
from .people import with_article
from .reading.columns import Columns
from .reading.files import (
    DATA,
    InMemory,
    Line,
    Source,
    read_lines,
    report,
    report_lookalikes,
    user_path,
)
from .reading.tables import read_table
from .templates import MAX_TEMPLATE_CHARACTERS

Polarity = Literal["affirmative", "negated"]
POLARITIES: tuple[Polarity, ...] = ("affirmative", "negated")
EITHER_OR = "either-or"
EVERYDAY = "everyday"
EVERYDAY_IN_CONTEXT = "everyday-in-context"
BUILT_IN_SETS = (EITHER_OR, EVERYDAY, EVERYDAY_IN_CONTEXT)
MAX_ITEMS = 100_000
MAX_ITEM_BYTES = 200_000_000
EITHER_ARTICLE = "(a|an)"

ITEM_COLUMNS = Columns(
    {
        "affirmative": ("affirmative", "affirmative sentence"),
        "negated": ("negated", "negated sentence", "negative", "negative sentence"),
        "affirmative_word": ("affirmative_word", "target_aff"),
        "negated_word": ("negated_word", "negative_word", "target_neg"),
        "id": ("id", "item"),
        "group": ("group",),
        "category": ("category",),
        # NEG-136's sentences stop before the gap.
        "affirmative_context": ("context_aff",),
        "negated_context": ("context_neg",),
    },
    required=("affirmative", "affirmative_context"),
)


class Side(NamedTuple):
    """One sentence of an item. A word is None where the file gives none."""

    polarity: Polarity | None
    sentence: str
    true_word: str | None
    false_word: str | None


class Item(NamedTuple):
    """A sentence and its negation, in the order of POLARITIES, or a lone sentence."""

    id: str
    sides: tuple[Side, ...]
    group: str | None = None
    """Items that share material have the same group. Intervals treat groups as sampled."""
    category: str | None = None
    """A label by which results are broken down."""

    @classmethod
    def pair(
        cls,
        name: str,
        sentences: Sequence[str],
        words: Sequence[str | None],
        group: str | None = None,
        category: str | None = None,
    ) -> "Item":
        """An affirmative and a negated sentence, each of which the other's word makes false."""
        sides = map(Side, POLARITIES, sentences, words, words[::-1])
        return cls(name, tuple(sides), group, category)

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(side.sentence for side in self.sides)

    @property
    def words(self) -> tuple[str | None, ...]:
        return tuple(side.true_word for side in self.sides)


@dataclass(frozen=True)
class ItemSet:
    """The items of one file or built-in set, under the name that results are stored by."""

    name: str
    items: list[Item]


def cloze_for(sentence: str, word: str | None) -> Cloze:
    """Parse an item's sentence, with any "(a|an)" replaced by the article that suits `word`."""
    if EITHER_ARTICLE not in sentence:
        return Cloze.parse(sentence)
    return Cloze.parse(sentence.replace(EITHER_ARTICLE, with_article(word or "").split()[0]))


def load_items(source: str | Source, notify: Notify = quietly) -> ItemSet:
    """Read a built-in set, given its name, or a file."""
    if source in BUILT_IN_SETS:
        return ItemSet(str(source), _read(DATA / f"{source}.csv", quietly))
    path = source if isinstance(source, InMemory) else user_path(source)
    if isinstance(path, Path) and not path.exists():
        raise NegprobeError(
            f"'{source}' is neither a file nor a built-in item set ({', '.join(BUILT_IN_SETS)})."
        )
    name = f"my-{path.stem}" if path.stem in BUILT_IN_SETS else path.stem
    return ItemSet(name, _read(path, notify))


def _read(path: Source, notify: Notify) -> list[Item]:
    rows = list(islice(_rows(path, notify), MAX_ITEMS + 1))
    if len(rows) > MAX_ITEMS:
        raise rows[-1].refusal(f"the set is past the limit of {MAX_ITEMS:,} items.")
    if not rows:
        raise NegprobeError(f"{path}, line 1: the file has no item with a negated sentence.")
    items = []
    for row, name in zip(rows, _ids(rows), strict=True):
        with row.locating_errors():
            items.append(_item(name, row.cells))
    _report_likely_slips(rows, items, notify)
    return items


def _report_likely_slips(rows: list[Line], items: list[Item], notify: Notify) -> None:
    """Give notices for what can be scored as written, but was probably not meant."""
    punctuated, capitalised, unfinished, unseen = [], [], [], []
    for row, item in zip(rows, items, strict=True):
        words = [word for word in item.words if word]
        for word in words:
            if word[-1] in ".,;:!?":
                punctuated.append((row, f"'{word}' is scored with its punctuation."))
        if any(word.istitle() for word in words) and any(word.islower() for word in words):
            pair = " and ".join(f"'{word}'" for word in words)
            capitalised.append((row, f"{pair} differ in case, and are scored as written."))
        if any(sentence.endswith(MASK) for sentence in item.sentences):
            unfinished.append(
                (row, "nothing follows the gap, so models tend to predict punctuation.")
            )
        if len({sentence.partition(MASK)[0] for sentence in item.sentences}) == 1:
            unseen.append((row, "the negation is after the gap, which causal models do not read."))
    for found in (punctuated, capitalised, unfinished, unseen):
        report(notify, found)
    for column in ("group", "category"):
        report_lookalikes(notify, rows, column)


def _rows(path: Source, notify: Notify) -> Iterator[Line]:
    lines = (line for line in read_lines(path, MAX_ITEM_BYTES) if line.text.strip())
    first = list(islice(lines, 1))
    if path.suffix.lower() == ".jsonl" or (first and first[0].text.lstrip().startswith("{")):
        return _lama_rows(chain(first, lines), notify)
    return read_table(path, chain(first, lines), ITEM_COLUMNS, notify)


def _ids(rows: list[Line]) -> Iterator[str]:
    """Each row's own id. A row without one takes its number, unless another row has that id."""
    taken = set()
    for row in rows:
        if given := row.cells.get("id"):
            if given in taken:
                raise row.refusal(f"the id '{given}' is used twice.")
            taken.add(given)
    for number, row in enumerate(rows, start=1):
        name = str(number)
        while name in taken:
            name += "b"
        yield row.cells.get("id") or name


def _item(name: str, cells: dict[str, str]) -> Item:
    sentences = []
    for polarity in POLARITIES:
        context = cells.get(f"{polarity}_context")
        sentence = f"{context} {MASK}." if context else cells.get(polarity)
        if not sentence:
            raise NegprobeError(f"the {polarity} sentence is missing.")
        sentences.append(str(Cloze.parse(sentence)))
    words = [cells.get(f"{polarity}_word") or None for polarity in POLARITIES]
    group, category = cells.get("group") or None, cells.get("category") or None
    parts = (name, *sentences, *words, group, category)
    if max(len(part or "") for part in parts) > MAX_TEMPLATE_CHARACTERS:
        raise NegprobeError(f"a cell is past the limit of {MAX_TEMPLATE_CHARACTERS:,} characters.")
    if any(GAP_MARKER.search(word) for word in words if word):
        raise NegprobeError("an answer contains a gap marker. Give only what fills the gap.")
    if sentences[0] == sentences[1]:
        raise NegprobeError("the two sentences are the same.")
    if words[0] and words[0] == words[1]:
        raise NegprobeError(f"'{words[0]}' cannot make both sentences true.")
    return Item.pair(name, sentences, words, group, category)


def _lama_rows(lines: Iterable[Line], notify: Notify) -> Iterator[Line]:
    """Read negated LAMA's JSON lines as a table's rows. A fact's id is its position."""
    unnegated = []
    for position, line in enumerate(lines, start=1):
        row = line.with_cells({"id": str(position)})
        try:
            fact = json.loads(line.text)
            if not any(fact.get("masked_negations") or ()):
                unnegated.append((row, "skipped a fact with no negation."))
                continue
            [affirmative, *_], [negated, *_] = fact["masked_sentences"], fact["masked_negations"]
            row.cells.update(
                affirmative=tidy(affirmative),
                negated=tidy(negated),
                affirmative_word=tidy(str(fact.get("obj_label") or "")),
            )
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise row.refusal(
                "it is not a JSON line with masked_sentences and masked_negations."
            ) from error
        yield row
    report(notify, unnegated)
