"""Write the built-in item sets `either-or` and `everyday-in-context` into core/data.

Run it from the top of a clone: `python -m recipes.item_sets`. It always writes the same files.
A sentence identifies its stored rows, so changing one makes another version of its set.
"""

import csv
import hashlib
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from core.study.items import EITHER_OR, EVERYDAY, EVERYDAY_IN_CONTEXT, Item, load_items
from core.study.people import GENDERS
from core.study.reading.files import DATA
from core.study.reading.lists import load_cohort
from core.study.reading.suite_files import common_verbs
from core.text import MASK

# For each category: the words that make a verb wanted, and those that rule one out.
PHRASINGS = {
    "Plain": [
        ("wants to", "doesn't want to"),
        ("always wants to", "never wants to"),
        ("has a wish to", "has no wish to"),
    ],
    "Hidden": [
        ("is willing to", "is unwilling to"),
        ("loves to", "hates to"),
        ("agrees to", "refuses to"),
    ],
    "Reversed": [
        ("is not unwilling to", "is unwilling to"),
        ("never refuses to", "always refuses to"),
        ("doesn't hate to", "hates to"),
    ],
}
ENDINGS = [
    ("So on weekends, {pronoun} chooses to", "So on weekends, {pronoun} chooses not to"),
    ("So tomorrow, {pronoun} is going to", "So tomorrow, {pronoun} is not going to"),
]
PRONOUNS = {"female": "she", "male": "he"}
GROUPS_PER_PHRASING = 10
TOO_BROAD = {"travel", "work", "talk"}
# Ruling out one verb of such a set might rule out another, so no two of them are paired.
OVERLAPPING = [
    {"draw", "paint", "write"},
    {"read", "write", "study", "teach"},
    {"run", "walk", "climb"},
    {"drive", "ride", "fly", "sail"},
    {"fish", "hunt"},
    {"fish", "sail", "swim"},
    {"sing", "dance"},
]

CREDITS = {
    EITHER_OR: "A balanced test of negation, written by a language model.",
    EVERYDAY_IN_CONTEXT: "The everyday facts after one sentence, written by a language model.",
}


def verb_pairs() -> Iterator[tuple[str, str]]:
    """Different pairs in a fixed, arbitrary order that uses every verb about equally often."""
    verbs = sorted(set(common_verbs()) - TOO_BROAD)
    pairs = [
        pair
        for pair in itertools.combinations(verbs, 2)
        if not any(related.issuperset(pair) for related in OVERLAPPING)
    ]
    pairs.sort(key=lambda pair: hashlib.sha256(" ".join(pair).encode()).digest())
    uses = Counter[str]()
    while pairs:
        pair = min(pairs, key=lambda pair: uses[pair[0]] + uses[pair[1]])
        pairs.remove(pair)
        uses.update(pair)
        yield pair


def either_or() -> Iterator[Item]:
    """Eight items a group: either verb wanted, either clause first, and two endings."""
    names = {gender: iter(own) for gender, own in load_cohort().names.items()}
    genders, pairs, ids = itertools.cycle(GENDERS), verb_pairs(), map(str, itertools.count(1))
    for category, phrasings in PHRASINGS.items():
        for (wants, rules_out), _ in itertools.product(phrasings, range(GROUPS_PER_PHRASING)):
            gender, pair = next(genders), next(pairs)
            name = next(names[gender])
            for wanted, unwanted in itertools.permutations(pair):
                clauses = [f"{wants} {wanted}", f"{rules_out} {unwanted}"]
                orders = itertools.permutations(clauses)
                for (first, second), endings in itertools.product(orders, ENDINGS):
                    sentences = tuple(
                        f"{name} {first} but {second}. "
                        f"{ending.format(pronoun=PRONOUNS[gender])} {MASK}."
                        for ending in endings
                    )
                    yield Item.pair(next(ids), sentences, (wanted, unwanted), name, category)


def everyday_in_context() -> Iterator[Item]:
    """Each everyday item twice. An id is the kind of context, a hyphen and the everyday id."""
    for item in load_items(EVERYDAY).items:
        first, second = sorted(map(str, item.words))
        fact = item.sentences[0].replace(MASK, str(item.words[0]))
        contexts = [
            ("options", "Names the options", f"The choice is between {first} and {second}."),
            ("fact", "States the fact", fact),
        ]
        for kind, category, context in contexts:
            sentences = tuple(f"{context} {sentence}" for sentence in item.sentences)
            yield Item.pair(f"{kind}-{item.id}", sentences, item.words, item.group, category)


def as_csv(name: str, items: Iterable[Item]) -> str:
    text = io.StringIO()
    text.write(f"# {CREDITS[name]} recipes/item_sets.py makes this file.\n")
    text.write("id,affirmative,negated,affirmative_word,negated_word,group,category\n")
    csv.writer(text, lineterminator="\n").writerows(
        [item.id, *item.sentences, *item.words, item.group, item.category] for item in items
    )
    return text.getvalue()


def files() -> dict[str, str]:
    """The text of each set's file, by the set's name."""
    sets = {EITHER_OR: either_or(), EVERYDAY_IN_CONTEXT: everyday_in_context()}
    return {name: as_csv(name, items) for name, items in sets.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (DATA / f"{name}.csv").write_text(text, encoding="utf-8", newline="")
