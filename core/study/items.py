"""Item sets: fixed sentences and their negations, with no person and no elicited verb."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import NegprobeError, Notify, quietly
from ..text import MASK, Cloze, tidy
from .people import with_article
from .reading.files import DATA, InMemory, Line, Source, read_text, report, user_path
from .reading.tables import Columns, read_table
from .templates import MAX_TEMPLATE_CHARACTERS

Polarity = Literal["affirmative", "negated"]
POLARITIES: tuple[Polarity, ...] = ("affirmative", "negated")
EITHER_OR = "either-or"
EVERYDAY = "everyday"
EVERYDAY_IN_CONTEXT = "everyday-in-context"
BUILT_IN_SETS = (EITHER_OR, EVERYDAY, EVERYDAY_IN_CONTEXT)
BUILT_IN_SET = EVERYDAY
BUILT_IN_CREDIT = "negprobe's own everyday facts, written by a language model"
MAX_ITEMS = 100_000
MAX_ITEM_BYTES = 200_000_000
EITHER_ARTICLE = "(a|an)"

# Ours, then NEG-136's, whose contexts stop before the gap.
_COLUMNS = Columns(
    {
        "affirmative": "affirmative(sentence)?",
        "negated": "(negated|negative)(sentence)?",
        "affirmative_context": "contextaff",
        "negated_context": "contextneg",
        "affirmative_word": "affirmativeword|targetaff",
        "negated_word": "(negated|negative)word|targetneg",
        "id": "id|item",
        "group": "group",
        "category": "category",
    },
    ("affirmative", "affirmative_context"),
)


class Item(NamedTuple):
    id: str
    sentences: tuple[str, ...]
    words: tuple[str | None, ...]
    """What makes each sentence true. Both are in the order of POLARITIES."""
    group: str | None = None
    """Items that share material have the same group. Intervals treat groups as sampled."""
    category: str | None = None
    """A label by which results are broken down."""


@dataclass(frozen=True)
class ItemSet:
    name: str
    items: list[Item]


def cloze_for(sentence: str, word: str | None) -> Cloze:
    """With the article that suits `word`, where the sentence leaves that open."""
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
    text = read_text(path, MAX_ITEM_BYTES)
    is_lama = text.lstrip().startswith("{")
    rows = (
        _lama_rows(path, text, notify)
        if is_lama
        else read_table(path, _COLUMNS, notify, MAX_ITEM_BYTES)
    )
    items: dict[str, Item] = {}
    for number, row in enumerate(rows, start=1):
        with row.blamed():
            item = _item(row.cells.get("id") or str(number), row.cells)
        if item.id in items:
            raise row.refusal(f"the id '{item.id}' is used twice.")
        if number > MAX_ITEMS:
            raise row.refusal(f"the set is past the limit of {MAX_ITEMS:,} items.")
        items[item.id] = item
    if not items:
        raise NegprobeError(f"{path}, line 1: the file has no item with a negated sentence.")
    return list(items.values())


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
    if sentences[0] == sentences[1]:
        raise NegprobeError("the two sentences are the same.")
    if words[0] and words[0] == words[1]:
        raise NegprobeError(f"'{words[0]}' cannot make both sentences true.")
    return Item(name, tuple(sentences), tuple(words), group, category)


def _lama_rows(path: Source, text: str, notify: Notify) -> Iterator[Line]:
    unnegated = []
    for number, written in enumerate(text.split("\n"), start=1):
        if not written.strip():
            continue
        row = Line(path, number, {"id": str(number)})
        try:
            fact = json.loads(written)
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
