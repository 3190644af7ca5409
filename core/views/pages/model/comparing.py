"""What the views of one model share: how rows are grouped, and how two models compare."""

from collections.abc import Sequence

from ....analysis import findings, wording
from ....analysis.scorecard import Scorecard
from ....analysis.series import Series
from ....analysis.stats import Estimate
from ....errors import NegprobeError
from ....text import counted
from ...parts.headlines import TOO_CLOSE, span
from ...parts.profile import Profile
from ...request import Request

EVERY_TEST = "all"
ROWS_ON_A_SLIDE = 3


def by_expectation(series: Sequence[Series], heading: str) -> dict[str, list[Series]]:
    return {
        heading: [one for one in series if one.expects],
        f"{heading}, with no right answer: % that repeat": [s for s in series if not s.expects],
    }


def how_wrong(profile: Profile) -> str:
    """The span of the rows that have a right answer or, if none has, of the repeats."""
    if graded := [one for one in profile.series if one.expects]:
        return f"It is {span(map(profile.value, graded))} wrong"
    return f"It repeats the verb {span(map(profile.value, profile.series))} of the time"


def verdict(gap: Estimate) -> str:
    """Whether a model errs less than another, from its error minus the other's."""
    return "Yes" if gap.high < 0 else "No, it errs more" if gap.low > 0 else TOO_CLOSE


def question_and_headline(
    request: Request, card: Scorecard | None, profile: Profile
) -> tuple[str, str]:
    """The question and the headline: on the whole scorecard if both models have it."""
    pair = profile.model, profile.versus
    model, versus = map(request.label, pair)
    question = f"Does {model} err less than {versus}?"
    is_whole = request["test"] == EVERY_TEST and not request.is_slide
    if card and is_whole and (gap := card.between(*pair)):
        first, second = (wording.percent(card.overall[m]["value"]) for m in pair)
        return question, f"{verdict(gap)}: {first} wrong overall, against {second}"
    if not profile.gaps:
        raise NegprobeError(f"{model} and {versus} have none of these sentences in common.")
    graded = {one: gap for one, gap in profile.gaps.items() if one.expects}
    gaps = graded or profile.gaps
    clear = [gaps[one] for one in findings.clear(gaps)]
    less, more = sum(gap.value < 0 for gap in clear), sum(gap.value > 0 for gap in clear)
    rows = counted(len(gaps), "row")
    if not clear:
        return question, f"{TOO_CLOSE} on {'all ' if len(gaps) > 1 else ''}{rows}"
    if not graded:
        return f"Does {model} differ from {versus}?", f"They differ on {len(clear)} of {rows}"
    if less and more:
        return question, f"It errs less on {less} of {rows}, and more on {more}"
    return question, f"It errs {'less' if less else 'more'} on {less or more} of {rows}"
