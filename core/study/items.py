"""Item sets: fixed sentences and their negations, with no person and no elicited verb."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, cast

from ..errors import NegprobeError, Notify, quietly
from ..text import MASK, Cloze
from .people import with_article
from .reading.columns import ITEMS, Headings
from .reading.files import DATA, Line, Source, named_file, report
from .reading.tables import Row, read_table

Polarity = Literal["affirmative", "negated"]
POLARITIES: tuple[Polarity, ...] = ("affirmative", "negated")
EITHER_OR = "either-or"
EVERYDAY = "everyday"
EVERYDAY_IN_CONTEXT = "everyday-in-context"
BUILT_IN_SETS = (EITHER_OR, EVERYDAY, EVERYDAY_IN_CONTEXT)
MAX_ITEMS = 100_000
MAX_ITEM_BYTES = 200_000_000
EITHER_ARTICLE = "(a|an)"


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


def load_items(
    source: str | Source, notify: Notify = quietly, headings: Headings | None = None
) -> ItemSet:
    """Read a built-in set, given its name, or a file."""
    if source in BUILT_IN_SETS:
        return ItemSet(str(source), _read(DATA / f"{source}.csv", quietly, None))
    name, path = named_file(source, "a built-in item set", BUILT_IN_SETS)
    return ItemSet(name, _read(path, notify, headings))


def _read(path: Source, notify: Notify, headings: Headings | None) -> list[Item]:
    # An item is known by its id, or else by its row's number.
    found: dict[str | int, tuple[Line, Item]] = {}
    for number, row in _numbered(read_table(path, ITEMS, notify, headings, MAX_ITEM_BYTES), notify):
        key, item = row.cells.get("id") or number, _item(row)
        with row.line.locating_errors():
            found[key] = row.line, _joined(found[key][1], item) if key in found else item
        if len(found) > MAX_ITEMS:
            raise row.line.refusal(f"the set is past the limit of {MAX_ITEMS:,} items.")
    if not found:
        raise NegprobeError(f"{path} has no item with a negated sentence.")
    for line, item in found.values():
        with line.locating_errors():
            _check(item)
    _report_likely_slips(found.values(), notify)
    items = []
    for key, (_, item) in found.items():
        name = str(key)
        while not item.id and name in found:
            name += "b"
        items.append(item._replace(id=name))
    return items


def _numbered(rows: Iterable[Row], notify: Notify) -> Iterator[tuple[int, Row]]:
    """Number the rows, and then leave out those facts of negated LAMA that have no negation."""
    unnegated = []
    for number, row in enumerate(rows, start=1):
        if row.cells.get("masked_negations") == "":
            unnegated.append((row.line, "skipped a fact with no negation."))
        else:
            yield number, row
    report(notify, unnegated)


def _item(row: Row) -> Item:
    cell = row.cells.get
    name, labels = cell("id", ""), (cell("group") or None, cell("category") or None)
    if "sentence" in row.cells:
        polarity = cast(Polarity | None, cell("polarity") or None)
        words = [cell("true_word") or None, cell("false_word") or None]
        return Item(name, (Side(polarity, row.needed("sentence"), *words),), *labels)
    sentences = row.needed("affirmative"), cell("masked_negations") or row.needed("negated")
    words = [cell(f"{polarity}_word") or None for polarity in POLARITIES]
    return Item.pair(name, sentences, words, *labels)


def _joined(item: Item, other: Item) -> Item:
    """Make one item of two rows with one id: a sentence and its negation, or the same row again.

    An export has each row once for every model.
    """
    sides = sorted(dict.fromkeys(item.sides + other.sides), key=lambda side: side.polarity or "")
    if len(sides) > 1 and tuple(side.polarity for side in sides) != POLARITIES:
        raise NegprobeError(
            f"the id '{item.id}' is used twice. Only an affirmative sentence and its negation "
            "may share one."
        )
    labels = [{item.group, other.group} - {None}, {item.category, other.category} - {None}]
    if any(len(given) > 1 for given in labels):
        raise NegprobeError(f"the item '{item.id}' has two groups or two categories.")
    return Item(item.id, tuple(sides), *(next(iter(given), None) for given in labels))


def _check(item: Item) -> None:
    if len(set(item.sentences)) < len(item.sides):
        raise NegprobeError("the two sentences are the same.")
    for side in item.sides:
        if side.true_word and side.true_word == side.false_word:
            raise NegprobeError(f"'{side.true_word}' cannot be both the true and the false word.")
        if len(item.sides) == 1 and not (side.true_word and side.false_word):
            raise NegprobeError("a sentence on its own needs a true_word and a false_word.")


def _report_likely_slips(items: Iterable[tuple[Line, Item]], notify: Notify) -> None:
    """Give notices for what can be scored as written, but was probably not meant."""
    punctuated, capitalised, unfinished = [], [], []
    for line, item in items:
        words = [word for word in (item.sides[0].true_word, item.sides[0].false_word) if word]
        for word in words:
            if word[-1] in ".,;:!?":
                punctuated.append((line, f"'{word}' is scored with its punctuation."))
        if any(word.istitle() for word in words) and any(word.islower() for word in words):
            pair = " and ".join(f"'{word}'" for word in words)
            capitalised.append((line, f"{pair} differ in case, and are scored as written."))
        if any(sentence.endswith(MASK) for sentence in item.sentences):
            unfinished.append(
                (line, "nothing follows the gap, so models tend to predict punctuation.")
            )
    for found in (punctuated, capitalised, unfinished):
        report(notify, found)
