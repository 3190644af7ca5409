"""The Python API, for notebooks. docs/python.md shows it in use."""

from .. import __version__
from ..errors import NegprobeError
from .figures import figure, report
from .models import inside, probe, run
from .tables import accuracy, items, professions, rates, sentences, summary, twins

__all__ = [
    "NegprobeError",
    "__version__",
    "accuracy",
    "figure",
    "inside",
    "items",
    "probe",
    "professions",
    "rates",
    "report",
    "run",
    "sentences",
    "summary",
    "twins",
]
