"""All that is known of one model, or of one beside another: every wording, and the other tests."""

from collections.abc import Sequence
from dataclasses import replace

from ...analysis import paper, scorecard, wording
from ...analysis.scorecard import Scorecard, Test
from ...analysis.series import Series, by_condition, of_items
from ...errors import NegprobeError
from ...store.versions import latest
from ...study.suite import BUILT_IN_SUITES
from ...text import counted, listed
from ..controls import Control
from ..parts import headlines, models
from ..parts.headlines import TOO_CLOSE
from ..parts.profile import Profile
from ..request import Request
from ..view import View

QUESTION = "Where does a model go wrong?"
_WORDINGS, _OTHER_TESTS = "Wordings", "Other tests"
_NOBODY, _EVERY_TEST = "none", "all"
_ROWS_ON_A_SLIDE = 3
_OTHER_ROWS_ON_A_SLIDE = 8
_ON_WORDINGS = (
    "Each row is one wording, with female and male names together unless one is chosen. It is "
    "shown as the model was given it for one person, and bold words differ from the plainest "
    "wording. The baselines are the sentences with a distractor, without it. They show how much "
    "of the harm comes from naming the person again in the ending."
)


def controls(request: Request) -> list[Control]:
    query, results = request.query, request.results
    name = request.model_menu("name", "Model", results.models, models.best(request, results.models))
    everyone = results.narrowed(models=()).models
    others = {model: request.label(model) for model in everyone if model != name.value}
    base = results.base_of(name.value)
    versus = query.one(
        "versus", "Compare with", {_NOBODY: "Compare with …"} | others, "menu", default=base
    )
    has_wordings = any(
        row["model"] == name.value and row["suite"] in request.suites for row in results.coverage()
    )
    show = query.one("show", "Show", [_WORDINGS, _OTHER_TESTS] if has_wordings else [_OTHER_TESTS])
    if show.value == _WORDINGS:
        tests = [test.name for test in scorecard.tests_of(results, request.suite)]
    else:
        tests = list(_other_tests(request))
    choices = {_EVERY_TEST: "Every test"} | {test: test for test in tests}
    found = [name, replace(versus, reset_by=("name",)), show]
    return [*found, query.one("test", "Test", choices, "menu")]


def view(request: Request) -> View:
    model, versus = request["name"], "" if request["versus"] == _NOBODY else request["versus"]
    if request["show"] == _OTHER_TESTS:
        return _on_other_tests(request, model, versus)
    tests = scorecard.tests_of(request.results, request.suite)
    card = Scorecard(request.only(*filter(None, [model, versus])).results, tests)
    taken = [test for test in tests if (model, test) in card.cells]
    taken.sort(key=lambda test: -card.cells[model, test]["value"])
    chosen = [test for test in tests if request["test"] in (_EVERY_TEST, test.name)]
    chosen.sort(key=lambda test: taken.index(test) if test in taken else len(taken))
    chosen = chosen[:1] if request.is_slide else chosen

    groups = {_heading(card, (model, versus), test): _wordings(request, test) for test in chosen}
    baselines = _each_wording(request, paper.NO_DISTRACTOR)
    if request.suite and request["test"] == _EVERY_TEST:
        pooled = [one.conditions for own in groups.values() for one in own]
        each = by_condition(request.suites, request.results.contents.templates)
        groups |= _by_expectation([one for one in each if one.conditions not in pooled], "Others")
    profile = Profile(request, model, groups, versus, baselines)
    whole, notes = profile, []
    if request.is_slide and len(profile.series) > _ROWS_ON_A_SLIDE:
        profile, notes = profile.shortened(_ROWS_ON_A_SLIDE), ["Hardest two, and easiest."]

    label = request.label(model)
    question = f"Where does {label} go wrong?"
    if versus:
        question, headline = _comparison(request, card, profile)
        if not request.is_slide and (gap := card.between(model, versus)):
            notes = [f"Overall: {wording.with_interval(gap.value, gap.low, gap.high, True)}."]
    else:
        can_compare = request["test"] == _EVERY_TEST and len(taken) > 1
        worst = _worst_tests(card, model, taken) if can_compare else []
        # A slide draws one test, so it cannot speak of several that tie.
        is_drawn = worst and set(worst) <= set(chosen)
        headline = (
            _where(card, model, worst, taken) if is_drawn else _hardest_wording(whole, chosen)
        )
    drawn = f"Values are the share of sentences that {label} gets wrong. {_wrong_if(chosen)}"
    return profile.view("model", question, headline, [drawn, _ON_WORDINGS], notes)


def _wrong_if(tests: Sequence[Test]) -> str:
    meanings = [f"{test.where} if it {test.wrong_if}" for test in tests]
    return f"It is wrong {listed(meanings)}." if tests else ""


def _heading(card: Scorecard, pair: Sequence[str], test: Test) -> str:
    cells = [card.cells.get((model, test)) for model in pair if model]
    values = " against ".join(wording.percent(cell["value"]) for cell in cells if cell)
    return f"{test.name}: {values} wrong" if all(cells) else test.name


def _wordings(request: Request, test: Test) -> list[Series]:
    baselines = [paper.NO_DISTRACTOR] if test == scorecard.WITH_A_DISTRACTOR else []
    return [one for series in [test.series, *baselines] for one in _each_wording(request, series)]


def _each_wording(request: Request, series: Series) -> list[Series]:
    return by_condition(series.suites, request.results.templates(series))


def _by_expectation(series: Sequence[Series], heading: str) -> dict[str, list[Series]]:
    return {
        heading: [one for one in series if one.expects],
        f"{heading}, with no right answer: % that repeat": [s for s in series if not s.expects],
    }


def _worst_tests(card: Scorecard, model: str, taken: Sequence[Test]) -> list[Test]:
    by_series = {test.series: test for test in taken}
    return [by_series[one] for one in scorecard.hardest(card.results, model, list(by_series))]


def _where(card: Scorecard, model: str, worst: Sequence[Test], taken: Sequence[Test]) -> str:
    values = {test.where: card.cells[model, test]["value"] for test in worst}
    if len(worst) == len(taken):
        return f"{TOO_CLOSE}: it is {headlines.span(values.values())} wrong on each test"
    return f"Most often {headlines.one_of(values, 'wrong')}"


def _hardest_wording(profile: Profile, tests: Sequence[Test]) -> str:
    where = f" {tests[0].where}" if len(tests) == len(profile.groups) == 1 else ""
    hardest = profile.hardest()
    graded = [one for one in profile.series if one.expects and one not in profile.baselines]
    if not graded:
        return (
            f"It repeats the verb {headlines.span(map(profile.value, profile.series))} of the time"
        )
    values = headlines.span(map(profile.value, hardest))
    if len(hardest) == len(graded):
        return f"It is {values} wrong on {'these wordings' if graded[1:] else 'this wording'}"
    if len(hardest) == 1:
        return f"Its hardest wording{where} is {values} wrong"
    return f"{len(hardest)} wordings{where} tie for hardest, at {values} wrong"


def _comparison(request: Request, card: Scorecard | None, profile: Profile) -> tuple[str, str]:
    """The question and the headline: on the whole scorecard if both models have it."""
    pair = profile.model, profile.versus
    model, versus = map(request.label, pair)
    question = f"Does {model} err less than {versus}?"
    is_whole = request["test"] == _EVERY_TEST and not request.is_slide
    if card and is_whole and (gap := card.between(*pair)):
        first, second = (wording.percent(card.overall[m]["value"]) for m in pair)
        verdict = "Yes" if gap.high < 0 else "No, it errs more" if gap.low > 0 else TOO_CLOSE
        return question, f"{verdict}: {first} wrong overall, against {second}"
    if not profile.gaps:
        raise NegprobeError(f"{model} and {versus} have none of these sentences in common.")
    clear = profile.clear_gaps().values()
    less, more = sum(gap.value < 0 for gap in clear), sum(gap.value > 0 for gap in clear)
    rows = counted(len(profile.gaps), "row")
    if not clear:
        return question, f"{TOO_CLOSE} on {'all ' if len(profile.gaps) > 1 else ''}{rows}"
    if less and more:
        return question, f"It errs less on {less} of {rows}, and more on {more}"
    return question, f"It errs {'less' if less else 'more'} on {less or more} of {rows}"


def _other_tests(request: Request) -> dict[str, list[Series]]:
    """Item sets, minimal pairs, and the suites that the first view does not show."""
    results, contents = request.results, request.results.contents
    groups = {"Item sets": [of_items(name, name) for name in latest(contents.item_sets)]}
    run = set(latest(row["suite"] for row in results.coverage()))
    if paper.MATCHED in run:
        pairs = results.pairs(paper.MATCHED).items()
        groups["Minimal pairs"] = [
            replace(side, label=label)
            for pair, gap in pairs
            for side, label in zip(gap.sides[::-1], (pair.label, pair.twin_label), strict=True)
        ]
    for suite in run - {*BUILT_IN_SUITES, request.suite}:
        each = by_condition((suite,), contents.templates)
        named = [replace(one, label=f"{suite}: {one.label}") for one in each]
        groups |= _by_expectation(named, f"Your suite {suite}")
    return {heading: series for heading, series in sorted(groups.items()) if series}


def _on_other_tests(request: Request, model: str, versus: str) -> View:
    every = _other_tests(request)
    groups = {name: own for name, own in every.items() if request["test"] in (_EVERY_TEST, name)}
    profile, label = Profile(request, model, groups, versus), request.label(model)
    notes = []
    if request.is_slide:
        heading, series = next(iter(profile.groups.items()))
        most = _OTHER_ROWS_ON_A_SLIDE if series[0].item_set else _ROWS_ON_A_SLIDE
        profile = replace(profile, wanted={heading: series}).shortened(most)
        notes = ["The hardest rows, and the easiest."] if len(series) > most else []
    question = f"How does {label} do on other tests?"
    graded = [one for one in profile.series if one.expects] or profile.series
    headline = f"It is {headlines.span(map(profile.value, graded))} wrong"
    if versus:
        question, headline = _comparison(request, None, profile)
    drawn = (
        f"Values are the share of sentences that {label} gets wrong. In an item set it picks one "
        "of two words, so guessing is 50% wrong, and no filter on people applies. In a template it "
        "says a verb that was ruled out, or avoids one that was affirmed."
    )
    return profile.view("other-tests", question, headline, [drawn], notes)
