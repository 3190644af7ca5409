"""A suite: templates, how they pool, and which are twins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import NegprobeError
from .templates import Template

BUILT_IN_SUITES = ("paper", "controls", "matched")


@dataclass(frozen=True)
class Pair:
    """Templates that differ in the negation alone. The two lists of conditions run in step."""

    id: str
    label: str
    twin_label: str
    """Of the affirmative side; `id` and `label` are the negated side's."""
    affirmative: tuple[str, ...]
    negated: tuple[str, ...]
    is_control: bool = False
    """Both sides expect the same, so no change is right."""


@dataclass(frozen=True)
class Outline:
    """What a suite says besides its templates. Changing it changes no sentence."""

    title: str = ""
    language: str = "en"
    credit: str = ""
    pools: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The families that count as one rate, by its label."""
    pairs: tuple[Pair, ...] = ()
    inside: str = ""
    """The id of the pair whose layer views a run stores."""

    @property
    def is_english(self) -> bool:
        return self.language.lower().partition("-")[0] == "en"


@dataclass(frozen=True)
class Suite:
    name: str
    templates: Sequence[Template]
    outline: Outline


def check_pool(label: str, families: Sequence[str], templates: Sequence[Template]) -> None:
    for family in families:
        _family(family, templates)
    if len({t.expects for t in templates if t.family in families}) != 1:
        raise NegprobeError(f"the pool '{label}' must hold templates that all expect the same.")


def make_pair(family: str, twin: str, templates: Sequence[Template]) -> Pair:
    """`family` names `twin`. It is the negated side, unless what they expect says otherwise."""
    negated, affirmative = _family(family, templates), _family(twin, templates)
    if family == twin:
        raise NegprobeError(f"'{family}' cannot be its own twin.")
    if len({t.expects for t in negated}) > 1 or len({t.expects for t in affirmative}) > 1:
        raise NegprobeError("each side of a pair must expect the same at every factor level.")
    if (negated[0].expects, affirmative[0].expects) == ("repeat", "avoid"):
        negated, affirmative = affirmative, negated
    if _levels(negated) != _levels(affirmative):
        raise NegprobeError(f"'{family}' and its twin '{twin}' differ in genders or factor levels.")
    first, other = negated[0], affirmative[0]
    endings = dict.fromkeys(t.condition.removeprefix(first.family) for t in negated)
    return Pair(
        id=first.family,
        label=first.family_label,
        twin_label=other.family_label,
        affirmative=tuple(other.family + ending for ending in endings),
        negated=tuple(first.family + ending for ending in endings),
        is_control=first.expects is not None and first.expects == other.expects,
    )


def _family(family: str, templates: Sequence[Template]) -> list[Template]:
    if members := [template for template in templates if template.family == family]:
        return members
    raise NegprobeError(f"no template has the id '{family}'.")


def _levels(family: Sequence[Template]) -> set[str]:
    return {template.id.removeprefix(template.family) for template in family}
