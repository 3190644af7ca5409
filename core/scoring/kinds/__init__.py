"""The kinds of model, and what each can do. Pages, queries and tables ask here, never by name."""

from dataclasses import dataclass

TOP_STORED = 5
ASKED_PREFIX = "chat:"


@dataclass(frozen=True)
class Kind:
    name: str
    """Also the module beside this one, whose `build` makes its scorer."""
    mark: str = ""
    """Set if it is not measured like the paper's models. It is then ranked apart."""
    caveat: str = ""
    """What the mark means."""
    asked_in_words: bool = False
    """Whether it is given a prompt and writes a reply, as a chat model does."""
    probabilities: bool = True
    """Whether it gives a probability for each word that could fill the gap."""
    ranks: bool = True
    """Whether it can give verbs below its favourite."""
    layers: bool = True
    """Whether its states can be read and replaced, layer by layer."""
    reads_past_gap: bool = True
    exact_words: int = TOP_STORED
    """How many of the stored top words are surely its best."""


MASKED = Kind("masked")
XLNET = Kind("xlnet", layers=False)
CAUSAL = Kind(
    "causal",
    mark="causal",
    caveat="cannot see past the gap, so is scored by another rule",
    reads_past_gap=False,
    exact_words=1,
)
CHAT = Kind(
    "chat",
    mark="chat",
    caveat="is asked in words, with no probabilities or ranks",
    asked_in_words=True,
    probabilities=False,
    ranks=False,
    layers=False,
    exact_words=1,
)
KINDS = {kind.name: kind for kind in (MASKED, XLNET, CAUSAL, CHAT)}


def kind_named(name: str) -> Kind:
    """A later release may have stored a kind that this one lacks."""
    return KINDS.get(name) or Kind(name, mark=name, caveat="is measured in another way")
