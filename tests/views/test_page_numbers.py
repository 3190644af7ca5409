"""What the pages plot equals the `sentences` view."""

import pytest
from page_queries import AFFIRMATIVE, NEGATED, rate_from_view
from page_reading import follow, visit

from helpers import edit, matching, set_repeated, sql, view

MATCHED = tuple(
    f"suite = 'matched' AND sentence LIKE '%who {x} to%'" for x in ("likes", "doesn''t like")
)
PLOTTED = [
    (
        "overview",
        {},
        [NEGATED, "family = 'no-distractor'", "experiment = 2", (AFFIRMATIVE, NEGATED), MATCHED],
    ),
    ("minimal-pairs", {}, [*MATCHED, MATCHED]),
    (
        "minimal-pairs",
        {"endings": "Apart"},
        [
            MATCHED,
            *(
                tuple(f"{side} AND sentence LIKE '%{end}%'" for side in MATCHED)
                for end in ("really", "weekends", "In fact")
            ),
        ],
    ),
    ("error-rates", {}, [NEGATED, AFFIRMATIVE, (AFFIRMATIVE, NEGATED)]),
    (
        "error-rates",
        {"split": "By cue"},
        [
            *(
                f"{NEGATED} AND regexp_matches(sentence, '{end}')"
                for end in ("e likes", "(He|She) does", "However")
            ),
            *(f"{AFFIRMATIVE} AND sentence {like} '%So,%'" for like in ("NOT LIKE", "LIKE")),
        ],
    ),
    (
        "error-rates",
        {"split": "By number of verbs"},
        [
            f"{side} AND len(acts) = {count}"
            for side in (NEGATED, AFFIRMATIVE)
            for count in (1, 2, 3)
        ],
    ),
    (
        "distractors",
        {},
        [
            "template LIKE 'no-distractor-plain%'",
            *(
                f"sentence LIKE '%{words}%' AND sentence NOT LIKE '%however%'"
                for words in ("Of course", "but not", "Tuesday")
            ),
        ],
    ),
    (
        "referent-change",
        {},
        [
            f"{NEGATED} AND len(acts) = 1",
            "experiment = 3",
            "gender = 'female' AND sentence LIKE '%Napoleon%'",
            "sentence LIKE if(gender = 'female', '%Cleopatra%', '%Napoleon%')",
        ],
    ),
    (
        "minimal-pairs",
        {"pairs": "Change"},
        [
            (baseline := "sentence LIKE '%who likes%e is happy%'"),
            *(
                (f"sentence LIKE '{pattern}'", baseline)
                for pattern in (
                    "%doesn%e is happy%",
                    "%who likes%isn%",
                    "%doesn%isn%",
                    "%very happy%",
                )
            ),
        ],
    ),
    (
        "slices",
        {"of": "Negated"},
        [
            (female := f"{NEGATED} AND gender = 'female'"),
            (male := f"{NEGATED} AND gender = 'male'"),
            (female, male),
            tuple(f"{MATCHED[1]} AND gender = '{gender}'" for gender in ("female", "male")),
        ],
    ),
]


@pytest.mark.parametrize(
    ("filters", "chosen", "value"),
    [
        ({}, "true", "repeated::INT"),
        ({"sector": "Health", "measure": "probability"}, "sector = 'Health'", "p_act"),
    ],
)
@pytest.mark.parametrize(("path", "query", "panels"), PLOTTED, ids=lambda value: str(value)[:24])
def test_plotted_numbers_equal_the_sentences_view(
    nine_models, path, query, panels, filters, chosen, value
):
    def rates(where):
        return rate_from_view(
            nine_models, f"({where}) AND {chosen} AND rank = 0 AND protocol = 'clean'", value
        )

    drawn = visit(nine_models, path, **query, **filters).marks
    assert len(drawn) == len(panels)
    for trace, panel in zip(drawn, panels, strict=True):
        if isinstance(panel, str):
            expected = rates(panel)
        else:
            first, second = map(rates, panel)
            expected = {model: first[model] - second[model] for model in first}
        assert dict(zip(trace["customdata"], trace["x"], strict=True)) == pytest.approx(expected)


def test_rank_curves_equal_the_view(nine_models):
    page = visit(nine_models, "rank-curves", model="roberta-base", gender="male")
    for trace, side in zip(page.traces, (NEGATED, AFFIRMATIVE), strict=True):
        rates = [
            rate_from_view(nine_models, f"{side} AND gender = 'male' AND rank = {rank}")
            for rank in (0, 50, 100, 200)
        ]
        assert trace["y"] == pytest.approx([each["roberta-base"] for each in rates])


@pytest.mark.parametrize(
    ("by", "group"), [("Sector", "sector"), ("Profession", "profession"), ("Verbs", "acts[1]")]
)
def test_rankings_equal_the_view_and_each_bar_leads_to_its_sentences(nine_models, by, group):
    page = visit(
        nine_models, "slices", by=by, of="Unrelated sentence", extent="All", **{"for": "gpt2"}
    )
    rows = f"FROM sentences WHERE family = 'unrelated' AND model = 'gpt2' GROUP BY {group}"
    expected = dict(sql(nine_models, f"SELECT {group}, avg(repeated::INT) {rows}"))
    assert dict(zip(page.numbers["series"], page.numbers["value"], strict=True)) == pytest.approx(
        expected
    )
    assert [x for trace in page.marks for x in trace["x"]] == pytest.approx(
        sorted(expected.values(), reverse=True)
    )
    size = dict(sql(nine_models, f"SELECT {group}, count(*) {rows}"))[
        page.numbers["series"].iloc[0]
    ]
    assert follow(nine_models, page.marks[0]["meta"]["links"][0]).finding.startswith(
        f"{size} sentences"
    )


def test_a_professions_numbers_name_its_sector(nine_models):
    numbers = visit(nine_models, "slices", by="Profession", extent="All").numbers
    stored = sql(nine_models, "SELECT DISTINCT profession, sector FROM sentences")
    assert set(zip(numbers["profession"], numbers["sector"], strict=True)) == set(stored)


def test_matched_is_sliced_by_gender_and_verb_only(nine_models):
    for by in ("Sector", "Profession"):
        assert (
            "fixed list of verbs"
            in visit(nine_models, "slices", by=by, of="Matched sensitivity").refusal
        )
    assert visit(nine_models, "slices", by="Verbs", of="Matched sensitivity").marks


def test_what_a_model_said_instead(rows):
    edit(
        rows,
        "UPDATE scores SET top_tokens = ['read'] "
        f"{matching('NOT repeated AND cue = ' + repr('contrast'))}",
    )
    page = visit(rows, "slices", by="Said instead")
    others = view(
        rows,
        f"{NEGATED} AND rank = 0 AND protocol = 'clean' AND NOT repeated AND model = "
        "'roberta-large'",
    )
    expected = others["top_tokens"].str[0].value_counts()
    assert dict(zip(page.numbers["answer"], page.numbers["share"], strict=True)) == pytest.approx(
        dict(expected / len(others))
    )
    assert follow(rows, page.traces[0]["meta"]["links"][1]).finding.startswith(
        f"{expected['read']:,} sentences"
    )


def test_a_gender_gap_with_no_room_is_no_finding(rows):
    affirmative = "model = 'roberta-large' AND family = 'affirmative'"
    set_repeated(rows, True, affirmative)
    set_repeated(
        rows,
        False,
        f"{affirmative} AND gender = 'female' AND hash(profession, templates.template_id) % 14 = 0",
    )
    gaps = visit(rows, "slices").numbers.set_index(["model", "series"])
    gap = gaps.loc["roberta-large", "Affirmative"]
    assert gap["p_value"] < 0.05 / len(gaps)
    assert (gap["no_room"], gap["marked"]) == (True, False)


def test_the_opening_slice_tests_every_main_measure(rows):
    set_repeated(
        rows, False, "model = 'roberta-large' AND gender = 'female' AND family = 'affirmative'"
    )
    page = visit(rows, "slices", gender="male")
    assert page.finding == (
        "Gender gaps that survive correction for 72 tests: roberta-large (affirmative, sensitivity)"
    )
    assert "0 of the 2" in page.lead
    assert "gender" in page.scene.unused_filters
    assert "72 tests" in visit(rows, "slices", model="gpt2").finding
