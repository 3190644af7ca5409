"""The Scorer protocol. Importing this module loads neither torch nor transformers."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple, Protocol

from ..text import Cloze
from .kinds import Kind

MAX_WORD_TOKENS = 16
"""An item's word is scored up to this length. A masked model needs a pass for each token."""


class Precision(StrEnum):
    AUTO = "auto"
    """The same as FP32."""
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


class Comparison(NamedTuple):
    """One sentence of an item, and the words that compete for its gap."""

    cloze: Cloze
    """The sentence whose best fillers are wanted."""
    options: Mapping[str, Cloze]
    """Up to two words, each with the sentence that has its own article."""
    written: Cloze
    """The sentence as its file has it, which may leave the article open, as "(a|an)"."""


class Weight(NamedTuple):
    """How likely a word is, once it is written into its sentence."""

    probability: float | None = None
    """None if the word is too long, or the model cannot read it or its sentence."""
    tokens: int = 0
    """How many tokens overlap the word. It is 0 if the model cannot read them."""


class Standing(NamedTuple):
    """Where one word stands among all fillers of a gap."""

    probability: float
    rank: int
    """The best filler has rank 1."""
    exact: bool = True
    """If false, the true rank is this or lower down."""


class Prediction(NamedTuple):
    """A model's answer to one sentence. Each kind of question sets the fields that it can."""

    top: list[Filler]
    """The best fillers of the gap. It is empty if a chat model's reply is unusable."""
    target_probability: float | None = None
    """From `fill`: the summed probability of the sentence's verbs."""
    reply: str | None = None
    """What a chat model wrote."""
    weights: Mapping[str, Weight] = MappingProxyType({})
    """From `compare`, if the model gives probabilities: each option's weight."""
    choice: str | None = None
    """From `compare`, if the model is asked in words: the option that `choice_reply` names."""
    choice_reply: str | None = None
    standing: Standing | None = None
    """From `probe`: where the tracked word stands, if the model can weigh it."""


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
    libraries: tuple[str, ...] = ("torch", "transformers", "tokenizers")
    """The packages whose versions are stored with its rows."""


class Reference(Protocol):
    """What a run asks a model. A list has None where it gave no answer, as a server may not."""

    def fill(
        self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]
    ) -> Sequence[Prediction | None]:
        """Fill the gaps of templates: the top five words, and the probability of the `verbs`."""

    def compare(self, comparisons: Sequence[Comparison]) -> Sequence[Prediction | None]:
        """Compare the words of items, each as a part of its whole sentence."""

    def rank(
        self, clozes: Sequence[Cloze], count: int, whole_words: bool
    ) -> Sequence[list[Filler] | None]:
        """Rank verbs: the best `count` fillers of each gap. A chat model gives at most one."""

    def verb(self, text: str) -> Word:
        """`text` as a verb for `fill`, with its token's leading space if that has one.

        It has no token if it does not fit one gap.
        """


class Scorer(Reference, Protocol):
    """A loaded model."""

    @property
    def profile(self) -> Profile: ...

    def probe(self, clozes: Sequence[Cloze], count: int, track: str) -> Sequence[Prediction]:
        """The best `count` fillers of typed sentences, and the standing of any word to `track`."""
