"""The one sentence that gives a verdict's deciding numbers, or says why there are none."""

from collections.abc import Sequence

from ...study.catalogue import KNOWN_MODELS
from ...text import listed
from ..wording import percent
from .checks import CheckResult, Outcome, decisive
from .claims import Claim

_REMARKS = {
    Outcome.MET: "as claimed",
    Outcome.NOT_MET: "against the claim",
    Outcome.TOO_CLOSE: "which is too close to call",
    Outcome.NO_ROOM: "which left no room for the change",
}
_MOST_TELLING_FIRST = (Outcome.MET, Outcome.NOT_MET, Outcome.TOO_CLOSE, Outcome.NO_ROOM)

ModelChecks = Sequence[CheckResult]
"""All of one model's checks for one claim."""


def deciding_numbers(claim: Claim, models: Sequence[ModelChecks]) -> str:
    """The rates of at most two models, which between them account for the verdict.

    If the models came out differently, those are the largest change of each of the two most
    telling outcomes. If they came out alike, they are the largest change and the smallest.
    """
    by_size = sorted(models, key=lambda checks: -abs(decisive(checks).estimate.value))
    first, *others = (
        alike
        for outcome in _MOST_TELLING_FIRST
        if (alike := [checks for checks in by_size if decisive(checks).outcome is outcome])
    )
    opening = f"{claim.opening} {_rates(first[0])}"
    if others:
        other = others[0][0]
        opening = f"{opening}{_compared_with(first[0])}, {_remark(first[0])}"
        return f"{opening}, but {_rates(other)}, {_remark(other)}."
    if len(first) > 1:
        opening = f"{opening} and {_rates(first[-1])}"
    return f"{opening}{_compared_with(first[0])}, {_remark(first[0])}."


def why_untested(claim: Claim) -> str:
    """For a claim that no model with the right to decide has the rows for."""
    if claim.about and not any(KNOWN_MODELS[model].hub for model in claim.about):
        return "The authors' further-trained models are not public, and ours cannot decide."
    if claim.about:
        public = [model for model in claim.about if KNOWN_MODELS[model].hub]
        return f"The results lack some of the sentences needed to test {listed(public)}."
    return "None of the paper's models has all the sentences that this needs."


def _remark(checks: ModelChecks) -> str:
    return _REMARKS[decisive(checks).outcome]


def _rates(checks: ModelChecks) -> str:
    """As in "from 46% to 7% to 5% for bert-large-cased"."""
    check = decisive(checks)
    rates = check.rates[:2]
    if (
        len(checks) == 2 and checks[0].terms[1:] == checks[1].terms[:1]
    ):  # one goes on from the other
        rates = (*checks[0].rates, checks[1].rates[1])
    course = " to ".join(map(percent, rates))
    return f"from {course} for {check.model}" if len(rates) > 1 else f"{course} for {check.model}"


def _compared_with(checks: ModelChecks) -> str:
    """The other model's rates, if the check compares one model's change with another's."""
    check = decisive(checks)
    if len(check.terms) < 4:
        return ""
    before, after = map(percent, check.rates[2:])
    return f", beside {before} to {after} for {check.terms[2].model}"
