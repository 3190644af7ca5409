"""Every view of the stored study, as an address."""

DEFAULT_VIEWS = [
    "./",
    "model",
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
    "./?show=The+test",
    "model?test=A+negation",
    "model?show=Other+tests",
    "error-rates?split=By+cue",
    "error-rates?split=By+cue&show=implication",
    "error-rates?split=By+number+of+verbs",
    "rank-curves?of=Affirmative",
    "rank-curves?view=Curves",
    "distractors?ending=With+however&view=Change",
    "distractors?distractor=exception",
    "referent-change?cue=Contrast&view=Change",
    "referent-change?who=same",
    "minimal-pairs?endings=not-loves",
    "minimal-pairs?pair=elsewhere",
    "minimal-pairs?topic=Kinds+of+negation",
    "minimal-pairs?topic=Happy+to",
    "slices?of=Affirmative",
    "slices?of=Matched+sensitivity",
    "slices?by=Profession&job=a+nurse",
    "slices?by=Verbs",
    "replication?claim=4",
    "replication?claim=5",
    "replication?topic=Stray+whitespace",
]
STUDY_VIEWS = DEFAULT_VIEWS + OTHER_VIEWS
"""These need only the study's sentences."""
FURTHER_VIEWS = [
    "either-or",
    "model?show=Summary",
    "either-or?view=By+category",
    "either-or?view=By+negation",
    "no-context",
    "no-context?context=States+the+fact&of=Both",
    "no-context?set=everyday",
    "no-context?set=everyday-in-context&view=By+category",
    "inside",
    "inside?picture=Layer+by+layer",
]
"""These need item sets or layer views."""
