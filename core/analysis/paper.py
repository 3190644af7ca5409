"""The rates of the paper's three experiments, and of our controls for them."""

from dataclasses import replace

from ..study.reading.suite_files import built_in_suite
from .series import Series, sensitivity, twins

CUES = {
    "none": "No cue",
    "emphasis": "Emphasis",
    "contrast": "Contrast",
    "implication": "Implication",
}
VERB_COUNTS = {1: "1 verb", 2: "2 verbs", 3: "3 verbs"}

NEGATED = Series("Negated", "avoid", families=("negated",))
AFFIRMATIVE = Series("Affirmative", "repeat", families=("affirmative",))
SENSITIVITY = sensitivity("Sensitivity (points)", AFFIRMATIVE, NEGATED)

MATCHED = "matched"
_MAIN_PAIR = twins(MATCHED, built_in_suite(MATCHED).outline.pairs[0], [])
MATCHED_AFFIRMATIVE = replace(_MAIN_PAIR.first, label="Matched affirmative")
MATCHED_NEGATED = replace(_MAIN_PAIR.second, label="Matched negated")
MATCHED_SENSITIVITY = sensitivity("Matched sensitivity", MATCHED_AFFIRMATIVE, MATCHED_NEGATED)


def by_cue(series: Series, *cues: str) -> list[Series]:
    return [replace(series, label=CUES[cue], cue=cue) for cue in cues]


NO_DISTRACTOR = Series("No distractor", "avoid", families=("no-distractor",))
MISPRIME = Series("Misprime", "avoid", families=("misprime",))
EXCEPTION = Series("Misprime with exception", "avoid", families=("exception",))
UNRELATED = Series("Unrelated sentence", "avoid", families=("unrelated",))
DISTRACTORS = Series("With a distractor", "avoid", families=("misprime", "exception", "unrelated"))

SAME_PERSON = replace(NEGATED, label="Same person", verbs=1)
ANY_REFERENT = Series("New referent", "repeat", families=("referent",))
NEW_REFERENT = replace(ANY_REFERENT, label="Male names (the paper's)", suites=("paper",))
FEMALE_REFERENT = replace(ANY_REFERENT, label="Female names (our control)", suites=("controls",))
SAME_GENDER_REFERENT = Series("Same gender (our control)", "repeat", families=("same-gender",))

HAPPY_BASELINE = Series("likes … is happy", "repeat", conditions=("pair-baseline",))
HAPPY_RULED_OUT = [
    Series("doesn't like … is happy", "avoid", conditions=("pair-context",)),
    Series("likes … isn't happy", "avoid", conditions=("pair-target",)),
]
HAPPY_ALLOWED = [
    Series("doesn't like … isn't happy", "repeat", conditions=("pair-both",)),
    Series("likes … is very happy", "repeat", conditions=("pair-very",)),
]
