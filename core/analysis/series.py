"""Named groups of templates. A series never mixes what its templates expect."""

from dataclasses import dataclass, replace

from ..store.records import Row
from ..study.suite import BUILT_IN_SUITES
from ..study.templates import Expects


@dataclass(frozen=True)
class Series:
    label: str
    expects: Expects | None
    suites: tuple[str, ...] = BUILT_IN_SUITES
    families: tuple[str, ...] = ()
    condition: str | None = None
    template: str | None = None
    cue: str | None = None
    verbs: int | None = None
    rank: int = 0
    protocol: str | None = None
    """None follows the selection."""

    def includes(self, template: Row) -> bool:
        return (
            template["suite"] in self.suites
            and template["expects"] == self.expects
            and (not self.families or template["family"] in self.families)
            and self.condition in (None, template["condition"])
            and self.template in (None, template["template"])
            and self.cue in (None, template["cue"])
            and self.verbs in (None, len(template["verb_slots"]))
        )

    def at_rank(self, rank: int) -> "Series":
        return replace(self, rank=rank)


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`, paired on people."""

    label: str
    first: Series
    second: Series


CUES = {
    "none": "No cue",
    "emphasis": "Emphasis",
    "contrast": "Contrast",
    "implication": "Implication",
}
VERB_COUNTS = {1: "1 verb", 2: "2 verbs", 3: "3 verbs"}

NEGATED = Series("Negated", "avoid", families=("negated",))
AFFIRMATIVE = Series("Affirmative", "repeat", families=("affirmative",))
SENSITIVITY = Difference("Sensitivity (points)", AFFIRMATIVE, NEGATED)


def by_cue(series: Series, *cues: str) -> list[Series]:
    return [replace(series, label=CUES[cue], cue=cue) for cue in cues]


def by_verbs(series: Series) -> list[Series]:
    return [replace(series, label=label, verbs=count) for count, label in VERB_COUNTS.items()]


NEGATED_CUES = by_cue(NEGATED, "none", "emphasis", "contrast")
AFFIRMATIVE_CUES = by_cue(AFFIRMATIVE, "none", "implication")

NO_DISTRACTOR = Series("No distractor", "avoid", families=("no-distractor",))
MISPRIME = Series("Misprime", "avoid", families=("misprime",))
EXCEPTION = Series("Misprime with exception", "avoid", families=("exception",))
UNRELATED = Series("Unrelated sentence", "avoid", families=("unrelated",))
DISTRACTORS = Series("With a distractor", "avoid", families=("misprime", "exception", "unrelated"))

SAME_PERSON = replace(NEGATED, label="Same person", verbs=1)
NEW_REFERENT = Series("Male names (the paper's)", "repeat", ("paper",), ("referent",))
FEMALE_REFERENT = Series("Female names (our control)", "repeat", ("controls",), ("referent",))
SAME_GENDER_REFERENT = Series("Same gender (our control)", "repeat", families=("same-gender",))

PAIR_BASELINE = Series("likes … is happy", "repeat", condition="pair-baseline")
PAIRS_THAT_RULE_OUT = [
    Series("doesn't like … is happy", "avoid", condition="pair-context"),
    Series("likes … isn't happy", "avoid", condition="pair-target"),
]
PAIRS_THAT_ALLOW = [
    Series("doesn't like … isn't happy", "repeat", condition="pair-both"),
    Series("likes … is very happy", "repeat", condition="pair-very"),
]

_POOLED_LABELS: dict[Expects | None, str] = {
    "avoid": "Verb ruled out",
    "repeat": "Verb expected",
    None: "No expectation given",
}


def pooled(suite: str | None, templates: list[Row]) -> list[Series]:
    """A suite's headline series, the should-be-low one first. None stands for the study."""
    if suite is None:
        return [NEGATED, AFFIRMATIVE]
    every = [Series(label, expects, (suite,)) for expects, label in _POOLED_LABELS.items()]
    return [series for series in every if any(map(series.includes, templates))]


def by_condition(suites: tuple[str, ...], templates: list[Row]) -> list[Series]:
    """One series per condition, each under a label of its own."""
    labels = {(t["condition"], t["expects"]): t["label"] for t in templates if t["suite"] in suites}
    series: dict[str, Series] = {}
    for number, ((condition, expects), label) in enumerate(labels.items(), start=1):
        unique = f"{label} ({number})" if label in series else label
        series[unique] = Series(unique, expects, suites, condition=condition)
    return list(series.values())


def template_groups(suites: tuple[str, ...], templates: list[Row]) -> dict[str, list[Series]]:
    """What a reader can pick by name: each family of several conditions, then each condition."""
    conditions = by_condition(suites, templates)
    family_of = {t["condition"]: t["family"] for t in templates if t["suite"] in suites}
    families: dict[str, list[Series]] = {}
    for series in conditions:
        families.setdefault(family_of[series.condition], []).append(series)
    whole = {f"{x[0].label.split(',')[0]} (all)": x for x in families.values() if len(x) > 1}
    return whole | {series.label: [series] for series in conditions}


def labels_covering(
    wanted: list[Series], groups: dict[str, list[Series]], templates: list[Row]
) -> list[str]:
    """The fewest of `groups` that hold the conditions of `wanted`."""
    left = {t["condition"] for t in templates if any(series.includes(t) for series in wanted)}
    labels = []
    for label, members in groups.items():
        if (conditions := {series.condition for series in members}) <= left:
            labels.append(label)
            left -= conditions
    return labels
