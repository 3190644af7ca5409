"""Putting the claims to the stored rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from . import stats, wording
from .claims import CLAIMS, Check, Claim
from .results import Results
from .series import MARGIN, Series
from .stats import Estimate, Sample

_PROTOCOLS = ("published", "clean")
_SIGNS = (1, -1, -1, 1)


class Verdict(StrEnum):
    """Of a rule's several checks, the one that comes first here decides."""

    FAILS = "does not hold"
    NO_ROOM = "no room to test"
    INCONCLUSIVE = "inconclusive"
    HOLDS = "holds"
    NOT_TESTABLE = "not testable"


@dataclass(frozen=True)
class Judgement:
    claim: int
    model: str
    verdict: Verdict = Verdict.NOT_TESTABLE
    protocol: str = ""
    evidence: str = ""
    found: str = ""
    """In a word or two."""
    rates: str = ""
    explored: Estimate | None = None
    under_clean: Verdict | None = None
    """Set where it differs from the verdict under `published`."""
    behind: tuple[Series, ...] = ()


@dataclass(frozen=True)
class _Measured:
    check: Check
    estimate: Estimate

    @property
    def subtractions(self) -> list[tuple[float, float]]:
        sides = self.estimate.sides
        return list(zip(sides[::2], sides[1::2], strict=True))

    @property
    def verdict(self) -> Verdict:
        check, estimate = self.check, self.estimate
        if any(check.room.is_lacking(*rates) for rates in self.subtractions):
            return Verdict.NO_ROOM
        within = check.low < estimate.low and estimate.high < check.high
        beyond = estimate.high < check.low or check.high < estimate.low
        if not (within or beyond):
            return Verdict.INCONCLUSIVE
        return Verdict.HOLDS if within != check.outside else Verdict.FAILS

    @property
    def direction(self) -> int:
        """By the rule's own threshold: 10 points, or any difference beyond noise."""
        if 0 in (self.check.low, self.check.high):
            return (self.estimate.low > 0) - (self.estimate.high < 0)
        return (self.estimate.value > MARGIN) - (self.estimate.value < -MARGIN)

    @property
    def rates(self) -> str:
        if len(self.subtractions) == 2:
            return wording.both_rates(*(first - second for first, second in self.subtractions))
        return wording.both_rates(*self.subtractions[0]) if self.subtractions else ""

    def __str__(self) -> str:
        e = self.estimate
        shown = wording.with_interval(e.value, e.low, e.high, bool(e.sides))
        rates = " and ".join(" − ".join(map(wording.percent, two)) for two in self.subtractions)
        counts = wording.counts(e.sentences, e.professions, e.names)
        return f"{self.check.quantity}: {f'{rates} = ' if rates else ''}{shown}, from {counts}"


Measuring = Callable[[list[Check], str], list[_Measured]]
"""Checks and a protocol to their estimates: all of them, or none."""


def judge(results: Results) -> list[Judgement]:
    """One per claim and chosen model. The claims are about repetition, whatever the measure."""
    everyone = replace(results.narrowed(models=()), measure="repeated")
    checks = {
        (number, model): claim.checks(model, everyone.models)
        for number, claim in enumerate(CLAIMS, start=1)
        for model in results.models
    }
    needed = {
        replace(term, protocol=protocol, model=None): None
        for (number, _), each in checks.items()
        for check in each + _explored(CLAIMS[number - 1], each)
        for term in check.terms
        for protocol in _PROTOCOLS
    }
    samples = {
        replace(series, model=model): sample
        for (model, series), sample in everyone.samples(list(needed)).items()
        if not everyone.is_incomplete(model, series, sample)
    }

    def measure(each: list[Check], protocol: str) -> list[_Measured]:
        found = [m for check in each if (m := _measured(check, protocol, samples))]
        return found if len(found) == len(each) else []

    return [
        _judge(Judgement(number, model), each, measure, results.stored_models[model]["stand_in"])
        for (number, model), each in checks.items()
    ]


def _explored(claim: Claim, checks: list[Check]) -> list[Check]:
    if (rank := claim.explores_rank) is None:
        return []
    return [check._replace(terms=[t.at_rank(rank) for t in check.terms]) for check in checks]


def _measured(check: Check, protocol: str, samples: dict[Series, Sample]) -> _Measured | None:
    terms = [replace(term, protocol=protocol) for term in check.terms]
    if not all(term in samples for term in terms):
        return None
    signed = [(sign, samples[term]) for sign, term in zip(_SIGNS, terms, strict=False)]
    estimate = stats.rate(signed[0][1]) if len(terms) == 1 else stats.contrast(signed)
    return _Measured(check._replace(terms=terms), estimate) if estimate else None


def _course(measured: list[_Measured]) -> str:
    """The rates of two checks, where the second goes on from the first."""
    if len(measured) != 2 or measured[0].check.terms[1:] != measured[1].check.terms[:1]:
        return ""
    return "→".join(
        map(wording.figure, [*measured[0].estimate.sides, measured[1].estimate.sides[1]])
    )


def _deciding(measured: list[_Measured]) -> _Measured:
    return min(measured, key=lambda one: list(Verdict).index(one.verdict))


def _judge(blank: Judgement, checks: list[Check], measure: Measuring, stand_in: bool) -> Judgement:
    if not checks:
        return replace(
            blank, evidence="The claim is about other models, or compares with one not run."
        )
    by_protocol = {p: measured for p in _PROTOCOLS if (measured := measure(checks, p))}
    if not by_protocol:
        return replace(
            blank, evidence="The rows that it needs are not stored, or are filtered out."
        )
    (protocol, measured), *others = by_protocol.items()
    claim, deciding, used = CLAIMS[blank.claim - 1], _deciding(measured), list(measured)
    verdict, evidence = deciding.verdict, "; ".join(map(str, measured))
    explored = under_clean = None
    if stand_in:
        verdict, evidence = (
            Verdict.NOT_TESTABLE,
            f"{evidence}. A stand-in neither confirms nor refutes.",
        )
    elif others and (clean := _deciding(others[0][1])).verdict != verdict:
        under_clean, used = clean.verdict, used + others[0][1]
        evidence += f". Under clean the verdict is “{under_clean}”: {clean}"
    if verdict is Verdict.NO_ROOM and (deeper := measure(_explored(claim, checks), protocol)):
        explored, used = deeper[0].estimate, used + deeper
        evidence += f". Exploratory, at rank {claim.explores_rank}: {deeper[0]}"
    found = wording.percent(deciding.estimate.value)
    if deciding.subtractions:
        found = (deciding.check.found or claim.found)[deciding.direction + 1]
        found = (
            wording.points(deciding.estimate.value) if verdict is Verdict.INCONCLUSIVE else found
        )
    behind = tuple(term for one in used for term in one.check.terms)
    return Judgement(
        blank.claim,
        blank.model,
        verdict,
        protocol,
        evidence,
        found,
        _course(measured) or deciding.rates,
        explored,
        under_clean,
        behind,
    )
