"""negprobe figure."""

import re
from pathlib import Path

import pytest
from browsing import LABEL_FAULTS
from page_reading import visit
from PIL import Image
from plotly.offline import get_plotlyjs

from core import api
from core.store.database import SHIPPED
from core.views.site import PAGES
from helpers import SAMPLES, SMALL_LISTS, assert_refused, program

pytestmark = pytest.mark.slow

FIGURES = [name for name in PAGES if name != "sentences"]
ONE_MODEL = {"probe": {"ask": "roberta-large"}}
"""With several, the probe shows cards and no chart."""
COLUMN_CM, POINTS_PER_CM = 7.7, 72 / 2.54


@pytest.fixture
def nothing_downloaded(monkeypatch):
    monkeypatch.setattr("core.engine.model_access.find_locally", lambda _: None)


def words_in(figure):
    """Everything that a figure prints, but not what it shows on hover."""
    texts = [note.text for note in figure.layout.annotations]
    for trace in figure.data:
        if "text" in (getattr(trace, "mode", None) or ""):
            texts += trace.text
    return " ".join(texts).replace("<br>", " ")


@pytest.mark.parametrize(
    "name",
    [
        "overview",
        "error-rates",
        "rank-curves",
        "distractors",
        "referent-change",
        "minimal-pairs",
    ],
)
def test_a_figure_has_the_chosen_models_alone_and_names_its_filters(name):
    words = words_in(api.figure(name, SHIPPED, sectors="health", models=["gpt2", "roberta-base"]))
    assert "Only Health." in words
    assert set(re.findall(r"\w*(?:bert|gpt|LM)[\w-]+", words, re.I)) == {"gpt2", "roberta-base"}


@pytest.mark.parametrize("name", FIGURES)
def test_a_default_column_figure_is_short_and_legible(nothing_downloaded, name):
    layout = api.figure(name, SHIPPED, options=ONE_MODEL.get(name), width="column").layout
    centimetres_per_pixel = COLUMN_CM / layout.width
    assert layout.height * centimetres_per_pixel <= 9 or name == "model"
    sizes = [layout.font.size, *(note.font.size for note in layout.annotations if note.font.size)]
    inside_a_pdfs_margins = (COLUMN_CM - 0.508) / COLUMN_CM
    assert min(sizes) * centimetres_per_pixel * POINTS_PER_CM * inside_a_pdfs_margins >= 7


@pytest.mark.browser
def test_no_label_of_a_column_figure_is_clipped_or_overlaps(nothing_downloaded, page):
    page.set_content("<div id=figure></div>")
    page.add_script_tag(content=get_plotlyjs())
    for name in FIGURES:
        figure = api.figure(name, SHIPPED, options=ONE_MODEL.get(name), width="column", title=True)
        page.evaluate(
            "json => Plotly.newPlot('figure', JSON.parse(json)).then(() => 0)", figure.to_json()
        )
        size = f"width: {figure.layout.width}px; height: {figure.layout.height}px"
        page.evaluate("size => { figure.style = size }", size)
        assert page.evaluate(LABEL_FAULTS) == [], name


def test_two_kinds_of_mark_differ_in_shape_so_that_greyscale_tells_them_apart():
    for name in ("error-rates", "distractors", "referent-change", "slices", "no-context"):
        dots = [trace.marker for trace in api.figure(name, SHIPPED).data if trace.name]
        assert len({(dot.symbol, dot.color == "#FFFFFF") for dot in dots}) == len(dots) == 2


def test_the_headline_is_in_the_printed_caption_and_on_the_figure_only_if_asked(negprobe):
    headline = visit(SHIPPED, "error-rates").headline
    caption = negprobe("figure", "error-rates", "--db", SHIPPED, "--out", "figure.html").out
    assert caption.startswith(f"{headline}. ")
    assert "95% intervals" in caption
    assert re.search(r"rests on .*[\d,]+ sentences, over .*100 professions", caption)
    assert headline not in words_in(api.figure("error-rates", SHIPPED))
    assert headline in words_in(api.figure("error-rates", SHIPPED, title=True))


def test_a_filter_that_a_figure_cannot_use_gets_a_notice(negprobe):
    options = ["--gender", "female", "--out", "f.html"]
    assert "cannot be narrowed by gender" in negprobe("figure", "either-or", *options).err
    assert negprobe("figure", "error-rates", *options).err == ""


def test_python_draws_an_item_set_by_its_name():
    figure = api.figure("no-context", SHIPPED, item_set="either-or")
    assert "on the set either-or" in figure.layout.meta["caption"]


def test_a_figure_takes_a_suite_of_the_users_own(negprobe, tiny):
    negprobe(
        "run",
        tiny("bert"),
        "--suite",
        SAMPLES / "refuses.csv",
        "--suite",
        "controls",
        "--db",
        "r.duckdb",
        *SMALL_LISTS,
    )
    assert "Suite: refuses" in words_in(api.figure("error-rates", "r.duckdb", suite="refuses"))


@pytest.mark.browser
def test_each_format_is_written_and_a_pdf_has_its_printed_size(negprobe):
    program("chromium")
    command = ["figure", "distractors", "--db", SHIPPED, "--gender", "female"]
    for suffix in ("pdf", "svg", "png", "html"):
        finished = negprobe(*command, "--set", "ending=with however", "--out", f"figure.{suffix}")
        assert (finished.code, finished.err) == (0, "")
    width = re.search(rb"/MediaBox \[0 0 ([\d.]+)", Path("figure.pdf").read_bytes())[1]
    assert float(width) / POINTS_PER_CM == pytest.approx(COLUMN_CM, abs=0.1)
    assert Image.open("figure.png").convert("RGB").getpixel((1, 1)) == (255, 255, 255)
    for name in ("figure.svg", "figure.html"):
        assert "With however" in Path(name).read_text()

    every = ["--set", "by=Profession", "--set", "extent=All", "--out", "tall.svg"]
    notice = negprobe("figure", "slices", "--db", SHIPPED, *every).err
    assert re.search(r"is \d+ cm tall.*--model, --sector", notice)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["nope"], "They are overview, "),
        (["sentences"], "no figure"),
        (["distractors", "--set", "ending=x"], "Plain and With however"),
        (["distractors", "--set", "split=Overall"], "Its options are distractor, ending and view"),
        (["distractors", "--set", "ending"], "KEY=VALUE"),
        (["distractors", "--out", "figure.gif"], "must end in"),
    ],
)
def test_refusals(negprobe, nine_models, tmp_path, arguments, phrase):
    assert_refused(
        negprobe("figure", "--db", nine_models, "--out", "figure.html", *arguments), phrase
    )
    assert list(tmp_path.iterdir()) == []


def test_without_a_chrome_it_says_how_to_get_one(negprobe, nine_models, monkeypatch):
    monkeypatch.setattr(
        "choreographer.browsers.chromium.Chromium.find_browser", lambda *_, **__: None
    )
    assert_refused(
        negprobe("figure", "overview", "--db", nine_models, "--out", "x.pdf"), "kaleido_get_chrome"
    )
