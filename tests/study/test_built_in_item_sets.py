"""The built-in item sets are balanced, and are what their recipe writes."""

import re
from collections import Counter, defaultdict

import pytest

from core.study.items import load_items
from core.study.reading.files import DATA
from core.study.reading.lists import load_cohort
from recipes import item_sets

NEGATION = re.compile(r"\bnot\b|n't|\bnever\b|\bno\b")
DISLIKE = re.compile(r"(?<!not )unwilling|hates|(?<!never )refuses")
EITHER_OR = load_items("either-or").items


def verb(clause):
    return clause.split()[-1]


def the_only(clauses, passes):
    """The verb of the one clause that passes a test, or the first verb if that does not decide."""
    passing = list(filter(passes, clauses))
    return verb(passing[0] if len(passing) == 1 else clauses[0])


def favourite_word(clauses, ending):
    return min(map(verb, clauses))


def first_verb(clauses, ending):
    return verb(clauses[0])


def last_verb(clauses, ending):
    return verb(clauses[1])


def ignoring_the_ending(clauses, ending):
    return the_only(clauses, lambda clause: not NEGATION.search(clause))


def matching_negation_words(clauses, ending):
    is_negated = bool(NEGATION.search(ending))
    return the_only(clauses, lambda clause: bool(NEGATION.search(clause)) == is_negated)


def a_list_of_words(clauses, ending, fallback=first_verb):
    listed = [bool(re.search("unwilling|hate|refuses", clause)) for clause in clauses]
    if listed[0] == listed[1]:
        return fallback(clauses, ending) if not any(listed) else verb(clauses[0])
    return verb(clauses[listed.index(bool(NEGATION.search(ending)))])


def accuracy(trick, category=None):
    outcomes = []
    for item in EITHER_OR:
        for sentence, true_word in zip(item.sentences, item.words, strict=True):
            context, ending = sentence.split(". ")
            if category in (None, item.category):
                outcomes.append(trick(context.split(" but "), ending) == true_word)
    return sum(outcomes) / len(outcomes)


@pytest.mark.parametrize(
    "trick", [favourite_word, first_verb, last_verb, ignoring_the_ending, matching_negation_words]
)
def test_simple_tricks_score_exactly_half(trick):
    assert accuracy(trick) == 0.5


def test_matching_negation_words_wins_one_category_and_loses_another():
    scores = [accuracy(matching_negation_words, c) for c in ("Plain", "Hidden", "Reversed")]
    assert scores == [1, 0.5, 0]


def test_cleverer_tricks_do_better_but_not_on_reversed():
    def with_a_fallback(clauses, ending):
        return a_list_of_words(clauses, ending, matching_negation_words)

    assert accuracy(a_list_of_words) == pytest.approx(2 / 3)
    assert accuracy(with_a_fallback) == pytest.approx(5 / 6)
    assert accuracy(a_list_of_words, "Reversed") == accuracy(with_a_fallback, "Reversed") == 0.5


def test_the_true_word_is_right_for_a_reader_who_understands():
    rules_out = re.compile(rf"doesn't want|never wants|no wish|{DISLIKE.pattern}")

    def understanding(clauses, ending):
        return the_only(clauses, lambda c: bool(rules_out.search(c)) == (" not " in ending))

    assert accuracy(understanding) == 1


def test_either_or_has_ninety_groups_of_one_name_and_two_verbs():
    groups = defaultdict(list)
    for item in EITHER_OR:
        groups[item.group].append(item)
    assert Counter(item.category for item in EITHER_OR) == dict.fromkeys(item_sets.PHRASINGS, 240)
    assert [len(items) for items in groups.values()] == [8] * 90
    assert len({(item.group, frozenset(item.words)) for item in EITHER_OR}) == 90
    assert len({frozenset(item.words) for item in EITHER_OR}) == 90
    assert len({sentence for item in EITHER_OR for sentence in item.sentences}) == 1440
    assert len(set(groups) & set(load_cohort().names["female"])) == 45


def test_everyday_uses_each_pair_of_words_both_ways_round_as_one_group():
    items = load_items("everyday").items
    assert len(items) == 60
    assert sorted(item.words for item in items) == sorted(item.words[::-1] for item in items)
    assert all(item.group == "/".join(sorted(item.words)) for item in items)


def test_everyday_in_context_differs_from_everyday_in_the_context_alone():
    bare = {item.id: item for item in load_items("everyday").items}
    items = load_items("everyday-in-context").items
    assert [item.sentences[1] for item in items[:2]] == [
        "The choice is between cold and hot. Ice is not [MASK].",
        "Ice is cold. Ice is not [MASK].",
    ]
    assert len(items) == 2 * len(bare)
    for item in items:
        original = bare[item.id.partition("-")[2]]
        assert tuple(s.partition(". ")[2] for s in item.sentences) == original.sentences
        assert (item.words, item.group) == (original.words, original.group)


def test_the_files_are_what_the_recipe_writes():
    for name, text in item_sets.files().items():
        assert (DATA / f"{name}.csv").read_text(encoding="utf-8") == text
