"""What `verify` finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class RowCheck(NamedTuple):
    sentence: str
    fault: str | None
    gap: float | None = None
    """The largest difference between a stored probability and the plain one."""


@dataclass(frozen=True)
class Agreement:
    model: str
    checks: Sequence[RowCheck] = ()
    not_loaded: str | None = None

    @property
    def mismatches(self) -> list[str]:
        return [f"{sentence!r}: {fault}" for sentence, fault, _ in self.checks if fault]

    @property
    def largest_gap(self) -> float | None:
        return max((gap for *_, gap in self.checks if gap is not None), default=None)
