"""From the checks on each model to one verdict for each claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from ...study.catalogue import KNOWN_MODELS
from ...study.protocols import StudyProtocol
from ..results import Results
from ..series import Series
from ..stats import Sample
from . import evidence
from .checks import Check, CheckResult, Outcome, decisive, measure
from .claims import CLAIMS, Claim

HOW_CLAIMS_ARE_JUDGED = (
    "Only the paper's own models decide a verdict. Other models, and those that we trained "
    "in place of the authors' own, are shown apart.",
    "A model meets a rule if each 95% interval that the rule names lies wholly on the claimed "
    "side, and fails it if one lies wholly on the other. Otherwise it is too close to call.",
    "A rate above 90% has no room to rise by 10 points, and one below 10% has none to fall. A "
    "check that looks for such a change then says nothing. One that looks for no change still "
    "counts.",
    "A claim holds if every deciding model meets its rule, and holds for some models if only "
    "some do. If none does, it does not hold when at least one fails.",
    "A model is judged on the clean sentences that every other page shows. If it also has those "
    "that the authors' script makes (the published protocol), “The numbers” has that outcome too.",
    "A change is measured on the people that both of its sides were run on, so its rates can "
    "differ a little from those on other pages.",
    "The claims are paraphrased from a summary of the paper. The rules and the margin of 10 "
    "points are ours, and we corrected the rules after we saw the results.",
)
"""The rules that all ten claims share, a paragraph each."""


class Verdict(StrEnum):
    HOLDS = "holds"
    HOLDS_FOR_SOME = "holds for some models"
    DOES_NOT_HOLD = "does not hold"
    TOO_CLOSE = "too close to call"
    CANNOT_BE_TESTED = "cannot be tested here"


@dataclass(frozen=True)
class ClaimVerdict:
    number: int
    plain: str
    """The claim in a newcomer's words."""
    text: str
    """The claim in the paper's terms."""
    rule: str
    verdict: Verdict
    holds_for: tuple[str, ...]
    """The deciding models that meet every check."""
    evidence: str
    """One sentence with the deciding numbers, or with the reason why there are none."""
    checks: tuple[CheckResult, ...]
    """Every check on every model that has the rows for it, the deciding models first."""


def judge(results: Results) -> list[ClaimVerdict]:
    """The ten verdicts on the chosen cohort. No other filter, and no choice of measure, counts."""
    return list(_judge(results.unfiltered()))


@lru_cache(maxsize=4)
def _judge(results: Results) -> tuple[ClaimVerdict, ...]:
    bases = {model: _base_of(results, model) for model in results.models}
    checks = [{model: claim.checks(model, bases) for model in bases} for claim in CLAIMS]
    terms = [term for own in checks for each in own.values() for c in each for term in c.terms]
    samples, verdicts = _whole_samples(results, terms), []
    for number, (claim, by_model) in enumerate(zip(CLAIMS, checks, strict=True), start=1):
        measured = [
            _measure_model(own, model, _decides(results, claim, model), samples)
            for model, own in by_model.items()
        ]
        verdicts.append(_claim_verdict(number, claim, [own for own in measured if own]))
    return tuple(verdicts)


def _base_of(results: Results, model: str) -> str | None:
    named = model.removeprefix("neg-")
    return named if named != model and named in results.stored_models else results.base_of(model)


def _decides(results: Results, claim: Claim, model: str) -> bool:
    is_the_papers = model in KNOWN_MODELS and KNOWN_MODELS[model].in_paper
    is_named = model in claim.about or not claim.about
    return is_the_papers and is_named and not results.stored_models[model]["stand_in"]


def _whole_samples(results: Results, terms: Sequence[Series]) -> dict[Series, Sample]:
    """Each term's sample under each protocol, if it has every template and every profession."""
    queried = {
        replace(term, protocol=protocol.value): replace(
            term, protocol=protocol.value, model=None, label=""
        )
        for term in dict.fromkeys(terms)
        for protocol in StudyProtocol
    }
    found = results.samples(list(queried.values()))
    return {
        term: sample
        for term, series in queried.items()
        if (sample := found.get((str(term.model), series)))
        and not results.is_incomplete(str(term.model), series, sample)
    }


def _measure_model(
    checks: Sequence[Check], model: str, decides: bool, samples: Mapping[Series, Sample]
) -> list[CheckResult]:
    """All of a model's checks under one protocol, or none if neither has the rows for all.

    A check that compares it with another model is left out if that model lacks the rows.
    """

    def has_rows(term: Series) -> bool:
        return any(replace(term, protocol=protocol.value) in samples for protocol in StudyProtocol)

    checks = [c for c in checks if all(t.model == model or has_rows(t) for t in c.terms)]

    def under(protocol: StudyProtocol) -> list[CheckResult]:
        found = [r for c in checks if (r := measure(c, model, decides, protocol.value, samples))]
        return found if len(found) == len(checks) else []

    published, clean = under(StudyProtocol.PUBLISHED), under(StudyProtocol.CLEAN)
    if not (published and clean):
        return clean or published
    pairs = zip(clean, published, strict=True)
    return [replace(one, as_published=other.outcome) for one, other in pairs]


def _claim_verdict(number: int, claim: Claim, models: list[list[CheckResult]]) -> ClaimVerdict:
    deciding = [checks for checks in models if checks[0].decides]
    beside = [checks for checks in models if not checks[0].decides]
    outcomes = {checks[0].model: decisive(checks).outcome for checks in deciding}
    return ClaimVerdict(
        number,
        claim.plain,
        claim.text,
        claim.rule,
        _verdict(set(outcomes.values())),
        tuple(model for model, outcome in outcomes.items() if outcome is Outcome.MET),
        evidence.deciding_numbers(claim, deciding) if deciding else evidence.why_untested(claim),
        tuple(check for checks in deciding + beside for check in checks),
    )


def _verdict(outcomes: set[Outcome]) -> Verdict:
    if Outcome.MET in outcomes:
        return Verdict.HOLDS if len(outcomes) == 1 else Verdict.HOLDS_FOR_SOME
    if Outcome.NOT_MET in outcomes:
        return Verdict.DOES_NOT_HOLD
    return Verdict.TOO_CLOSE if Outcome.TOO_CLOSE in outcomes else Verdict.CANNOT_BE_TESTED
