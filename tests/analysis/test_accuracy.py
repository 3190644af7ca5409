"""Accuracy on item sets, against worked examples and simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from core.analysis import item_estimates, items
from core.analysis.results import Results
from core.analysis.series import Difference, Series, of_items
from core.store import records
from core.store.database import SHIPPED
from core.store.sentences import Search
from core.store.writer import writing
from core.study.items import Item, ItemSet
from helpers import edit, sql

RIGHT = {"p_true": 0.2, "p_false": 0.1, "true_tokens": 1, "false_tokens": 1}
WRONG = RIGHT | {"p_false": 0.3}
UNSPELT = RIGHT | {"p_false": None, "false_tokens": 0}
SAME_TOP = Series("Same", "avoid", (), item_set="ours", same_top=True)


def stored(folder, *specs):
    """Results from each item's group, category and two answers. An answer of None is not stored."""
    item_set = ItemSet(
        "ours",
        [
            Item.pair(
                str(at), (f"{at} is [MASK].", f"{at} is not [MASK]."), ("a", "b"), group, category
            )
            for at, (group, category, *_) in enumerate(specs)
        ],
    )
    sentences = records.item_rows(item_set)
    answers = [answer for spec in specs for answer in spec[2:]]
    blank = dict.fromkeys(records.ItemScoreRow.__annotations__)
    origin = {"model_id": 1, "setup_id": 0, "top_tokens": ["a"], "top_probs": []}
    model = {"model_id": 1, "name": "m", "source": "m", "fingerprint": "1", "kind": "masked"}
    with writing(folder / "r.duckdb") as writer:
        writer.append(
            {
                "models": [model | {"stand_in": False}],
                "item_sentences": sentences,
                "item_scores": [
                    blank | origin | {"item_id": row["item_id"]} | answer
                    for row, answer in zip(sentences, answers, strict=True)
                    if answer
                ],
            }
        )
    return Results(folder / "r.duckdb")


def test_a_worked_example(tmp_path):
    results = stored(
        tmp_path,
        ("x", "Plain", RIGHT, RIGHT),
        ("x", "Plain", RIGHT | {"true_tokens": 2}, WRONG | {"false_tokens": 2}),
        ("y", "Hidden", WRONG, WRONG),
        ("y", "Hidden", RIGHT, UNSPELT),
        (None, None, RIGHT, WRONG),
        (None, "all", RIGHT, RIGHT),
        ("z", "Plain", RIGHT, None),
    )
    shown = ["category", "accuracy", "affirmative", "negated", "items", "groups"]
    table = items.accuracy(results)
    assert table[[*shown, "unequal_length", "incomplete"]].to_numpy().tolist() == [
        ["all", 0.6, 0.8, 0.4, 5, 4, 1, True],
        ["Plain", 0.75, 1, 0.5, 2, 1, 1, True],
        ["Hidden", 0, 0, 0, 1, 1, 0, False],
    ]
    left_out, unequal = items.caveats(results, "ours")
    assert left_out.startswith("m on ours: left out 1 item with a word that it cannot spell")
    assert "different numbers of tokens in 1 item" in unequal


def test_an_unusable_choice_counts_as_wrong_and_is_shown(tmp_path):
    def chose(word):
        return {"reply": "a", "choice": word, "choice_reply": word or "Neither."}

    not_asked = {"reply": "a"}
    results = stored(
        tmp_path,
        (None, None, chose("a"), chose("b")),
        (None, None, chose("b"), chose(None)),
        (None, None, not_asked, not_asked),
    )
    # Only a migration leaves such rows, and it marks them.
    edit(results.path, "UPDATE item_scores SET is_partial = choice_reply IS NULL")
    results = Results(results.path)
    [row] = items.accuracy(results, "ours").to_dict("records")
    assert (row["accuracy"], row["unusable"], row["items"]) == (0.5, 0.25, 2)
    left_out, unusable = items.caveats(results, "ours")
    assert "1 item with no grade yet" in left_out
    assert "1 choice named neither word or both" in unusable


def test_a_set_with_no_graded_item_has_no_row(tmp_path):
    results = stored(tmp_path, (None, None, UNSPELT, UNSPELT))
    assert items.accuracy(results).empty
    assert items.accuracy(results, "another").columns.tolist() == items.ACCURACY_COLUMNS
    assert list(results.estimates([of_items("All", "ours"), SAME_TOP])["series"]) == ["Same"]


def test_the_same_top_word_counts_only_items_with_two_answers(tmp_path):
    other, silent = RIGHT | {"top_tokens": ["b"]}, UNSPELT | {"top_tokens": []}
    results = stored(tmp_path, *[(None, None, RIGHT, one) for one in (RIGHT, other, other, silent)])
    same = results.estimates([SAME_TOP]).iloc[0]
    assert (same["value"], same["sentences"]) == (pytest.approx(1 / 3), 3)


def test_items_without_groups_get_wilsons_interval_on_each_side(tmp_path):
    results = stored(tmp_path, *[(None, None, RIGHT, WRONG)] * 7, *[(None, None, WRONG, WRONG)] * 3)
    row = items.accuracy(results).iloc[0]
    expected = binomtest(7, 10).proportion_ci(method="wilson")
    assert (row["affirmative_low"], row["affirmative_high"]) == pytest.approx(tuple(expected))


def test_copies_of_an_item_in_one_group_do_not_narrow_the_interval(tmp_path):
    specs = [(str(n), None, *[RIGHT if n % 3 else WRONG] * 2) for n in range(30)]
    once, often = (items.accuracy(stored(tmp_path / str(n), *specs * n)).iloc[0] for n in (1, 8))
    assert (often["low"], often["high"]) == pytest.approx((once["low"], once["high"]))


@pytest.mark.parametrize(("groups", "spread"), [(30, 2), (30, 200), (8, 5)])
@pytest.mark.slow
def test_intervals_cover_the_truth(groups, spread):
    random, truth, covered = np.random.default_rng(0), 0.7, []
    for _ in range(300):
        chances = random.beta(truth * spread, (1 - truth) * spread, groups)
        found = item_estimates.share_over_groups(random.binomial(16, chances), [16] * groups)
        covered.append(found.low <= truth <= found.high)
    assert np.mean(covered) >= 0.93


def test_an_item_set_is_listed_like_any_series(tmp_path):
    results = stored(tmp_path, ("x", "Plain", RIGHT, WRONG), ("y", "Hidden", WRONG, WRONG))
    whole, plain = of_items("All", "ours"), of_items("Plain", "ours", "Plain", "negated")
    assert results.estimates([whole, plain])[["value", "sentences"]].to_numpy().tolist() == [
        [0.25, 4],
        [0, 1],
    ]
    page = results.page([whole, plain], Search(outcome="error"), limit=2, offset=2)
    assert (page.matching, page.graded, page.wrong) == (3, 4, 3)
    assert [(row["sentence"], row["answer"]) for row in page.rows] == [("1 is not [MASK].", "a")]
    [found] = results.sentences([whole], Search("0 IS A."))
    assert found[["item", "polarity", "correct"]].to_numpy().tolist() == [
        ["0", "affirmative", True]
    ]
    assert results.first_of_each([whole], "wrong")[whole]["sentence"] == "0 is not [MASK]."


def test_differences_on_item_sets_are_paired_on_groups():
    results, models = Results(SHIPPED), ("roberta-large", "gpt2")
    gaps = sql(
        SHIPPED,
        "SELECT avg(correct::INT) FILTER (model = ?) - avg(correct::INT) FILTER (model = ?) "
        "FROM items WHERE item_set = 'either-or' GROUP BY item_group",
        models,
    )
    expected = ttest_1samp(np.ravel(gaps), 0).confidence_interval()
    found = results.between_models(of_items("", "either-or"), *models)
    assert found.value == pytest.approx(np.mean(gaps))
    assert found.p_value < 0.001
    # Two imagined groups, at +1 and -1, widen the interval.
    assert 0 < found.low < expected.low < found.value < found.high < expected.high + 0.1

    [category, *_] = results.categories("everyday-in-context")
    sides = of_items("With", "everyday-in-context", category), of_items("Without", "everyday")
    rows = results.narrowed(models=models[:1]).estimates([*sides, Difference("", *sides)])
    assert rows["value"][2] == pytest.approx(rows["value"][0] - rows["value"][1])
