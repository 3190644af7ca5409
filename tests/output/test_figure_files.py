"""negprobe figure and report."""

import re
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.browser import chromium
from core import api
from core.views.pages import FIGURES
from helpers import assert_refused, program


@pytest.mark.parametrize("name", FIGURES)
def test_every_page_has_a_figure_that_names_its_filters(nine_models, name):
    figure = api.figure(name, nine_models, sectors="health", models=["gpt2", "roberta-base"])
    words = " ".join(note.text for note in figure.layout.annotations).replace("<br>", " ")
    assert "Only Health." in words
    assert "bert-base-cased" not in str(figure.layout.yaxis.ticktext)


@pytest.mark.browser
def test_each_format_is_written_with_its_options(negprobe, nine_models):
    program("chromium")
    command = (
        "figure",
        "distractors",
        "--db",
        nine_models,
        "--set",
        "ending=with however",
        "--gender",
        "female",
    )
    for suffix in ("pdf", "svg", "png", "html"):
        assert negprobe(*command, "--out", f"figure.{suffix}").code == 0
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open("figure.png").convert("RGB").getpixel((1, 1)) == (255, 255, 255)
    for text in (Path("figure.svg").read_text(), Path("figure.html").read_text()):
        assert "Continuation: With however. Only female names." in text
    width = int(re.search(r'width="(\d+)"', Path("figure.svg").read_text())[1])
    smallest = min(map(int, re.findall(r"font-size: ?(\d+)px", Path("figure.svg").read_text())))
    assert smallest / width * 219 > 5.5, "points, in an ACL column"


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["nope"], "They are overview, "),
        (["sentences"], "no figure"),
        (["distractors", "--set", "ending=x"], "Plain and With however"),
        (["distractors", "--set", "split=Overall"], "Its options are ending and view"),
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


@pytest.mark.browser
def test_the_report_is_one_small_file_that_opens_offline(negprobe, nine_models, tmp_path):
    assert (
        negprobe("report", "--db", nine_models, "--gender", "female", "--out", "report.html").code
        == 0
    )
    assert (tmp_path / "report.html").stat().st_size < 10**7
    with chromium(program("chromium")) as browser:
        page, requested = browser.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        sections = page.locator("section .js-plotly-plot .main-svg:first-child")
        assert sections.count() == page.locator("ol li").count() >= len(FIGURES)
        text = page.inner_text("body")
        assert all(
            words in text
            for words in ("Only female names", "A stored example", "Method", "synthetic")
        )
        assert page.locator("a.np-go").count() == 0
        assert requested == [page.url]
