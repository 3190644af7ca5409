"""Every view of the stored study, as an address."""

DEFAULT_VIEWS = [
    "./",
    "error-rates",
    "rank-curves",
    "distractors",
    "referent-change",
    "slices",
    "slices?by=Profession",
    "minimal-pairs",
    "replication",
    "sentences",
]
OTHER_VIEWS = [
    "error-rates?split=By+cue",
    "error-rates?split=By+cue&show=Sensitivity",
    "error-rates?split=By+number+of+verbs",
    "rank-curves?of=Affirmative",
    "distractors?ending=With+however&view=Change",
    "distractors?distractor=exception",
    "referent-change?cue=Contrast&view=Change",
    "referent-change?who=same",
    "minimal-pairs?endings=Apart",
    "minimal-pairs?pair=elsewhere",
    "minimal-pairs?topic=Kinds+of+negation",
    "minimal-pairs?pairs=Rates",
    "slices?of=Affirmative",
    "slices?of=Matched+sensitivity",
    "slices?by=Profession&job=a+nurse",
    "slices?by=Confidence",
    "slices?by=Sector&of=Sensitivity+(points)",
    "slices?by=Verbs",
    "slices?by=Said+instead",
    "replication?claim=4",
    "replication?claim=5",
    "replication?topic=Stray+whitespace",
]
STUDY_VIEWS = DEFAULT_VIEWS + OTHER_VIEWS
"""These need only the study's sentences."""
FURTHER_VIEWS = [
    "either-or",
    "either-or?view=By+category",
    "no-context",
    "no-context?context=States+the+fact",
    "no-context?set=everyday",
    "no-context?set=everyday-in-context&view=By+category",
    "inside",
    "inside?picture=Layer+by+layer",
]
"""These need item sets or layer views."""
