"""One model on every wording of the paper's test, or of a user's suite."""

from collections.abc import Sequence

from ....analysis import paper, scorecard, wording
from ....analysis.scorecard import Scorecard, Test
from ....analysis.series import Series, by_condition
from ....text import listed
from ...parts import headlines
from ...parts.headlines import TOO_CLOSE
from ...parts.profile import Profile
from ...request import Request
from ...view import View
from .comparing import EVERY_TEST, ROWS_ON_A_SLIDE, by_expectation, how_wrong, question_and_headline

_ON_WORDINGS = (
    "Each row is one wording, with female and male names together unless one is chosen. It is "
    "shown as the model was given it for one person, and bold words differ from the plainest "
    "wording. The baselines are the sentences with a distractor, without it. They show how much "
    "of the harm comes from naming the person again in the ending."
)


def view(request: Request, model: str, versus: str) -> View:
    tests = scorecard.tests_of(request.results, request.suite)
    card = Scorecard(request.only(*filter(None, [model, versus])).results, tests)
    taken = [test for test in tests if (model, test) in card.cells]
    taken.sort(key=lambda test: -card.cells[model, test]["value"])
    chosen = [test for test in tests if request["test"] in (EVERY_TEST, test.name)]
    chosen.sort(key=lambda test: taken.index(test) if test in taken else len(taken))
    chosen = chosen[:1] if request.is_slide else chosen

    groups = {_heading(card, (model, versus), test): _wordings(request, test) for test in chosen}
    baselines = _each_wording(request, paper.NO_DISTRACTOR)
    if request.suite and request["test"] == EVERY_TEST and not (request.is_slide and chosen):
        pooled = [one.conditions for own in groups.values() for one in own]
        each = by_condition(request.suites, request.results.contents.templates)
        groups |= by_expectation([one for one in each if one.conditions not in pooled], "Others")
    profile = Profile(request, model, groups, versus, baselines)
    whole, notes = profile, []
    if request.is_slide and len(profile.series) > ROWS_ON_A_SLIDE:
        profile, notes = profile.shortened(ROWS_ON_A_SLIDE), ["Hardest two, and easiest."]

    label = request.label(model)
    question = f"Where does {label} go wrong?"
    if versus:
        question, headline = question_and_headline(request, card, profile)
        if not request.is_slide and (gap := card.between(model, versus)):
            notes = [f"Overall: {wording.with_interval(gap.value, gap.low, gap.high, True)}."]
    else:
        can_compare = request["test"] == EVERY_TEST and len(taken) > 1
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
        return how_wrong(profile)
    values = headlines.span(map(profile.value, hardest))
    if len(hardest) == len(graded):
        return f"It is {values} wrong on {'these wordings' if graded[1:] else 'this wording'}"
    if len(hardest) == 1:
        return f"Its hardest wording{where} is {values} wrong"
    return f"{len(hardest)} wordings{where} tie for hardest, at {values} wrong"
