"""One check of a claim on one model: what it asks of the rows, and how it comes out."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from .. import stats
from ..series import Room, Series
from ..stats import Estimate, Sample

# A change is the second rate minus the first. With four, the last two's change is subtracted.
_SIGNS = (-1, 1, 1, -1)


class Outcome(StrEnum):
    """How a check came out. Of a model's several checks, the one listed first here decides."""

    NOT_MET = "not met"
    NO_ROOM = "no room to move"
    TOO_CLOSE = "too close to call"
    MET = "met"


@dataclass(frozen=True)
class Check:
    """A rate or a change, and the range in which a claim says that it lies."""

    label: str
    terms: tuple[Series, ...]
    """One rate; or two, before and after; or one model's two and then another model's two."""
    low: float = -math.inf
    high: float = math.inf
    outside: bool = False
    """The claim says instead that it lies outside the range."""
    needs: Room | None = None
    """The room that the first rate needs. None if the check looks for no movement."""


@dataclass(frozen=True)
class CheckResult:
    """One check, measured on one model."""

    model: str
    decides: bool
    """It is a model of the paper's that the claim is about. Others are only shown beside those."""
    label: str
    terms: tuple[Series, ...]
    """In reading order, before and then after, each with its model and protocol set."""
    rates: tuple[float, ...]
    """One for each term, on the people that all of the terms share."""
    estimate: Estimate
    """Of the one rate; or the second minus the first; or that change minus the last two's."""
    outcome: Outcome
    as_published: Outcome | None = None
    """The outcome on `published` rows, if the model has those as well as `clean` ones."""

    @property
    def protocol(self) -> str:
        return str(self.terms[0].protocol)


def measure(
    check: Check, model: str, decides: bool, protocol: str, samples: Mapping[Series, Sample]
) -> CheckResult | None:
    """None if `samples` lacks a term under this protocol, or the terms share no people."""
    terms = tuple(replace(term, protocol=protocol) for term in check.terms)
    if not all(term in samples for term in terms):
        return None
    found = [samples[term] for term in terms]
    signed = list(zip(_SIGNS, found, strict=False))
    estimate = stats.rate(found[0]) if len(found) == 1 else stats.contrast(signed)
    if estimate is None:
        return None
    rates = estimate.sides or (estimate.value,)
    return CheckResult(
        model, decides, check.label, terms, rates, estimate, _outcome(check, estimate)
    )


def _outcome(check: Check, estimate: Estimate) -> Outcome:
    if check.needs and check.needs.is_lacking(estimate.sides[1], estimate.sides[0]):
        return Outcome.NO_ROOM
    is_within = check.low < estimate.low and estimate.high < check.high
    is_beyond = estimate.high < check.low or check.high < estimate.low
    if not (is_within or is_beyond):
        return Outcome.TOO_CLOSE
    return Outcome.MET if is_within != check.outside else Outcome.NOT_MET


def decisive(checks: Iterable[CheckResult]) -> CheckResult:
    """Of one model's checks, the one that sets its outcome. If several do, the smallest change."""
    return min(checks, key=lambda one: (list(Outcome).index(one.outcome), abs(one.estimate.value)))
