"""The kinds of model, and what each can do. Other code tests these fields, not a kind's name."""

from dataclasses import dataclass

TOP_STORED = 5
ASKED_PREFIX = "chat:"


@dataclass(frozen=True)
class Kind:
    name: str
    """It is also the name of the module in this folder whose `build` makes the scorer."""
    badge: str = ""
    """Shown after a model's name if this kind is not measured like the paper's models.

    In the paper's test, models with different badges are ranked apart.
    """
    caveat: str = ""
    """What the badge means, as the rest of a sentence about the model."""
    probabilities: bool = True
    """Whether it ranks words by their probability. If not, it is given a prompt and replies."""
    layers: bool = True
    """Whether its states can be read and replaced, layer by layer."""
    reads_past_gap: bool = True
    """Whether it sees the words after the gap when it fills it."""
    exact_words: int = TOP_STORED
    """How many of a sentence's stored top words are certain to be in their true places."""


MASKED = Kind("masked")
XLNET = Kind("xlnet", layers=False)
CAUSAL = Kind(
    "causal",
    badge="causal",
    caveat="cannot see past the gap, so is scored by another rule",
    reads_past_gap=False,
    exact_words=1,
)
CHAT = Kind(
    "chat",
    badge="chat",
    caveat="is asked in words, with no probabilities or ranks",
    probabilities=False,
    layers=False,
    exact_words=1,
)
KINDS = {kind.name: kind for kind in (MASKED, XLNET, CAUSAL, CHAT)}


def kind_named(name: str) -> Kind:
    """The kind with this stored name, or a plain one for a kind that a later release added."""
    return KINDS.get(name) or Kind(name, badge=name, caveat="is measured in another way")
