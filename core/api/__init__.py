"""The Python API, for notebooks. docs/python.md shows it in use."""

from .. import __version__
from ..errors import NegprobeError
from .databases import list_stored, remove
from .figures import figure, report
from .models import inside, probe, run
from .tables import accuracy, items, professions, rates, sentences, summary, twins
from .training import finetune

list = list_stored
# `list` is left out, so that `import *` does not hide Python's own.
__all__ = [
    "NegprobeError",
    "__version__",
    "accuracy",
    "figure",
    "finetune",
    "inside",
    "items",
    "probe",
    "professions",
    "rates",
    "remove",
    "report",
    "run",
    "sentences",
    "summary",
    "twins",
]
