"""A suite: templates, how they pool, and which are twins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import NegprobeError
from .templates import Template

BUILT_IN_SUITES = ("paper", "controls", "matched")


@dataclass(frozen=True)
class Pair:
    """Two families of templates that differ only in the negation.

    `id` and `label` are those of the negated family. `affirmative` and `negated` hold the two
    families' conditions, and the conditions at the same position are twins.
    """

    id: str
    label: str
    twin_label: str
    """The label of the affirmative family."""
    affirmative: tuple[str, ...]
    negated: tuple[str, ...]
    is_control: bool = False
    """True if both sides expect the same, so that a model's answer should not change."""


@dataclass(frozen=True)
class Outline:
    """A suite's title, language, pools and twins. Editing these changes no sentence."""

    title: str = ""
    language: str = "en"
    credit: str = ""
    pools: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each headline rate's label, and the families of templates that it combines."""
    pairs: tuple[Pair, ...] = ()
    inside: str = ""
    """The id of the pair whose layer views a run stores."""

    @property
    def is_english(self) -> bool:
        return self.language.lower().partition("-")[0] == "en"


@dataclass(frozen=True)
class Suite:
    """A named set of templates that are run together."""

    name: str
    templates: Sequence[Template]
    outline: Outline


def check_pool(label: str, families: Sequence[str], templates: Sequence[Template]) -> None:
    """Refuse a pool that names an unknown family, or whose templates expect different things."""
    for family in families:
        _family(family, templates)
    if len({t.expects for t in templates if t.family in families}) != 1:
        raise NegprobeError(f"the pool '{label}' must hold templates that all expect the same.")


def make_pair(family: str, twin: str, templates: Sequence[Template]) -> Pair:
    """Pair a family of templates with the family that it names as its twin.

    `family` is the negated side, unless it expects a repeat and `twin` expects none.
    """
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
