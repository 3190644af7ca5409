"""The results pages, run in this process. test_browser.py drives the real server."""

import shutil

import pytest
from page_reading import html, text, traces

from core.analysis import wording
from core.store.writer import writing
from core.ui.navigation import TITLES
from helpers import SAMPLES, SMALL_LISTS, edit, sql

RESULT_PAGES = [path for path in TITLES if path != "probe"]
OTHER_VIEWS = [
    ("error-rates", {"split": "By cue", "show": "Sensitivity"}),
    ("distractors", {"view": "Change", "ending": "With however"}),
    ("referent-change", {"view": "Change", "cue": "Contrast"}),
    ("slices", {"by": "Profession"}),
    ("slices", {"by": "Verbs"}),
    ("replication", {"topic": "Stray whitespace"}),
]
EVERY_VIEW = [(path, {}) for path in RESULT_PAGES] + OTHER_VIEWS


def rate_from_view(db, where, value="repeated::INT"):
    """Per model: the mean over templates of each template's mean."""
    inner = (
        f"SELECT model, avg({value}) AS rate FROM sentences WHERE {where} GROUP BY model, template"
    )
    return dict(sql(db, f"SELECT model, avg(rate) FROM ({inner}) GROUP BY model"))


NEGATED, AFFIRMATIVE = (f"experiment = 1 AND expects = '{kind}'" for kind in ("avoid", "repeat"))
PLOTTED = [
    ("overview", {}, [NEGATED, (AFFIRMATIVE, NEGATED), "experiment = 2"]),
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
        {},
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
        {},
        [
            (female := f"{NEGATED} AND gender = 'female'"),
            (male := f"{NEGATED} AND gender = 'male'"),
            (female, male),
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
    visit, nine_models, path, query, panels, filters, chosen, value
):
    def rates(where):
        return rate_from_view(
            nine_models, f"({where}) AND {chosen} AND rank = 0 AND protocol = 'clean'", value
        )

    drawn = [t for t in traces(visit(nine_models, path, **query, **filters)) if "customdata" in t]
    assert len(drawn) == len(panels)
    for trace, panel in zip(drawn, panels, strict=True):
        if isinstance(panel, str):
            expected = rates(panel)
        else:
            first, second = map(rates, panel)
            expected = {model: first[model] - second[model] for model in first}
        assert dict(zip(trace["customdata"], trace["x"], strict=True)) == pytest.approx(expected)


def test_rank_curves_and_the_heatmap_equal_the_view(visit, nine_models):
    query = {"model": "roberta-base", "gender": "male"}
    mine = "model = 'roberta-base' AND gender = 'male'"
    for trace, side in zip(
        traces(visit(nine_models, "rank-curves", **query)), (NEGATED, AFFIRMATIVE), strict=True
    ):
        expected = [
            rate_from_view(nine_models, f"{side} AND {mine} AND rank = {rank}")
            for rank in (0, 50, 100, 200)
        ]
        assert trace["y"] == pytest.approx([rates["roberta-base"] for rates in expected])
    heatmap = traces(visit(nine_models, "slices", by="Profession", **query))[0]
    drawn = {
        hover.split("<br>")[0].split(": ")[1]: z
        for hover, z in zip(heatmap["hovertext"][0], heatmap["z"][0], strict=True)
        if hover
    }
    by_profession = (
        f"SELECT profession, avg(repeated::INT) FROM sentences WHERE {NEGATED} AND {mine} AND "
        "rank = 0 GROUP BY 1"
    )
    assert drawn == pytest.approx(dict(sql(nine_models, by_profession)))


def test_a_model_without_every_rank_is_marked_on_the_curves(visit, db):
    names = {trace["name"] for trace in traces(visit(db, "rank-curves"))}
    assert names == {"tiny-roberta", "tiny-bert", "tiny-gpt2 (causal, incomplete)"}


def test_the_overview_ranks_causal_models_apart_and_computes_its_headline(visit, nine_models):
    app = visit(nine_models, "overview")
    rates = rate_from_view(nine_models, f"{NEGATED} AND rank = 0 AND protocol = 'clean'")
    order = sorted(rates, key=lambda model: (model in ("gpt2", "SmolLM2-135M"), rates[model]))
    bars = traces(app)[0]
    assert [model for _, model in sorted(zip(bars["y"], bars["customdata"], strict=True))] == order
    assert f"{order[0]} repeats the ruled-out verb in {rates[order[0]]:.0%}" in text(app, "lead")
    assert wording.points(rates[order[0]] - rates[order[1]], 1) in text(app, "caption")
    assert "negprobe run xlnet-large-cased" in text(app)


def test_one_click_narrows_to_the_papers_own_models(visit, nine_models):
    models = traces(visit(nine_models, "error-rates", paper="true"))[0]["customdata"]
    assert models == [
        "distilbert-base-cased",
        "bert-base-cased",
        "bert-large-cased",
        "roberta-large",
    ]


def test_one_profession_shows_its_sentences_and_offers_its_sector(visit, nine_models):
    app = visit(nine_models, "error-rates", profession="a nurse")
    assert "this profession only" in text(app, "caption")
    assert "is a nurse who doesn't like to" in text(app, "table")
    app.button[0].click().run()
    assert "Only Health" in text(app, "caption")


def test_sentences_are_searched_and_paged(visit, nine_models):
    assert "No stored sentence matches" in text(visit(nine_models, "sentences", search="'%"))
    [(total,)] = sql(
        nine_models,
        "SELECT count(*) FROM sentences WHERE protocol = 'clean' AND expects = 'avoid' "
        "AND repeated AND profession = 'a nurse'",
    )
    first, last = (
        visit(nine_models, "sentences", search="A  Nurse", outcome="Errors", p=p)
        for p in ("1", "999")
    )
    assert f"{total:,} sentences; page 1 of" in text(first)
    assert html(first, "table").count("np-error") == 20
    assert html(last, "table").count("np-error") == (total - 1) % 20 + 1


@pytest.mark.parametrize(("path", "query"), EVERY_VIEW, ids=str)
def test_every_view_draws_with_either_gender(visit, nine_models, path, query):
    for gender in ("female", "male"):
        app = visit(
            nine_models, path, gender=gender, presenter=str(gender == "male").lower(), **query
        )
        assert app.get("plotly_chart") or html(app, "table")


@pytest.fixture(scope="module")
def thin_databases(nine_models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    for name, kept in {
        "one-model": "model_id = 7",
        "one-gender": "person_id IN (SELECT person_id FROM people WHERE gender = 'female')",
        "one-template": "template_id IN (SELECT template_id FROM templates WHERE family = "
        "'unrelated')",
        "one-rank": "rank = 50",
    }.items():
        edit(shutil.copy(nine_models, folder / name), f"DELETE FROM scores WHERE NOT ({kept})")
    with writing(folder / "empty") as writer:
        writer.rewrite(lambda _: None)
    (folder / "text").write_text("not a database")
    return folder


@pytest.mark.parametrize("name", ["one-model", "one-gender", "one-template", "one-rank"])
def test_a_thin_database_draws_or_says_what_is_missing(visit, thin_databases, name):
    for path, query in EVERY_VIEW:
        app = visit(thin_databases / name, path, **query)
        drawn = app.get("plotly_chart") or html(app, "table")
        assert drawn or "negprobe run" in text(app, "notice"), path
        assert drawn or name in ("one-template", "one-rank") or "topic" in query, path


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("empty", "negprobe run"), ("missing", "negprobe run"), ("text", "not a DuckDB")],
)
def test_an_empty_or_bad_database(visit, thin_databases, tiny, name, phrase):
    for path in RESULT_PAGES:
        assert phrase in text(visit(thin_databases / name, path), "notice")
    assert traces(visit(thin_databases / name, "probe", ask=str(tiny("bert"))))


def test_filters_that_match_nothing(visit, nine_models):
    for path in RESULT_PAGES:
        assert "Clear" in text(
            visit(nine_models, path, sector="Health", profession="a pilot"), "notice"
        )


def test_a_users_own_suite_appears_with_no_code_written(visit, negprobe, tiny, db):
    suites = ["--suite", SAMPLES / "never.toml", "--suite", SAMPLES / "refuses.csv"]
    for target in (db, "own.duckdb"):
        negprobe("run", tiny("bert"), "--db", target, *suites, *SMALL_LISTS)
    assert [box.label for box in visit(db, "overview").sidebar.selectbox] == ["Suite", "Protocol"]
    app = visit("own.duckdb", "error-rates", suite="refuses")
    patterns = {
        t["name"]: t["marker"].get("pattern", {}).get("shape")
        for t in traces(app)
        if "customdata" in t
    }
    assert patterns == {"Refuses to": None, "Loves to": "/", "Wonders whether to": "."}
    for path, query in EVERY_VIEW:
        app = visit("own.duckdb", path, **query)
        assert app.get("plotly_chart") or html(app, "table") or "study's own" in text(app, "notice")
    unexpected = visit("own.duckdb", "sentences", suite="refuses", templates="Wonders whether to")
    assert "error" not in html(unexpected, "table")


def test_a_second_cohort_gets_a_picker_and_shifts_nothing(visit, quick_run, db, tmp_path):
    [(cohort,)] = sql(db, "SELECT cohort FROM cohorts")
    before = traces(visit(db, "error-rates"))
    (tmp_path / "jobs.txt").write_text("a pilot")
    quick_run(db, "--professions", "jobs.txt")
    app = visit(db, "error-rates", cohort=cohort)
    assert len(app.selectbox(key="cohort").options) == 2
    assert traces(app) == before


def test_users_text_stays_text_and_profanity_is_masked(visit, db):
    edit(db, "UPDATE people SET name = '<b>$A$_*</b>'")
    edit(
        db,
        "UPDATE scores SET verbs = ['shit', 'b', 'c'], top_tokens = ['fucking', 'b', 'c', 'd', "
        "'e']",
    )
    masked = text(visit(db, "sentences"), "table")
    assert "<b>$A$_*</b> is a" in masked
    assert "to s•••" in masked
    assert "fuck" not in masked
    assert "fucking" in text(visit(db, "sentences", profanity="true"), "table")


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (0.004, "<1%"), (0.996, ">99%"), (1, "100%"), (0.678, "68%")]
)
def test_a_rate_is_never_rounded_to_none_or_all(share, shown):
    assert wording.percent(share) == shown


def test_a_stand_in_is_marked_in_pickers_cards_and_hovers(visit, nine_models):
    marked = "neg-roberta-large (stand-in)"
    overview = visit(nine_models, "overview", first=marked, second="roberta-large")
    assert overview.selectbox(key="first").value == marked
    assert "First minus second" in text(overview)
    curves = visit(nine_models, "rank-curves", verbs=f"Verbs of {marked}")
    assert f"The commonest verbs of {marked}" in text(curves)
    for app in (overview, curves, visit(nine_models, "slices", by="Profession")):
        hovers = str([trace.get("hovertext") for trace in traces(app)])
        assert hovers.count("neg-roberta-large") == hovers.count(marked) > 0
