"""The Scorer protocol. Importing this module loads neither torch nor transformers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from ..text import Cloze
from .kinds import Kind

MAX_WORD_TOKENS = 16
"""An item's word is scored up to this length. A masked model needs a pass for each token."""

Spelling = Sequence[int]
"""The ids of the tokens that a word or short phrase takes in one gap."""


class Precision(StrEnum):
    AUTO = "auto"
    FP32 = "fp32"
    BF16 = "bf16"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


class Word(NamedTuple):
    text: str
    """In a word that a scorer gave, this is the decoded token, with any leading space."""
    token_id: int | None = None
    """Which token it is. Two different tokens can decode to the same text."""


class Filler(NamedTuple):
    word: Word
    probability: float

    @property
    def shown(self) -> str:
        """The word without its leading space. A token that is only space is kept as it is."""
        return self.word.text.strip() or self.word.text


class Prediction(NamedTuple):
    top: list[Filler]
    """The best fillers of the gap. It is empty if a chat model's reply is unusable."""
    target_probability: float | None
    reply: str | None = None
    """What a chat model wrote."""


class Weighing(NamedTuple):
    top: list[Filler]
    probabilities: list[float]
    """The probability of each word that was given, in the same order."""


class Standing(NamedTuple):
    """Where one word stands among all fillers of a gap."""

    probability: float
    rank: int
    """The best filler has rank 1."""
    exact: bool = True
    """If false, the true rank is this or lower down."""


class Lens(NamedTuple):
    """After each layer: a word's probability at the gap, and the top word."""

    probabilities: list[float]
    tops: list[str]


class Patching(NamedTuple):
    spans: list[str]
    effects: list[list[float]]
    """In nats, by layer and then span."""
    notes: list[str]
    """Why a span is left out."""


Progress = Callable[[float], None]
"""A function that is called with the share of the work that is done."""


@dataclass(frozen=True)
class Profile:
    """How a scorer runs."""

    kind: Kind
    device: str
    precision: str
    sentences_per_step: int
    """About five seconds of work on a slow laptop; the runner saves after each step."""
    ranks_per_sentence: float = math.inf
    """How many more fillers it can rank in the time that scoring one sentence takes."""


class Scorer(Protocol):
    @property
    def profile(self) -> Profile: ...

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        """The best `count` fillers of each gap, in exact order, in float32."""

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        """Each gap's top five fillers, and the summed probability of its `targets`."""

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        """The probability and rank in the gap of a word that `spell` gave as one piece."""

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        """The pieces that `text` takes in this gap; none if the model cannot spell it."""


class WeighingScorer(Scorer, Protocol):
    """The scorer of any model that gives probabilities."""

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Spelling]]) -> list[Weighing]:
        """Each gap's top fillers, and the probability of each of its `words`, in float32.

        A word of several tokens is scored whole, a piece at a time from left to right.
        """
