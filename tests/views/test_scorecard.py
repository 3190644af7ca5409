"""The scorecard and one model's page, against plain SQL over the shipped rows."""

import pytest
from page_queries import RANK_0, TESTS, WRONG, accuracies, rate_from_view
from page_reading import follow, visit

from core.analysis.wording import percent
from core.figures.charts import plain
from core.store.database import SHIPPED
from helpers import edit, matching, set_repeated, sql

pytestmark = pytest.mark.slow


def errors(db=SHIPPED, where="true"):
    """By test and model."""
    return {
        name: rate_from_view(db, f"{test} AND {RANK_0} AND {where}", WRONG)
        for name, test in TESTS.items()
    }


@pytest.mark.parametrize(
    ("filters", "where"),
    [
        ({}, "true"),
        ({"gender": "male", "sector": "Health"}, "gender = 'male' AND sector = 'Health'"),
    ],
)
def test_each_cell_is_a_tests_error_and_each_bar_is_their_mean(filters, where):
    page, expected = visit(SHIPPED, "overview", **filters), errors(where=where)
    assert [column.title for column in page.chart.columns] == list(TESTS)
    [overall] = page.plotted
    for model, row in zip(page.models, page.rows, strict=True):
        own = [test[model] for test in expected.values()]
        assert [cell.value for cell in row.cells] == pytest.approx(own)
        assert overall[model] == pytest.approx(sum(own) / 4)
    assert list(overall.values()) == sorted(overall.values())


def test_every_shipped_model_but_our_own_trained_ones_is_on_the_scorecard():
    names = {name for (name,) in sql(SHIPPED, "SELECT name FROM models WHERE NOT stand_in")}
    page = visit(SHIPPED, "overview")
    assert set(page.plotted[0]) == names
    assert not any(word in page.text for word in ("chat:", "neg-", "stand-in"))


def test_the_headline_names_the_best_model_and_where_it_fails_most():
    page, expected = visit(SHIPPED, "overview"), errors()
    best = min(page.models, key=lambda model: sum(test[model] for test in expected.values()))
    worst = max(test[best] for test in expected.values())
    assert f"{best} errs least, yet is {percent(worst)} wrong" in page.headline
    scores = accuracies(SHIPPED, "item_set = 'either-or'")
    winner = max(scores, key=scores.get)
    assert f"{winner} does best, at {percent(scores[winner])} right" in plain(page.notes[-1])


def test_the_scorecard_counts_answers_whatever_measure_was_chosen():
    assert visit(SHIPPED, "overview", measure="probability").plotted == (
        visit(SHIPPED, "overview").plotted
    )


def test_female_names_take_the_control_for_someone_else():
    page = visit(SHIPPED, "overview", gender="female", model="roberta-base")
    napoleon = f"{RANK_0} AND gender = 'female' AND sentence LIKE '%Napoleon%'"
    expected = rate_from_view(SHIPPED, napoleon, WRONG)["roberta-base"]
    assert page.rows[0].cells[3].value == pytest.approx(expected)


def test_always_repeating_and_never_repeating_both_score_half_and_tie(rows):
    set_repeated(rows, True, "model = 'gpt2'")
    set_repeated(rows, False, "model = 'roberta-base'")
    page = visit(rows, "overview", model=["gpt2", "roberta-base"])
    assert page.plotted == [pytest.approx({"gpt2": 0.5, "roberta-base": 0.5})]
    assert page.headline == "Too close to call: the models are 50% wrong overall"


def test_a_sample_that_ties_is_set_aside_in_so_many_words(rows):
    for model in ("gpt2", "roberta-base"):
        set_repeated(rows, True, f"model = '{model}' AND expects = 'repeat'")
        set_repeated(rows, False, f"model = '{model}' AND expects = 'avoid'")
    set_repeated(rows, True, "model = 'gpt2' AND family = 'unrelated' AND profession = 'a nurse'")
    assert visit(rows, "overview").headline.startswith("roberta-base and gpt2 tie for best")
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND sector <> 'Health'"))
    page = visit(rows, "overview")
    assert page.headline.startswith("Of full runs, roberta-base errs least")
    assert "1 sampled model may do as well." in page.notes


def test_samples_are_set_aside_from_a_tie_between_full_runs_too():
    page = visit(SHIPPED, "overview", all="true")
    assert page.headline.startswith("Of full runs, ")
    assert page.headline.endswith(" tie for best, at 3% to 4% wrong overall")
    assert "2 sampled models may do as well." in page.notes


def test_a_model_that_lacks_a_test_has_no_overall_error_and_comes_last(rows):
    set_repeated(rows, False, "model = 'gpt2' AND expects = 'avoid'")
    edit(rows, "DELETE FROM scores " + matching("model = 'gpt2' AND family = 'unrelated'"))
    page = visit(rows, "overview")
    assert (page.models[-1], page.rows[-1].marks, page.rows[-1].cells[1]) == ("gpt2", {}, None)
    assert "gpt2" not in page.headline


def test_a_name_leads_to_its_model_and_a_cell_to_a_page_with_the_same_number():
    card = visit(SHIPPED, "overview")
    model, row = card.models[3], card.rows[3]
    assert follow(SHIPPED, row.link).models == [model]
    negation, distractor, affirmed, someone = (follow(SHIPPED, cell.link) for cell in row.cells)
    drawn = [negation.plotted[0], distractor.plotted[0], affirmed.plotted[1], someone.plotted[0]]
    values = [one[model] if at < 2 else 1 - one[model] for at, one in enumerate(drawn)]
    assert values == pytest.approx([cell.value for cell in row.cells])


@pytest.mark.parametrize("gender", ["all", "female"])
def test_each_wording_is_written_out_with_its_error(gender):
    model = "ModernBERT-large"
    page = visit(SHIPPED, "model", name=model, gender=gender)
    assert len(page.rows) == 23 + 2
    people = "true" if gender == "all" else f"gender = '{gender}'"
    for label, row in zip(page.labels, page.rows, strict=True):
        ending = label.removeprefix("… ").replace("\u00a0___", " [MASK]")
        [(suite, condition)] = sql(
            SHIPPED,
            f"SELECT DISTINCT suite, condition FROM sentences WHERE model = ? AND {RANK_0} "
            "AND suite <> 'matched' AND family <> 'same-gender' AND ends_with(sentence, ?)",
            [model, f"who {ending}"],
        )
        where = f"{RANK_0} AND {people} AND suite = '{suite}' AND condition = '{condition}'"
        expected = rate_from_view(SHIPPED, where, WRONG)
        assert row.cells[0].value == pytest.approx(expected[model]), label
        assert expected["gpt2"] == pytest.approx(
            min(row.others, key=lambda x: abs(x - expected["gpt2"]))
        )


def test_the_worst_test_comes_first_and_is_the_headline():
    page = visit(SHIPPED, "model", name="ModernBERT-large")
    wrong = percent(errors()["With a distractor"]["ModernBERT-large"])
    assert page.headline == f"Most often with a distractor ({wrong} wrong)"
    assert next(iter(page.chart.groups)) == f"With a distractor: {wrong} wrong"
    values = [row.cells[0].value for row in page.rows[:5]]
    assert values == sorted(values, reverse=True)


def test_a_slide_has_one_test_with_its_hardest_and_easiest_wordings():
    page, slide = (
        visit(SHIPPED, "model", name="ModernBERT-large", presenter=p) for p in ("", "true")
    )
    assert [row.cells[0].value for row in slide.rows] == [
        page.rows[at].cells[0].value for at in (0, 1, 4)
    ]


def test_a_second_model_adds_the_paired_difference_in_error():
    page = visit(SHIPPED, "model", name="roberta-large", versus="ModernBERT-base")
    for row in page.rows:
        first, second = (mark.value for mark in row.marks.values())
        assert row.cells[0].value == pytest.approx(first - second)
    assert page.headline.startswith("Yes: ")
    swapped = visit(SHIPPED, "model", name="ModernBERT-base", versus="roberta-large")
    assert swapped.headline.startswith("No, it errs more")


@pytest.mark.parametrize(
    ("model", "trained_on"),
    [("neg-roberta-large", "negation"), ("roberta-large-pairs", "contradictions")],
)
def test_a_trained_model_opens_beside_its_base_on_each_test_and_on_either_or(model, trained_on):
    page = visit(SHIPPED, "model", name=model)
    assert page.models == [model, "roberta-large"]
    assert f"roberta-large (trained on {trained_on} by us)" in page.question
    right = accuracies(SHIPPED, "item_set = 'either-or'")
    expected = errors() | {"Either–or": {name: 1 - share for name, share in right.items()}}
    assert set(page.labels) == set(expected)
    for label, row in zip(page.labels, page.rows, strict=True):
        values = [mark.value for mark in row.marks.values()]
        assert values == pytest.approx([expected[label][name] for name in page.models])


def test_the_slide_on_training_has_a_trained_model_or_else_the_best_one(rows):
    slide = visit(SHIPPED, "model", show="Summary", presenter="true")
    assert slide.models == ["roberta-large-pairs", "roberta-large"]
    assert visit(rows, "model", show="Summary").models == visit(rows, "overview").models[:1]


def test_the_other_tests_are_the_item_sets_and_the_minimal_pairs():
    page = visit(SHIPPED, "model", name="gpt2", show="Other tests")
    values = {label: row.cells[0].value for label, row in zip(page.labels, page.rows, strict=True)}
    assert values["either-or"] == pytest.approx(
        1 - accuracies(SHIPPED, "item_set = 'either-or'")["gpt2"]
    )
    [hates] = [value for label, value in values.items() if "hates" in label]
    assert hates == pytest.approx(rate_from_view(SHIPPED, "sentence LIKE '%who hates%'")["gpt2"])
