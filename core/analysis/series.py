"""Named groups of sentences, and differences between them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from ..store.records import TemplateRow
from ..study.items import Polarity
from ..study.suite import BUILT_IN_SUITES, Outline, Pair
from ..study.templates import Expects
from ..text import shared_start

MARGIN = 0.10
"""The smallest change that counts as large. A rate this near 0 or 1 has no room for one."""


@dataclass(frozen=True)
class Series:
    """Sentences that count as one rate: templates that expect the same, or part of an item set."""

    label: str
    expects: Expects | None
    suites: tuple[str, ...] = BUILT_IN_SUITES
    families: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    template: str | None = None
    cue: str | None = None
    verbs: int | None = None
    rank: int = 0
    protocol: str | None = None
    """The protocol to read. If it is None, the selection's protocol is used."""
    model: str | None = None
    """The only model to read. If it is None, every chosen model is read."""
    gender: str | None = None
    item_set: str | None = None
    """If set, the rate is the accuracy on this set, and no filter on people applies."""
    category: str | None = None
    polarity: Polarity | None = None
    same_top: bool = False
    """Count the items whose two sentences have the same top word, in place of the accuracy."""

    def includes(self, template: TemplateRow) -> bool:
        return (
            template["expects"] == self.expects
            and template["suite"] in self.suites
            and (not self.families or template["family"] in self.families)
            and (not self.conditions or template["condition"] in self.conditions)
            and self.template in (None, template["template"])
            and self.gender in (None, template["gender"])
            and self.cue in (None, template["cue"])
            and self.verbs in (None, len(template["verb_slots"]))
        )

    def at_rank(self, rank: int) -> "Series":
        return replace(self, rank=rank)

    @property
    def sides(self) -> tuple["Series", ...]:
        return (self,)


class Room(Enum):
    """The change that a difference looks for, which decides where it needs room to move."""

    RISE_FROM_SECOND = auto()
    FALL_FROM_SECOND = auto()
    FALL_FROM_FIRST = auto()
    EITHER_WAY = auto()

    def is_lacking(self, first: float, second: float) -> bool:
        """Whether the change had no room. Rates that are far apart, either way, always had room."""
        if abs(first - second) > MARGIN:
            return False
        return {
            Room.RISE_FROM_SECOND: second > 1 - MARGIN,
            Room.FALL_FROM_SECOND: second < MARGIN,
            Room.FALL_FROM_FIRST: first < MARGIN,
            Room.EITHER_WAY: min(first, second) > 1 - MARGIN or max(first, second) < MARGIN,
        }[self]


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, paired on people, or on items or their groups."""

    label: str
    first: Series
    second: Series
    room: Room = Room.EITHER_WAY

    @property
    def sides(self) -> tuple[Series, ...]:
        return self.first, self.second


Quantity = Series | Difference

_POOLED_LABELS: dict[Expects | None, str] = {
    "avoid": "Verb ruled out",
    "repeat": "Verb expected",
    None: "No expectation given",
}


def of_items(
    label: str, item_set: str, category: str | None = None, polarity: Polarity | None = None
) -> Series:
    """The accuracy on an item set. A high one is good, as for templates that expect a repeat."""
    return Series(label, "repeat", (), item_set=item_set, category=category, polarity=polarity)


def of_gender(quantity: Quantity, gender: str) -> Quantity:
    if isinstance(quantity, Series):
        return replace(quantity, gender=gender)
    first, second = (replace(side, gender=gender) for side in quantity.sides)
    return replace(quantity, first=first, second=second)


def series_of(quantities: Iterable[Quantity]) -> list[Series]:
    return list(dict.fromkeys(side for quantity in quantities for side in quantity.sides))


def sensitivity(label: str, affirmative: Series, negated: Series) -> Difference:
    return Difference(label, affirmative, negated, Room.FALL_FROM_FIRST)


def pools(suite: str, outline: Outline, templates: Sequence[TemplateRow]) -> list[Series]:
    """A suite's headline rates: those that it declares, or else one for each expectation."""
    labelled = [
        Series(label, expects, (suite,), families)
        for label, families in outline.pools.items()
        for expects in _POOLED_LABELS
    ] or [Series(label, expects, (suite,)) for expects, label in _POOLED_LABELS.items()]
    return [series for series in labelled if any(map(series.includes, templates))]


def twins(suite: str, pair: Pair, templates: Sequence[TemplateRow]) -> Difference:
    def side(label: str, conditions: tuple[str, ...], usual: Expects) -> Series:
        own = (t for t in templates if t["suite"] == suite and t["condition"] in conditions)
        expects = next((template["expects"] for template in own), usual)
        return Series(label, expects, (suite,), conditions=conditions)

    affirmative = side("Affirmative twin", pair.affirmative, "repeat")
    return sensitivity(pair.label, affirmative, side("Negated twin", pair.negated, "avoid"))


def by_condition(suites: tuple[str, ...], templates: Sequence[TemplateRow]) -> list[Series]:
    """One series per condition, each under a label of its own."""
    labels = {(t["condition"], t["expects"]): t["label"] for t in templates if t["suite"] in suites}
    series: dict[str, Series] = {}
    for number, ((condition, expects), label) in enumerate(labels.items(), start=1):
        unique = f"{label} ({number})" if label in series else label
        series[unique] = Series(unique, expects, suites, conditions=(condition,))
    return list(series.values())


def template_groups(
    suites: tuple[str, ...], templates: Sequence[TemplateRow]
) -> dict[str, list[Series]]:
    """What a reader can pick by name: each family of several conditions, then each condition."""
    conditions = by_condition(suites, templates)
    family_of = {t["condition"]: t["family"] for t in templates if t["suite"] in suites}
    families: dict[str, list[Series]] = {}
    for series in conditions:
        families.setdefault(family_of[series.conditions[0]], []).append(series)
    several = {family: members for family, members in families.items() if len(members) > 1}
    openings = Counter(members[0].label.split(", ")[0] for members in several.values())
    groups: dict[str, list[Series]] = {}
    for family, members in several.items():
        shared = shared_start(*(series.label.split(", ") for series in members))
        name = shared[0] if shared and openings[shared[0]] == 1 else ", ".join(shared)
        groups[f"{name} (all)" if name and f"{name} (all)" not in groups else f"{family} (all)"] = (
            members
        )
    return groups | {series.label: [series] for series in conditions}
