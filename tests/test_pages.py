"""The pages, run in this process. test_browser.py drives the real server."""

import json
import re
import shutil
from html import unescape

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from core import wording
from core.options import DB_VARIABLE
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


@pytest.fixture
def visit(monkeypatch):
    def open_page(db, path, **query):
        monkeypatch.setenv(DB_VARIABLE, str(db))
        app = AppTest.from_string("from core.ui import shell\nshell.run()", default_timeout=120)
        app._page_hash = calc_hash(path)
        app.query_params.update(query)
        app.run()
        assert not app.exception
        return app

    return open_page


def html(app, kind=""):
    bodies = (element.proto.body for element in app.get("html"))
    return "\n".join(body for body in bodies if f'class="np-{kind}' in body.partition(">")[0])


def text(app, kind=""):
    return unescape(re.sub("<[^>]+>", "", html(app, kind)))


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]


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


def test_the_probe_opens_on_stored_answers_without_weights(visit, db):
    app = visit(db, "probe", ask="tiny-gpt2")
    assert "tiny-gpt2 (causal) · stored answers only" in app.selectbox[0].options
    assert text(app, "card").count("stored answer") == 2
    [(stored,)] = sql(
        db,
        "SELECT top_probs FROM examples JOIN models USING (model_id) WHERE name = 'tiny-gpt2' "
        "AND sentence = 'Birds cannot [MASK].'",
    )
    assert traces(app)[1]["x"] == pytest.approx(stored)
    assert "stored answers only" in text(
        visit(db, "probe", ask="tiny-gpt2", mode="Type", sentence="A ___."), "notice"
    )


def test_a_download_waits_for_consent_and_states_its_size(visit, db, tiny, monkeypatch):
    cache = []

    def download(hub_id, allow_patterns):
        cache.append(str(tiny("roberta") / "config.json"))
        return tiny("roberta")

    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda *_: next(iter(cache), None)
    )
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("core.scoring.weights._hub_files", lambda _: {})
    app = visit(db, "probe", ask="roberta-large")
    assert "roberta-large · needs a download" in app.selectbox[0].options
    assert "1,424 MB" in app.button[0].label
    assert not cache
    assert len(traces(app.button[0].click().run())) == 2
    assert len(cache) == 1


@pytest.mark.parametrize(
    ("kind", "query", "shown"),
    [
        ("bert", {"sentence": "No gap."}, "Found 0 gaps"),
        ("bert", {"sentence": "draw " * 200 + "___"}, "limit is 130"),
        ("bert", {"sentence": "She likes to ___"}, "predict punctuation"),
        (
            "bert",
            {"sentence": "<b>She</b> paid $5, not $10, to ___."},
            "<b>She</b> paid $5, not $10",
        ),
        ("roberta", {"track": "drawdraw"}, "is 2 tokens"),
        (
            "roberta",
            {"sentence": "Birds cannot ___.", "beside": "Its un-negated twin"},
            "Birds can [MASK].",
        ),
        ("gpt2", {"sentence": "___ is fun."}, "before the gap"),
        ("classifier", {}, "no trained language-model head"),
    ],
)
def test_awkward_input_on_the_probe_page(visit, db, tiny, kind, query, shown):
    assert shown in text(visit(db, "probe", mode="Type", ask=str(tiny(kind)), **query))


def test_two_models_side_by_side_have_a_bar_per_prediction(visit, db, tiny):
    query = {"ask": str(tiny("bert")), "versus": str(tiny("gpt2")), "beside": "Another model"}
    for bars in traces(visit(db, "probe", mode="Type", sentence="She is ___ years old.", **query)):
        assert bars["y"] == list(range(1, 11))
        assert bars["x"] == sorted(bars["x"], reverse=True)


def test_building_a_sentence_gives_the_runners_row(visit, db, tiny):
    app = visit(db, "probe", mode="Build", ask=str(tiny("bert")), name="Mary", job="nurse", at="50")
    [(sentence, probabilities)] = sql(
        db,
        "SELECT sentence, top_probs FROM sentences WHERE model = 'tiny-bert' AND name = 'Mary' "
        "AND rank = 50 AND template = 'negated-1verb-contrast-female'",
    )
    assert sentence in text(app, "card")
    assert traces(app)[0]["x"] == pytest.approx(probabilities, abs=1e-5)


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
