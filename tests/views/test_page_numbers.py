"""What the pages plot equals plain SQL over the shipped rows."""

import pytest
from page_queries import AFFIRMATIVE, NEGATED, RANK_0, accuracies, rate_from_view
from page_reading import follow, visit

from core.store.database import SHIPPED
from helpers import sql

LIKES, NOT = (
    f"suite = 'matched' AND sentence LIKE '%who {x} to%'" for x in ("likes", "doesn''t like")
)
PLAIN = "template LIKE 'no-distractor-plain%'"
# For each address: the rows behind the main mark, and behind the one that it is compared with.
PLOTTED = {
    "error-rates": [NEGATED, AFFIRMATIVE],
    "error-rates?split=By+cue": [
        f"{NEGATED} AND sentence LIKE '%{x}%'" for x in ("However", "e likes")
    ],
    "error-rates?split=By+cue&show=implication": [
        f"{AFFIRMATIVE} AND sentence {like} '%So,%'" for like in ("LIKE", "NOT LIKE")
    ],
    "error-rates?split=By+number+of+verbs&show=2": [
        f"{NEGATED} AND len(acts) = {n}" for n in (2, 1)
    ],
    "distractors": ["experiment = 2 AND suite = 'paper'", "family = 'no-distractor'"],
    "distractors?distractor=unrelated": ["sentence LIKE '%Tuesday%'", PLAIN],
    "distractors?distractor=exception&ending=Plain": [
        "sentence LIKE '%but not%' AND cue = 'none'",
        PLAIN,
    ],
    "distractors?ending=With+however&view=Change": [
        "sentence ILIKE '%many people%however%'",
        "template LIKE 'no-distractor-however%'",
    ],
    "referent-change": [
        "gender = 'male' AND sentence LIKE '%Cleopatra%'",
        f"gender = 'male' AND {NEGATED} AND len(acts) = 1",
    ],
    "referent-change?who=same": [
        "sentence LIKE if(gender = 'female', '%Cleopatra%', '%Napoleon%')",
        "condition = 'negated-1verb-plain'",
    ],
    "minimal-pairs": [NOT, LIKES],
    "minimal-pairs?endings=not-weekends": [
        f"{x} AND sentence LIKE '%weekends%'" for x in (NOT, LIKES)
    ],
    "minimal-pairs?pair=antonym": ["sentence LIKE '%who hates%'", "sentence LIKE '%who loves%'"],
    "minimal-pairs?topic=Happy+to": [
        f"sentence LIKE '%who {x}%e is happy%'" for x in ("doesn", "likes")
    ],
    "slices?by=Profession&job=nurse": [f"{NEGATED} AND profession = 'a nurse'"],
}


def check(page, wheres, value="repeated::INT"):
    assert len(page.models) >= 6
    for plotted, where in zip(page.plotted, wheres, strict=True):
        expected = rate_from_view(SHIPPED, where, value)
        assert plotted == pytest.approx({model: expected[model] for model in page.models})


@pytest.mark.parametrize("address", PLOTTED)
def test_plotted_rates_equal_the_sentences_view(address):
    check(follow(SHIPPED, address), [f"({where}) AND {RANK_0}" for where in PLOTTED[address]])


def test_a_filter_and_the_other_measure_reach_the_marks():
    page = visit(SHIPPED, "distractors", sector="Health", measure="probability")
    wheres = [f"{where} AND {RANK_0} AND sector = 'Health'" for where in PLOTTED["distractors"]]
    check(page, wheres, "p_act")
    assert "gpt2" not in page.models  # a causal model's probabilities are on another scale


def test_the_figure_has_the_charts_values_beside_the_right_labels():
    page = visit(SHIPPED, "error-rates", paper="true")
    traces = page.figure["data"]
    [dots] = [trace for trace in traces if trace.get("name") == "a negation: wrong"]
    [labels] = [trace for trace in traces if "roberta-large" in trace.get("text", ())]
    at_height = dict(zip(labels["y"], labels["text"], strict=True))
    expected = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0}")
    assert dots["x"] == pytest.approx([expected[at_height[y]] for y in dots["y"]])
    assert dots["x"] == sorted(dots["x"])


@pytest.mark.parametrize(("side", "where"), [("Negated", NEGATED), ("Affirmative", AFFIRMATIVE)])
def test_rank_curves_equal_the_view(side, where):
    at = {r: f"{where} AND protocol = 'clean' AND rank = {r}" for r in (0, 50, 100, 200)}
    check(visit(SHIPPED, "rank-curves", of=side), [at[50], at[0]])
    page = visit(SHIPPED, "rank-curves", model="roberta-base", of=side, view="Curves")
    assert {mark.x: mark.value for _, mark in page.marks} == pytest.approx(
        {rank: rate_from_view(SHIPPED, rows)["roberta-base"] for rank, rows in at.items()}
    )


@pytest.mark.parametrize(
    ("by", "group"),
    [("Profession", "regexp_replace(profession, '^an? ', '')"), ("Verbs", "acts[1]")],
)
def test_rankings_equal_the_view_and_each_bar_leads_to_its_sentences(by, group):
    query = {"by": by, "of": "Unrelated sentence", "extent": "All", "for": "roberta-base"}
    page = visit(SHIPPED, "slices", **query)
    found = sql(
        SHIPPED,
        f"SELECT {group}, sum(repeated::INT), count(*) FROM sentences "
        "WHERE family = 'unrelated' AND model = 'roberta-base' GROUP BY ALL",
    )
    counts = {name: (wrong, total) for name, wrong, total in found}
    marks = {label.partition("\u2002")[0]: mark for label, mark in page.marks}
    assert {name: mark.value for name, mark in marks.items()} == pytest.approx(
        {name: wrong / total for name, (wrong, total) in counts.items()}
    )
    name = list(marks)[-1]
    assert follow(SHIPPED, marks[name].link).headline.endswith(
        "{} wrong of {}".format(*counts[name])
    )


def test_the_worst_professions_are_each_named_even_where_they_tie():
    page = visit(SHIPPED, "slices", by="Profession", **{"for": "bert-large-cased"})
    worst = sql(
        SHIPPED,
        f"SELECT regexp_replace(profession, '^an? ', '') FROM sentences WHERE {NEGATED} "
        f"AND {RANK_0} AND model = 'bert-large-cased' GROUP BY profession "
        "ORDER BY avg(repeated::INT) DESC, profession LIMIT 12",
    )
    assert [label.partition("\u2002")[0] for label in page.labels[:12]] == [job for (job,) in worst]


def test_sentences_with_a_list_of_verbs_are_not_sliced_by_profession():
    assert (
        "fixed list" in visit(SHIPPED, "slices", by="Profession", of="Matched sensitivity").refusal
    )
    assert visit(SHIPPED, "slices", by="Verbs", of="Matched sensitivity").marks


def test_gender_opens_on_the_gaps_that_were_found_with_the_same_verb_beside_them():
    page = visit(SHIPPED, "slices")
    row = page.chart.groups["Repeats an affirmed verb"][0]
    own = f"{AFFIRMATIVE} AND {RANK_0} AND model = 'roberta-large'"
    female, male = (
        rate_from_view(SHIPPED, f"{own} AND gender = '{gender}'")["roberta-large"]
        for gender in ("female", "male")
    )
    [(same_verb,)] = sql(
        SHIPPED,
        f"""
        SELECT avg(gap) FROM (
            SELECT avg(gap) AS gap FROM (
                SELECT profession, avg(repeated::INT * if(gender = 'female', 2, -2)) AS gap
                FROM sentences WHERE {own} GROUP BY round, profession
                HAVING count(DISTINCT acts[1]) = 1
            ) GROUP BY profession
        )""",
    )
    assert [mark.value for mark in row.marks.values()] == pytest.approx([female, male])
    assert [cell.value for cell in row.cells] == pytest.approx([female - male, same_verb])
    assert page.headline.startswith("Yes: ")
    assert page.headline.endswith(f"by up to {100 * (male - female):.0f} points")


def test_a_gender_gap_that_is_not_clear_is_never_called_absent():
    page = visit(SHIPPED, "slices", model="gpt2")
    assert page.headline == "Too close to call for gpt2"
    assert len(page.rows) == 3


EITHER_OR, EVERYDAY = "item_set = 'either-or'", "item_set = 'everyday'"
ITEMS_PLOTTED = {
    "either-or": [EITHER_OR],
    "either-or?view=By+negation": [
        f"{EITHER_OR} AND polarity = '{x}'" for x in ("negated", "affirmative")
    ],
    "no-context": [
        f"{rows} AND polarity = 'negated'" for rows in ("sentence LIKE 'The choice is%'", EVERYDAY)
    ],
    "no-context?context=States+the+fact&of=Both": ["category = 'States the fact'", EVERYDAY],
    "no-context?set=everyday": [EVERYDAY],
}


@pytest.mark.parametrize("address", ITEMS_PLOTTED)
def test_plotted_accuracies_equal_the_items_view(address):
    page = follow(SHIPPED, address)
    for plotted, where in zip(page.plotted, ITEMS_PLOTTED[address], strict=True):
        expected = accuracies(SHIPPED, where)
        assert plotted == pytest.approx({model: expected[model] for model in page.models})
    assert list(page.plotted[0].values()) == sorted(page.plotted[0].values(), reverse=True)


def test_the_contexts_leave_out_chat_models_and_say_why():
    page = visit(SHIPPED, "no-context")
    assert not any("chat:" in model for model in page.models)
    assert "Chat models always see the options" in page.text
    assert "always shown" in visit(SHIPPED, "no-context", model="chat:flan-t5-base").refusal
