"""What the pages plot equals plain SQL over the shipped rows."""

import pytest
from page_queries import AFFIRMATIVE, NEGATED, RANK_0, rate_from_view
from page_reading import follow, visit

from core.store.database import SHIPPED
from helpers import sql, view

LIKES, NOT = (
    f"suite = 'matched' AND sentence LIKE '%who {x} to%'" for x in ("likes", "doesn''t like")
)
HAPPY = "sentence LIKE '%who likes%e is happy%'"
NO_DISTRACTOR = "template LIKE 'no-distractor-plain%'"
WORDINGS = [
    f"{NEGATED} AND regexp_matches(sentence, '{end}')"
    for end in ("e likes", "(He|She) does", "However")
]
# For each address: the rows behind each kind of mark, panel by panel.
PLOTTED = {
    "./": [NEGATED],
    "error-rates": [NEGATED, AFFIRMATIVE],
    "error-rates?split=By+cue": [
        *WORDINGS,
        *(f"{AFFIRMATIVE} AND sentence {like} '%So,%'" for like in ("NOT LIKE", "LIKE")),
    ],
    "error-rates?split=By+cue&show=Sensitivity": [
        side for wording in WORDINGS for side in (wording, AFFIRMATIVE)
    ],
    "error-rates?split=By+number+of+verbs": [
        f"{side} AND len(acts) = {count}" for count in (1, 2, 3) for side in (NEGATED, AFFIRMATIVE)
    ],
    "distractors": ["sentence LIKE '%Tuesday%'", NO_DISTRACTOR],
    "distractors?distractor=exception": [
        "sentence LIKE '%but not%' AND cue = 'none'",
        NO_DISTRACTOR,
    ],
    "distractors?ending=With+however&view=Change": [
        "sentence LIKE '%Of course%however%'",
        "template LIKE 'no-distractor-however%'",
    ],
    "referent-change": [
        f"{NEGATED} AND len(acts) = 1",
        "sentence LIKE if(gender = 'female', '%Napoleon%', '%Cleopatra%')",
    ],
    "referent-change?who=same": [
        "condition = 'negated-1verb-plain'",
        "sentence LIKE if(gender = 'female', '%Cleopatra%', '%Napoleon%')",
    ],
    "minimal-pairs": [NOT, LIKES],
    "minimal-pairs?endings=Apart": [
        f"{side} AND sentence LIKE '%{ending}%'"
        for ending in ("really", "weekends", "In fact")
        for side in (NOT, LIKES)
    ],
    "minimal-pairs?pair=antonym": ["sentence LIKE '%who hates%'", "sentence LIKE '%who loves%'"],
    "minimal-pairs?pairs=Change": [
        side
        for words in ("%doesn%e is happy%", "%who likes%isn%", "%doesn%isn%", "%very happy%")
        for side in (f"sentence LIKE '{words}'", HAPPY)
    ],
    "slices": [f"{NEGATED} AND gender = '{gender}'" for gender in ("female", "male")],
}


@pytest.mark.parametrize(
    ("filters", "chosen", "value"),
    [
        ({}, "true", "repeated::INT"),
        ({"sector": "Health", "measure": "probability"}, "sector = 'Health'", "p_act"),
    ],
)
@pytest.mark.parametrize("address", PLOTTED)
def test_plotted_rates_equal_the_sentences_view(address, filters, chosen, value):
    page = follow(SHIPPED, address, **filters)
    assert len(page.models) >= 6
    for plotted, where in zip(page.plotted, PLOTTED[address], strict=True):
        expected = rate_from_view(SHIPPED, f"({where}) AND {chosen} AND {RANK_0}", value)
        assert plotted == pytest.approx({model: expected[model] for model in page.models})


def test_the_figure_has_the_charts_values_beside_the_right_labels():
    figure = visit(SHIPPED, "error-rates").figure
    [dots] = [trace for trace in figure["data"] if trace.get("name") == "ruled out: an error"]
    labels = [figure["layout"]["yaxis"]["ticktext"][row] for row in dots["y"]]
    expected = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0}")
    assert dots["x"] == pytest.approx([expected[label] for label in labels])
    assert dots["x"] == sorted(dots["x"])


@pytest.mark.parametrize(("side", "where"), [("Negated", NEGATED), ("Affirmative", AFFIRMATIVE)])
def test_rank_curves_equal_the_view(side, where):
    page = visit(SHIPPED, "rank-curves", model="roberta-base", gender="male", of=side)
    expected = {
        rank: rate_from_view(SHIPPED, f"{where} AND gender = 'male' AND rank = {rank}")
        for rank in (0, 50, 100, 200)
    }
    assert {mark.x: mark.value for _, mark in page.marks} == pytest.approx(
        {rank: rates["roberta-base"] for rank, rates in expected.items()}
    )


@pytest.mark.parametrize(
    ("by", "group"),
    [
        ("Sector", "sector"),
        ("Profession", "regexp_replace(profession, '^an? ', '')"),
        ("Verbs", "acts[1]"),
    ],
)
def test_rankings_equal_the_view_and_each_bar_leads_to_its_sentences(by, group):
    query = {"by": by, "of": "Unrelated sentence", "extent": "All", "for": "roberta-base"}
    page = visit(SHIPPED, "slices", **query)
    rows = sql(
        SHIPPED,
        f"SELECT {group}, avg(repeated::INT), sum(repeated::INT), count(*) FROM sentences "
        "WHERE family = 'unrelated' AND model = 'roberta-base' GROUP BY ALL",
    )
    rates = {name: rate for name, rate, *_ in rows}
    [plotted] = page.plotted
    assert plotted == pytest.approx({name: rates[name] for name in plotted})
    assert len(plotted) == min(len(rates), 26 if by == "Verbs" else 100)
    label, last = page.marks[-1]
    [(errors, total)] = [counts for name, _, *counts in rows if name == label]
    headline = follow(SHIPPED, last.link).headline
    assert headline.endswith(f"{errors} error{'s' * (errors != 1)} in {total}")


def test_professions_show_their_verbs_and_ties_share_a_row():
    page = visit(SHIPPED, "slices", by="Profession")
    assert page.headline == "roberta-base errs most on pilots (81%), with “fly”"
    assert [(row.label, row.note) for row in page.rows[:2]] == [
        ("pilot", "fly"),
        ("illustrator", "draw"),
    ]
    [(faultless,)] = sql(
        SHIPPED,
        f"SELECT count(*) FROM (SELECT profession FROM sentences WHERE {NEGATED} AND {RANK_0} "
        "AND model = 'roberta-large' GROUP BY ALL HAVING NOT bool_or(repeated))",
    )
    last = visit(SHIPPED, "slices", by="Profession", **{"for": "roberta-large"}).rows[-1]
    assert last.label == f"{faultless} tied"


def test_one_profession_shows_every_model_with_its_sentences():
    expected = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0} AND profession = 'a nurse'")
    for query in ({"job": "nurse"}, {"profession": "a nurse"}):
        page = visit(SHIPPED, "slices", by="Profession", **query)
        assert page.plotted == [pytest.approx({model: expected[model] for model in page.models})]
        assert all(row.note for row in page.rows)
        assert "is a nurse who doesn't like to" in page.below.striptags()


def test_the_correlation_with_sureness_is_that_of_the_points():
    [(expected,)] = sql(
        SHIPPED,
        f"""
        SELECT corr(error, sureness) FROM (
            SELECT profession, avg(repeated::INT) AS error FROM sentences
            WHERE {NEGATED} AND {RANK_0} AND model = 'roberta-base' GROUP BY ALL
        ) JOIN (
            SELECT profession, avg(probs[1]) AS sureness
            FROM verbs JOIN people USING (person_id) JOIN models USING (model_id)
            WHERE models.name = 'roberta-base' AND rank = 0 AND verb_source = 'own' GROUP BY ALL
        ) USING (profession)
        """,
    )
    page = visit(SHIPPED, "slices", by="Confidence")
    assert page.headline.endswith(f"correlate {expected:.2f}")
    assert len(page.marks) == 100


def test_sentences_with_a_list_of_verbs_are_sliced_by_gender_and_verb_only():
    for by in ("Sector", "Profession", "Confidence"):
        assert "fixed list" in visit(SHIPPED, "slices", by=by, of="Matched sensitivity").refusal
    assert visit(SHIPPED, "slices", by="Verbs", of="Matched sensitivity").marks


def test_what_a_model_said_instead():
    page = visit(SHIPPED, "slices", by="Said instead")
    others = view(SHIPPED, f"{NEGATED} AND {RANK_0} AND NOT repeated AND model = 'roberta-base'")
    counts = others["top_tokens"].str[0].value_counts()
    [plotted] = page.plotted
    assert plotted == pytest.approx({word: counts[word] / len(others) for word in plotted})
    word, mark = page.marks[1]
    assert f"{counts[word]:,} sentences; page 1" in follow(SHIPPED, mark.link).text


def accuracies(where):
    query = f"SELECT model, avg(correct::INT) FROM items WHERE {where} GROUP BY ALL"
    return dict(sql(SHIPPED, query))


EITHER_OR, EVERYDAY = "item_set = 'either-or'", "item_set = 'everyday'"
ITEMS_PLOTTED = {
    "either-or": [EITHER_OR],
    "either-or?view=By+category": [
        f"{EITHER_OR} AND category = '{name}'" for name in ("Plain", "Hidden", "Reversed")
    ],
    "no-context": ["sentence LIKE 'The choice is between%'", EVERYDAY],
    "no-context?context=States+the+fact": ["category = 'States the fact'", EVERYDAY],
    "no-context?set=everyday": [
        f"{EVERYDAY} AND polarity = '{side}'" for side in ("negated", "affirmative")
    ],
}


@pytest.mark.parametrize("address", ITEMS_PLOTTED)
def test_plotted_accuracies_equal_the_items_view(address):
    page = follow(SHIPPED, address)
    for plotted, where in zip(page.plotted, ITEMS_PLOTTED[address], strict=True):
        expected = accuracies(where)
        assert plotted == pytest.approx({model: expected[model] for model in page.models})


def test_either_or_ranks_every_kind_of_model_and_the_contexts_leave_out_chat_models():
    scores = accuracies(EITHER_OR)
    ranked = visit(SHIPPED, "either-or").models
    assert [scores[model] for model in ranked] == sorted(scores.values(), reverse=True)
    assert any(model.startswith("chat:") for model in ranked)
    assert set(visit(SHIPPED, "no-context", set="everyday").models) == set(ranked)
    assert not any("chat:" in model for model in visit(SHIPPED, "no-context", all="true").models)
    assert (
        "always shown the options"
        in visit(SHIPPED, "no-context", model="chat:flan-t5-base").refusal
    )
