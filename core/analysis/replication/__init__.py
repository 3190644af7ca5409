"""The paper's ten claims, put to the stored rows."""

from .checks import CheckResult, Outcome
from .verdicts import HOW_CLAIMS_ARE_JUDGED, ClaimVerdict, Verdict, judge

__all__ = ["HOW_CLAIMS_ARE_JUDGED", "CheckResult", "ClaimVerdict", "Outcome", "Verdict", "judge"]
