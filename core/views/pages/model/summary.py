"""One model on each test as a whole. Beside its base, that is what training changed."""

from ....analysis import scorecard, wording
from ....analysis.scorecard import Scorecard
from ....analysis.series import of_items
from ....study.items import EITHER_OR
from ...parts.profile import Profile
from ...request import Request
from ...view import View
from .comparing import how_wrong, question_and_headline, verdict

_EITHER_OR = of_items("Either–or", EITHER_OR)
_EXPLANATION = (
    "Either–or is another test, in which a model picks one of two verbs, so guessing is 50% wrong. "
    "No filter on people applies to it. A gain that shows on one test alone may be a trick that "
    "suits its wording."
)


def view(request: Request, model: str, versus: str) -> View:
    pair = list(filter(None, [model, versus]))
    tests = scorecard.tests_of(request.results, request.suite)
    card = Scorecard(request.only(*pair).results, tests)
    name = f"your suite {request.suite}" if request.suite else "the paper's tests"
    heading = name[0].upper() + name[1:]
    if all(one in card.overall for one in pair):
        values = " against ".join(wording.percent(card.overall[one]["value"]) for one in pair)
        heading = f"{heading}: {values} wrong"
    groups = {heading: [test.named for test in tests], "Another test": [_EITHER_OR]}
    profile = Profile(request, model, groups, versus, writes_sentences=False)

    label = request.label(model)
    question, headline = f"How does {label} do on each test?", how_wrong(profile)
    if versus:
        question, headline = question_and_headline(request, None, profile)
    if versus and (overall := card.between(model, versus)):
        headline = f"{verdict(overall)} overall on {name}"
        if either_or := profile.gaps.get(_EITHER_OR):
            headline += f"; {verdict(either_or).lower()} on either–or"
    drawn = f"Values are the share of each test's sentences that {label} gets wrong."
    return profile.view("summary", question, headline, [drawn, _EXPLANATION])
