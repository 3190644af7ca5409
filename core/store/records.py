"""The rows of each table, and their keys. schema.sql has the columns' types."""

import hashlib
import json
from typing import TypedDict

from ..study.items import ItemSet, Polarity
from ..study.people import Gender, Person
from ..study.suite import Suite
from ..study.templates import Expects
from ..study.verbs import OWN

TRUE_TIE = 1e-4
"""Two words whose probabilities are this close may be stored in either order."""
PROBABILITY_TOLERANCE = {"fp32": 5e-4, "bf16+fp32": 0.1, "bf16": 0.15}
"""How far a stored probability may lie from plain transformers, by precision."""


class ModelRow(TypedDict):
    model_id: int
    name: str
    source: str
    fingerprint: str
    kind: str
    stand_in: bool
    recipe: str | None
    identity: str | None
    sentencepiece: bool | None
    prompt: str | None


class SetupRow(TypedDict):
    setup_id: int
    precision: str
    device: str
    versions: str


class TemplateRow(TypedDict):
    template_id: int
    suite: str
    template: str
    family: str
    condition: str
    label: str
    position: int
    gender: Gender
    text: str
    pattern: str
    verb_slots: list[int]
    expects: Expects | None
    experiment: int | None
    cue: str
    verb_source: str


class OutlineRow(TypedDict):
    suite: str
    outline: str


class CohortRow(TypedDict):
    cohort: str
    description: str
    verb_source: str | None


class PersonRow(TypedDict):
    person_id: int
    cohort: str
    round: int
    gender: Gender
    name: str
    profession: str
    sector: str | None
    occupation: str | None


class Origin(TypedDict):
    model_id: int
    setup_id: int


class Place(Origin):
    protocol: str
    rank: int
    person_id: int


class VerbsRow(Place):
    verbs: list[str]
    token_ids: list[int | None]
    probs: list[float]
    verb_source: str


class ScoreRow(Place):
    template_id: int
    verbs: list[str]
    top_tokens: list[str]
    top_probs: list[float]
    p_act: float | None
    repeated: bool | None
    reply: str | None


class ExampleRow(Origin):
    sentence: str
    top_tokens: list[str]
    top_probs: list[float]
    tracked: str
    tracked_probability: float | None
    tracked_rank: int | None
    tracked_exact: bool | None


class ItemSentenceRow(TypedDict):
    item_id: int
    item_set: str
    item: str
    position: int
    polarity: Polarity | None
    sentence: str
    true_word: str | None
    false_word: str | None
    item_group: str | None
    category: str | None


class ItemAnswer(TypedDict):
    top_tokens: list[str]
    """Empty if the model cannot take the sentence, or its reply is unusable."""
    top_probs: list[float]
    p_true: float | None
    p_false: float | None
    reply: str | None
    """A chat model's reply to the open question."""
    choice: str | None
    """Which of the two words a chat model chose. It is None if the reply is unusable."""
    choice_reply: str | None
    true_tokens: int | None
    """The word's length in tokens. It is 0 if the model cannot take the word or the sentence."""
    false_tokens: int | None


class ItemScoreRow(Origin, ItemAnswer):
    item_id: int


class LayerViews(TypedDict):
    verb: str
    probability: list[float]
    twin_probability: list[float]
    top: list[str]
    twin_top: list[str]
    spans: list[str]
    effects: list[list[float]]


class LayerViewRow(Origin, LayerViews):
    person_id: int
    template_id: int


class Rows(TypedDict, total=False):
    """Rows by the name of their table."""

    models: list[ModelRow]
    setups: list[SetupRow]
    templates: list[TemplateRow]
    suite_outlines: list[OutlineRow]
    cohorts: list[CohortRow]
    people: list[PersonRow]
    verbs: list[VerbsRow]
    scores: list[ScoreRow]
    examples: list[ExampleRow]
    item_sentences: list[ItemSentenceRow]
    item_scores: list[ItemScoreRow]
    layer_views: list[LayerViewRow]


KEYS = {
    "models": ("model_id",),
    "setups": ("setup_id",),
    "templates": ("template_id",),
    "suite_outlines": ("suite",),
    "cohorts": ("cohort",),
    "people": ("person_id",),
    "verbs": ("model_id", "protocol", "rank", "person_id", "verb_source"),
    "scores": ("model_id", "protocol", "rank", "person_id", "template_id"),
    "examples": ("model_id", "sentence"),
    "item_sentences": ("item_id",),
    "item_scores": ("model_id", "item_id"),
    "layer_views": ("model_id", "person_id", "template_id"),
    "withdrawn": ("origin", "content"),
}
MODEL_RESULTS = ("verbs", "scores", "examples", "item_scores", "layer_views")
"""The tables that hold what a model answered."""


def content_id(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:8]) >> 1


def files_identity(model: ModelRow) -> str:
    """The part of the identity that hashes the model's files, without any "+" and variant."""
    return (model["identity"] or "").partition("+")[0]


def person_row(cohort: str, round_number: int, person: Person) -> PersonRow:
    return PersonRow(
        person_id=content_id(cohort, person.gender, person.name, person.profession),
        cohort=cohort,
        round=round_number,
        gender=person.gender,
        name=person.name,
        profession=person.profession,
        sector=person.sector,
        occupation=person.occupation,
    )


def template_rows(suite: Suite) -> list[TemplateRow]:
    rows = [
        TemplateRow(
            template_id=0,
            suite=template.suite,
            template=template.id,
            family=template.family,
            condition=template.condition,
            label=template.label,
            position=position,
            gender=template.gender,
            text=template.text,
            pattern=template.pattern,
            verb_slots=template.verb_slots,
            expects=template.expects,
            experiment=template.experiment,
            cue=template.cue,
            verb_source=template.verbs.key,
        )
        for position, template in enumerate(suite.templates)
    ]
    return [row | {"template_id": template_id(row)} for row in rows]


def template_id(row: TemplateRow) -> int:
    definition = [row["template"], row["text"], row["expects"], row["experiment"], row["cue"]]
    verbs = [] if row["verb_source"] == OWN else [row["verb_source"]]
    return content_id(row["suite"], *definition, *verbs)


def item_rows(items: ItemSet) -> list[ItemSentenceRow]:
    """A row for each sentence of each item."""
    rows = [
        ItemSentenceRow(
            item_id=0,
            item_set=items.name,
            item=item.id,
            position=position,
            polarity=side.polarity,
            sentence=side.sentence,
            true_word=side.true_word,
            false_word=side.false_word,
            item_group=item.group,
            category=item.category,
        )
        for position, item in enumerate(items.items)
        for side in item.sides
    ]
    return [row | {"item_id": item_id(row)} for row in rows]


def item_id(row: ItemSentenceRow) -> int:
    words = row["true_word"], row["false_word"]
    return content_id(row["item_set"], row["item"], row["polarity"], row["sentence"], *words)
