"""A talk's file, and negprobe report."""

import io
import re
import subprocess
from pathlib import Path

import pytest
from page_reading import visit
from PIL import Image
from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE_TYPE

from core import api
from core.figures.charts import plain
from core.store.database import SHIPPED
from core.study.reading.files import InMemory
from core.views import talk
from core.views.talk import Slide
from helpers import SAMPLES, assert_refused, program

pytestmark = pytest.mark.slow

OWN = "<b>Weak</b> spots & $x_1$ | =1+1"
LINES = ["/?show=The+test", f"/model?name=gpt2 | {OWN}", "/distractors?gender=female", "/probe"]


@pytest.mark.parametrize(
    ("line", "slide"),
    [
        ("/", Slide("overview")),
        ("./?gender=male", Slide("overview", {"gender": ["male"]})),
        ("http://127.0.0.1:8501", Slide("overview")),
        ("https://example.org/class/one/?presenter=true&slide=3&talk=mine", Slide("overview")),
        ("localhost:8501/class/model/", Slide("model")),
        (
            "  model?model=a&model=b\tTwo  words ",
            Slide("model", {"model": ["a", "b"]}, "Two words"),
        ),
        ("/probe?sentence=I'm #1, not ___.", Slide("probe", {"sentence": ["I'm #1, not ___."]})),
        ("/probe?sentence=a%7Cb+___|c | d", Slide("probe", {"sentence": ["a|b ___"]}, "c | d")),
    ],
)
def test_a_line_gives_its_slide_and_survives_being_saved(line, slide):
    assert talk.read(InMemory("talk", f"# A comment\n\n{line}")) == (slide,)
    assert talk.from_text("saved", talk.as_text([slide])) == (slide,)


def test_a_file_from_windows_reads_the_same(tmp_path):
    text = "/model | Größte Schwächen\r\n/\r\n"
    (file := tmp_path / "talk.txt").write_bytes(text.encode("utf-16"))
    assert talk.read(file) == (Slide("model", {}, "Größte Schwächen"), Slide("overview"))


@pytest.mark.parametrize("command", [["report", "--out", "talk.html"], ["dashboard"]])
@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("/nope/", "line 3: No page is called 'nope'"),
        ("My talk", "line 3: No page is called 'My talk'"),
        ("| A headline", "line 3: the line must start with an address"),
        ("http://[", "line 3: the line must start with an address"),
        ("/model?name=nope", "line 3: name cannot be 'nope'"),
        ("/?model=nope", "line 3: model cannot be 'nope'"),
        ("/distractors?colour=red", "line 3: This view has no option 'colour'"),
        (f"/ | {'long ' * 30}", "line 3: the headline is past the limit of 140"),
        pytest.param("/\n" * 200, "line 202: the talk is past the limit of 200", id="long"),
    ],
)
def test_a_wrong_line_is_refused_by_its_number(negprobe, monkeypatch, command, line, phrase):
    monkeypatch.setattr("os.execve", lambda *_: pytest.fail("The server was started."))
    Path("talk.txt").write_text(f"# Mine\n/\n{line}\n")
    assert_refused(negprobe(*command, "--db", SHIPPED, "--talk", "talk.txt"), f"talk.txt, {phrase}")
    assert not Path("talk.html").exists()


def test_an_empty_talk_and_another_ending_are_refused(negprobe):
    Path("talk.txt").write_text("# Nothing yet\n")
    assert_refused(negprobe("report", "--talk", "talk.txt", "--out", "a.pdf"), "has no slides")
    assert_refused(negprobe("report", "--out", "a.docx"), "must end in .html, .pdf or .pptx")
    assert [file.name for file in Path().iterdir()] == ["talk.txt"]


def test_a_talk_downloads_no_model(negprobe, monkeypatch):
    monkeypatch.setattr("core.engine.model_access.find_locally", lambda _: None)
    Path("talk.txt").write_text("/probe?sentence=Penguins+can't+___.&ask=gpt2")
    refused = negprobe("report", "--talk", "talk.txt", "--out", "talk.html")
    assert_refused(refused, "line 1: gpt2 must be on this machine")


def test_a_report_has_the_talks_views_in_order_and_a_headline_stays_text(tmp_path):
    lines = (SAMPLES / "talk.txt").read_text().splitlines()
    html = api.report(tmp_path / "talk.html", SHIPPED, talk=[*lines, f"/ | {OWN}"]).read_text()
    headlines = re.findall('class="np-words"><h. class="np-h.">(.*?)</h', html)
    assert headlines[1:3] == [
        "The best model still has weak spots",
        visit(SHIPPED, "distractors", gender="female", sector="Health").headline,
    ]
    assert headlines[4:] == ["&lt;b&gt;Weak&lt;/b&gt; spots &amp; $x_1$ | =1+1"]


@pytest.mark.browser
def test_powerpoint_has_real_words_a_sharp_described_picture_and_notes(tmp_path):
    program("chromium")
    deck = Presentation(api.report(tmp_path / "talk.pptx", SHIPPED, talk=LINES))
    assert deck.slide_width * 9 == deck.slide_height * 16
    slides = list(deck.slides)
    view = visit(SHIPPED, "distractors", gender="female", presenter="true")
    assert [slide.shapes.title.text for slide in slides[1:3]] == [OWN, view.headline]
    for slide in slides:
        for shape in slide.shapes:
            assert 0 <= shape.left < shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top < shape.top + shape.height <= deck.slide_height
        boxes = [shape.text_frame for shape in slide.shapes if shape.has_text_frame]
        assert min(run.font.size.pt for box in boxes for run in box.paragraphs[0].runs) >= 12

    shapes = slides[2].shapes
    texts = {shape.text_frame.text for shape in shapes if shape.has_text_frame}
    assert {*map(plain, view.example), "Only female names."} <= texts
    assert view.reading[0] in slides[2].notes_slide.notes_text_frame.text
    [picture] = [shape for shape in shapes if shape.shape_type == MSO_SHAPE_TYPE.PICTURE]
    image = Image.open(io.BytesIO(picture.image.blob))
    assert image.width / picture.width * deck.slide_width == pytest.approx(3840, abs=5)
    assert image.convert("L").getextrema()[0] < 60
    assert f"{view.labels[0]}: " in picture.element.nvPicPr.cNvPr.get("descr")


@pytest.mark.browser
def test_a_pdf_has_a_page_for_each_slide_with_its_chart_as_text_and_no_picture(negprobe):
    program("chromium")
    assert negprobe("report", "--db", SHIPPED, "--out", "talk.pdf").code == 0
    command = [program("pdftotext"), "talk.pdf", "-"]
    sheets = subprocess.check_output(command, text=True).split("\f")[:-1]
    for slide, sheet in zip(talk.built_in(), sheets, strict=True):
        view = visit(SHIPPED, slide.page, presenter="true", **slide.given)
        assert (slide.headline or view.headline) in " ".join(sheet.split())
    assert "ModernBERT-base" in sheets[1]
    content = Path("talk.pdf").read_bytes()
    assert set(re.findall(rb"/MediaBox \[0 0 (\d+) (\d+)", content)) == {(b"960", b"540")}
    assert b"/Subtype /Image" not in content


@pytest.mark.browser
def test_the_report_is_one_small_file_that_opens_offline_on_the_scorecard(negprobe, page, tmp_path):
    assert negprobe("report", "--db", SHIPPED, "--out", "report.html").code == 0
    assert (tmp_path / "report.html").stat().st_size < 10**7
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    headlines = page.locator(".np-words > :first-child").all_inner_texts()
    assert headlines[0] == visit(SHIPPED, "overview").headline
    contexts = ("Names the options", "States the fact")
    assert {visit(SHIPPED, "no-context", context=one).headline for one in contexts} < {*headlines}
    assert headlines[-1] == visit(SHIPPED, "replication").headline
    assert page.locator(".js-plotly-plot").count() == len(headlines) - 1
    assert page.locator("a.np-go").count() == 0
    text = " ".join(page.locator(".np-words, .np-paragraph, .np-claim").all_text_contents())
    assert not re.search("click|hover|<code>", text, re.I)
    assert requested == [page.url]
