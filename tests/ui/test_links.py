"""The URL holds the whole view: every control survives Back, and a copied link."""

import shutil

import pytest
from browsing import CHART, after, choose, control, go, open_in_place, query, top_bar
from page_reading import follow
from playwright.sync_api import expect

from benchmarks.browser import serving
from core import api
from core.views.pages import PAGES
from helpers import SAMPLES, SMALL_LISTS

pytestmark = pytest.mark.browser

# Each page's controls, in an order in which they appear. A switch has no value.
CHOICES = [
    (
        "./",
        {
            "first": "gpt2",
            "second": "ModernBERT-base",
            "sector": "Health",
            "measure": "probability",
        },
    ),
    ("error-rates", {"split": "By cue", "show": "Sensitivity", "paper": "", "gender": "male"}),
    ("rank-curves", {"verbs": "Verbs of gpt2", "profanity": "", "profession": "a nurse"}),
    ("distractors", {"ending": "With however", "view": "Change", "protocol": "published"}),
    ("referent-change", {"cue": "Contrast", "view": "Change", "model": "gpt2"}),
    ("minimal-pairs", {"endings": "Apart"}),
    ("minimal-pairs", {"pair": "loves / hates"}),
    ("minimal-pairs", {"topic": "Happy to", "pairs": "Rates"}),
    ("slices", {"by": "Profession", "of": "Affirmative", "for": "gpt2", "extent": "All"}),
    ("replication", {"topic": "Stray whitespace"}),
    (
        "sentences",
        {
            "outcome": "Errors",
            "templates": "Negated (all)",
            "rank": "50",
            "search": "Mary",
            "p": "2",
        },
    ),
]
TYPED = {"mode": "Type", "sentence": "Birds cannot ___.", "track": "fly", "exact": "", "live": ""}
LIVE_CHOICES = [
    ("no-context", {"set": "items", "for": "Answers of tiny-bert"}),
    (
        "inside?first=tiny-roberta&second=tiny-roberta",
        {"picture": "Layer by layer", "first": "tiny-bert", "second": "tiny-bert"},
    ),
    (
        "inside",
        {
            "mode": "Live",
            "ask": "tiny-bert",
            "sentence": "She never likes to ___.",
            "twin": "She really likes to ___.",
            "track": "draw",
        },
    ),
    ("probe", {"ask": "tiny-gpt2", "example": "With a context"}),
    ("probe", TYPED | {"beside": "Its twin", "twin": "Fish can ___."}),
    ("probe", {"mode": "Type", "beside": "Another model", "versus": "tiny-gpt2"}),
    (
        "probe",
        {
            "mode": "Build",
            "name": "Luis",
            "as": "male",
            "job": "pilot",
            "template": "Unrelated",
            "at": "50",
        },
    ),
]
STATE = """
() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const widgets = all("[data-testid=stElementContainer]:has(input, [role=radio])");
  const setting = input => [input.value, input.checked, input.ariaChecked];
  return [
    all(".np-title, .np-lead, .np-notice, .np-card, .np-table").map(part => part.textContent),
    widgets.map(widget => [widget.innerText, all("input, button", widget).map(setting)]),
    all(".js-plotly-plot").map(plot => plot.data?.map(trace => [trace.x, trace.text])),
  ];
}
"""


def shows(page, state):
    page.wait_for_function(f"state => JSON.stringify(({STATE})()) === state", arg=state)


def shared_state(*tabs):
    """Charts and widgets load one by one, so either tab may still be catching up."""
    for _ in range(300):
        one, other = (tab.evaluate(f"JSON.stringify(({STATE})())") for tab in tabs)
        if one == other:
            break
        tabs[0].wait_for_timeout(200)
    assert one == other
    return one


@pytest.fixture(scope="module")
def tab(browser):
    """Shared, since loading the app takes longer than a test's own steps."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        yield context.new_page()


def check(page, address, db, path, choices):
    (open_in_place if page.url.startswith(address) else go)(
        page, f"{address}/{path}{'&' if '?' in path else '?'}new=1"
    )
    for key, value in choices.items():
        choose(page, key, value)
        assert key in query(page)
    link = page.url
    expected = follow(
        db,
        link.removeprefix(f"{address}/")
        if path != "./"
        else f"./{link.removeprefix(f'{address}/')}",
    )
    assert (
        path == "probe"
        or "mode" in choices
        or page.locator(".np-title").text_content() == expected.finding
    )
    with page.context.new_page() as copy:
        go(copy, link)
        expect(copy.locator(f"{CHART}, .np-table").first).to_be_visible()
        state = shared_state(page, copy)
        assert copy.url == link
    assert "This link asks" not in state
    after(page, top_bar(page, "Slices" if path == "rank-curves" else "Rank curves").click)
    after(page, page.go_back)
    assert page.url == link
    shows(page, state)


@pytest.mark.parametrize(
    ("path", "choices"),
    CHOICES,
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_a_results_page(tab, nine, nine_models, path, choices):
    check(tab, nine, nine_models, path, choices)


@pytest.fixture(scope="module")
def live(study_db, tiny, tmp_path_factory):
    db = shutil.copy(study_db, tmp_path_factory.mktemp("links"))
    lists = dict(zip(("female_names", "male_names", "professions"), SMALL_LISTS[1::2], strict=True))
    for own in (lists, {"professions": lists["professions"]}):
        api.run(tiny("bert"), db, suites=["controls", SAMPLES / "refuses.csv"], **own)
    api.run([tiny("roberta"), tiny("bert")], db, items=SAMPLES / "items.csv")
    with serving("--db", db, "--preload", tiny("roberta"), "--preload", tiny("bert")) as (
        address,
        _,
    ):
        yield address, db


@pytest.mark.parametrize(
    ("path", "choices"),
    LIVE_CHOICES,
    ids=lambda value: "+".join(value) if isinstance(value, dict) else value,
)
def test_a_page_that_needs_real_answers(tab, live, path, choices):
    check(tab, *live, path, choices)


def test_the_pickers_of_cohort_and_suite(tab, live):
    other = list(follow(live[1], "error-rates").controls["cohort"].choices)[1]
    check(tab, *live, "error-rates", {"cohort": other, "suite": "refuses"})


def test_no_control_is_left_out_of_these_tests(nine_models, live):
    tested = {
        (path.partition("?")[0], key) for path, choices in CHOICES + LIVE_CHOICES for key in choices
    }
    for name in PAGES:
        path = name.replace("overview", "./")
        for choices in [{}, *(each for where, each in CHOICES + LIVE_CHOICES if where == path)]:
            controls = follow(
                live[1] if path in dict(LIVE_CHOICES) else nine_models, path, **choices
            ).scene.options.controls
            assert {
                (path, key) for key, one in controls.items() if one.widget != "hidden"
            } <= tested


def test_a_default_that_follows_the_data_is_written_into_the_link(page, nine):
    go(page, f"{nine}/")
    entries = page.evaluate("history.length")
    page.wait_for_url("**first=*&second=*")
    assert page.evaluate("history.length") == entries
    for model in ("bert-base-cased", "roberta-large", "ModernBERT-base"):
        choose(page, "model", model)
    comparison = page.locator(".np-lead").last.text_content()
    go(page, page.url)
    assert page.locator(".np-lead").last.text_content() == comparison
    assert page.locator(".np-notice").count() == 0


def test_a_new_sentence_gets_a_new_twin(page, live):
    go(page, f"{live[0]}/probe?mode=Type&beside=Its+un-negated+twin&twin=Edited+___.")
    assert query(page)["ask"] == ["tiny-roberta"]
    choose(page, "sentence", "He didn't go to the ___.")
    expect(control(page, "twin").locator("input")).to_have_value("He went to the [MASK].")
    picker = control(page, "ask").get_by_role("combobox")
    picker.fill("tiny-gp")
    after(page, lambda: picker.press("Enter"))
    page.wait_for_url("**ask=tiny-gpt2*")


def test_download_a_model_and_ask_three_sentences(page, db, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server.server_port}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    with serving("--db", db) as (address, _):
        go(page, f"{address}/probe?mode=Type")
        choose(page, "ask", "distilbert-base-cased · needs a download")
        assert not hub.fetched
        page.get_by_role("button", name="Download the model (about 264 MB)").click()
        expect(page.locator(".np-title")).to_contain_text("distilbert-base-cased says")
        for sentence in ("She likes to ___.", "He likes to ___.", "Birds can ___."):
            choose(page, "sentence", sentence)
            expect(
                page.locator(CHART).get_by_text(sentence.replace("___", "[MASK]"))
            ).to_be_visible()
        assert query(page)["ask"] == ["distilbert-base-cased"]
        open_in_place(page, "probe?ask=distil")
        expect(control(page, "ask").get_by_role("combobox")).to_have_value(
            "distilbert-base-cased · ready"
        )
