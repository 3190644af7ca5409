"""Every headline against the numbers in its own chart, under many filters."""

import random
import re

import pytest
from page_queries import NEGATED, RANK_0, rate_from_view
from page_reading import follow, visit
from page_views import FURTHER_VIEWS, STUDY_VIEWS

from core.analysis.results import Results
from core.analysis.wording import percent
from core.store.database import SHIPPED
from core.views.pages.findings import three_findings
from helpers import set_repeated, sql

# These have no rate in their headline, and tests of their own.
WITHOUT_RATES = ("./", "replication", "sentences", "inside", "slices?by=Confidence")
WITH_RATES = [
    address
    for address in STUDY_VIEWS + FURTHER_VIEWS
    if address not in WITHOUT_RATES and "claim=" not in address
]
PERCENT = r"[<>]?−?\d+%"
MOVE = rf"(raises|cuts) (\S+)'s \w+(?: most:)? from ({PERCENT}) to ({PERCENT})"


def some_filters(seed):
    """The defaults, a slide, and three seeded mixtures of filters."""
    stored, rng = Results(SHIPPED), random.Random(seed)
    models = sorted({row["model"] for row in stored.coverage()})
    yield {}
    yield {"presenter": "true", "all": "true"}
    for _ in range(3):
        options = {
            "gender": rng.choice(["female", "male"]),
            "sector": rng.choice(sorted(set(stored.sectors.values()))),
            "model": rng.sample(models, rng.choice([1, 2, 5])),
            "measure": "probability",
        }
        yield dict(rng.sample(list(options.items()), rng.randint(1, 3)))


def values_by_label(page):
    found = {}
    for label, mark in page.marks:
        found.setdefault(label.partition(" (")[0], []).append(mark.value)
    return found


def check_move(page, model, before, after):
    """The named model has both values, stands out, and no other model moves farther."""
    own = values_by_label(page)
    if page.name == "rank-curves":
        pairs = {name: [values[:2]] for name, values in own.items()}
    elif page.name == "error-rates":
        negated = [one for one in page.plotted if model in one]
        keys = [key for panel in page.chart.panels for key in panel.rows[0].marks]
        negated = [one for one, key in zip(negated, keys, strict=True) if "ruled out" in key.label]
        each = {name: [one[name] for one in negated] for name in own}
        pairs = {name: [[min(values), max(values)]] for name, values in each.items()}
    else:
        pairs = {n: list(zip(values[::2], values[1::2], strict=False)) for n, values in own.items()}
    farthest = max(abs(one - other) for each in pairs.values() for one, other in each)
    named = [pair for pair in pairs[model] if {*map(percent, pair)} == {before, after}]
    assert max(abs(one - other) for one, other in named) == pytest.approx(farthest)
    if page.name != "rank-curves":
        assert {row.label.partition(" (")[0] for row in page.rows if row.stands_out} == {model}


def check_gender(page):
    drawn = {row.label.partition(" (")[0]: list(row.marks.values()) for row in page.rows}
    gaps = {model: 100 * (female.value - male.value) for model, (female, male) in drawn.items()}
    clear = page.numbers[page.numbers["survives"] & page.numbers["model"].isin(gaps)]["model"]
    if found := re.search(
        r"gap: (\S+)'s [\w ]+, (\d+) points (higher|lower) for female", page.headline
    ):
        signed = int(found[2]) if found[3] == "higher" else -int(found[2])
        assert found[1] == max(clear, key=lambda model: abs(gaps[model]))
        assert signed == pytest.approx(gaps[found[1]], abs=1)
    else:
        sizes = [int(number) for number in re.findall(r"\d+", page.headline)]
        ends = min(map(abs, gaps.values())), max(map(abs, gaps.values()))
        assert clear.empty
        assert (sizes[0], sizes[-1]) == pytest.approx(ends, abs=1)


def check(page):
    headline = page.headline
    assert len(headline.split()) <= 12
    if page.name == "gender":
        return check_gender(page)
    headline, _, chance = headline.partition("; guessing gets ")
    if chance:
        assert chance == percent(page.chart.panels[0].axis.reference)
    named = re.findall(PERCENT, headline)
    assert named
    assert set(named) <= {percent(mark.value) for _, mark in page.marks}
    if found := re.search(MOVE, headline):
        verb, model, before, after = found.groups()
        check_move(page, model, before, after)
        first, second = (int(text.strip("<>%")) for text in (before, after))
        assert first <= second if verb == "raises" else first >= second
    elif "depending on the model" in headline and page.name != "rank-curves":
        main = page.plotted[0].values()
        assert named == [percent(min(main)), percent(max(main))]
    elif found := re.search(r"Across the categories, top scorer (\S+)", headline):
        own = values_by_label(page)[found[1]]
        assert named == [percent(min(own)), percent(max(own))]
        assert page.rows[0].stands_out
    elif re.search("most on|highest on|top score|Instead", headline):
        assert named == [percent(max(mark.value for _, mark in page.marks))]
        assert page.rows[0].stands_out
    else:
        assert re.search("In \\S+,|leaves|By (sector|verb)|Across the|score is| for ", headline)
    return None


@pytest.mark.parametrize("address", WITH_RATES)
def test_a_headline_names_the_right_values_of_its_chart(address):
    pages = [follow(SHIPPED, address, **filters) for filters in some_filters(address)]
    assert pages[0].view, pages[0].refusal
    for page in pages:
        if page.view:
            check(page)


def test_the_example_has_the_two_wordings_that_the_headline_compares():
    page = visit(SHIPPED, "error-rates", split="By cue", model="bert-large-cased")
    errors = {panel.title: panel.rows[0].marks for panel in page.chart.panels[:3]}
    best, _, worst = sorted(errors, key=lambda title: next(iter(errors[title].values())).value)
    first, second, _ = page.example.striptags().split("___")
    assert first.endswith(f". {best.strip('“”')} ")
    assert second.endswith(f"… {worst.strip('“”')} ")


def test_an_error_that_falls_with_more_verbs_is_said_to_fall():
    page = visit(SHIPPED, "error-rates", split="By number of verbs", model="gpt2")
    one, _, _, _, three, _ = (percent(rates["gpt2"]) for rates in page.plotted)
    assert page.headline == f"Adding verbs cuts gpt2's error from {one} to {three}"


def test_a_large_change_is_never_called_noise():
    address = "distractors?gender=female&sector=Health&ending=With+however&view=Change"
    page = follow(SHIPPED, address)
    check(page)
    assert page.rows[0].stands_out


def test_with_the_verbs_probability_nothing_speaks_of_the_top_word_or_of_error():
    for address in ("error-rates", "rank-curves", "distractors", "slices?by=Profession"):
        page = follow(SHIPPED, address, measure="probability")
        said = f"{page.headline} {page.reading[0]} {page.figure['layout']['annotations']}"
        assert "probability" in said
        assert not re.search("top word|says (the|a) ", said), address
        assert not re.search("err(or|s)", page.headline), address


def test_a_planted_gender_gap_is_the_headline_whichever_models_are_hidden(rows):
    assert visit(rows, "slices", of="Affirmative").headline.startswith("Gaps between")
    set_repeated(rows, True, "model = 'gpt2' AND family = 'affirmative'")
    set_repeated(rows, False, "model = 'gpt2' AND gender = 'female' AND family = 'affirmative'")
    for query in ({}, {"model": "gpt2"}, {"gender": "male"}):
        page = visit(rows, "slices", of="Affirmative", **query)
        assert (
            page.headline
            == "Largest clear gap: gpt2's repetition, 100 points lower for female names"
        )
        assert "gender" not in page.controls


def test_the_three_findings_are_computed_from_the_rows():
    page = visit(SHIPPED, "overview")
    differ, fragile, best_score = three_findings(page.request)
    errors = rate_from_view(SHIPPED, f"{NEGATED} AND {RANK_0} AND NOT stand_in AND kind <> 'chat'")
    best = min(errors, key=errors.get)
    assert differ.figure == f"{errors[best]:.0%} to {max(errors.values()):.0%} wrong"
    without, added = (
        rate_from_view(SHIPPED, f"{RANK_0} AND {where}")[best]
        for where in ("condition = 'no-distractor-plain'", "family = 'unrelated'")
    )
    assert (fragile.figure, best in fragile.sentence) == (
        f"{percent(without)} → {percent(added)} wrong",
        True,
    )
    [(model, accuracy)] = sql(
        SHIPPED,
        "SELECT model, avg(correct::INT) FROM items WHERE item_set = 'either-or' GROUP BY ALL "
        "ORDER BY 2 DESC LIMIT 1",
    )
    assert (best_score.figure, model in best_score.sentence) == (f"{percent(accuracy)} right", True)


def test_the_opening_sentence_and_its_answers_are_stored_rows():
    html = visit(SHIPPED, "overview").example
    sentence = html.striptags().partition("___")[0] + "[MASK]."
    cards = re.findall(r'np-card">(\S+) says.*?np-word">(\w+)', html)
    stored = dict(
        sql(SHIPPED, "SELECT model, top_tokens[1] FROM sentences WHERE sentence = ?", [sentence])
    )
    assert len(cards) == 3
    assert all(stored[model] == word for model, word in cards)


def test_the_layer_headlines_are_those_of_their_pictures():
    for model in ("roberta-base", "bert-base-cased", "gpt2", "ModernBERT-base"):
        curves = visit(SHIPPED, "inside", picture="Layer by layer", first=model)
        ends = [percent(line.marks[-1].value) for line in curves.chart.panels[""]]
        assert re.findall(PERCENT, curves.headline) == ends
        if found := re.search(r"layer (\d+)", curves.headline):
            lines = [line.marks for line in curves.chart.panels[""]]
            apart = [twin.value - own.value for own, twin in zip(*lines, strict=True)]
            shares = [value / apart[-1] for value in apart]
            assert min(shares[int(found[1]) - 1 :]) > 0.5 >= shares[int(found[1]) - 2]
        heat = visit(SHIPPED, "inside", first=model)
        gap = heat.chart.panels[""].values[-1]
        if found := re.search(r"layer (\d+)", heat.headline):
            shares = [value / gap[-1] for value in gap]
            assert min(shares[int(found[1]) - 1 :]) > 0.5 >= shares[int(found[1]) - 2]
        else:
            assert float(re.search(r"([\d.]+) times", heat.headline)[1]) <= 2


@pytest.mark.parametrize(
    ("share", "shown"),
    [
        (0, "0%"),
        (0.004, "<1%"),
        (0.996, ">99%"),
        (1, "100%"),
        (0.705, "71%"),
        (0.705 - 1e-13, "71%"),
    ],
)
def test_a_rate_is_rounded_one_way_and_never_to_none_or_all(share, shown):
    assert percent(share) == shown
