"""The Scorer protocol. Importing this module loads neither torch nor transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol

from ..text import Cloze

Kind = Literal["masked", "causal", "xlnet"]
TOP_STORED = 5
TRUE_TIE = 1e-4
"""Two words whose probabilities are this close may come in either order."""
PROBABILITY_TOLERANCE = {"fp32": 5e-4, "bf16+fp32": 0.1}
"""How far a stored probability may lie from plain transformers in float32, by precision."""


class Precision(StrEnum):
    AUTO = "auto"
    FP32 = "fp32"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


class Filler(NamedTuple):
    token_id: int
    token: str
    """As decoded, with any leading space."""
    probability: float


class Prediction(NamedTuple):
    top: list[Filler]
    target_probability: float


class Standing(NamedTuple):
    """Where one token stands among all fillers of a gap."""

    probability: float
    rank: int
    """From 1."""
    exact: bool = True
    """If false, the true rank is this or lower down."""


@dataclass(frozen=True)
class Profile:
    """How a scorer runs."""

    kind: Kind
    device: str
    precision: str
    sentences_per_step: int
    """About five seconds of work on a slow laptop; the runner saves after each step."""


class Scorer(Protocol):
    profile: Profile

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        """The best `count` fillers of each gap, in exact order, in float32."""

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[int]]
    ) -> list[Prediction]:
        """Five fillers of each gap, the first exact, and the summed probability of `targets`."""

    def standing(self, cloze: Cloze, token_id: int) -> Standing:
        """The probability and rank of one token in the gap."""

    def tokens_of(self, word: str, cloze: Cloze) -> list[int]:
        """The tokens that `word` takes in this gap; none if the model cannot spell it."""
