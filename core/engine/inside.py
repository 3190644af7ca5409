"""Looking inside a model: at one sentence and its twin, or at a suite's pair over many people."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import NegprobeError
from ..scoring import Lens, Patching, Progress
from ..store.records import LayerViews
from ..study.english import suggest_twin
from ..study.people import Person
from ..study.templates import Template
from ..study.verbs import VerbList
from ..text import Cloze, tidy
from .probe import read_sentence
from .run.plan import Plan

if TYPE_CHECKING:
    from ..scoring.inside.layers import LayerReader

PEOPLE = 40
MOST_OF_A_RUN = 0.1
# Five spans at each layer, from half-way up on average, on a path slower than the tuned one.
_SENTENCES_PER_LAYER = 3.5


@dataclass(frozen=True)
class Inside:
    word: str
    own: Lens
    twins: Lens
    patching: Patching

    def row(self) -> LayerViews:
        return {
            "verb": self.word,
            "probability": self.own.probabilities,
            "twin_probability": self.twins.probabilities,
            "top": self.own.tops,
            "twin_top": self.twins.tops,
            "spans": self.patching.spans,
            "effects": self.patching.effects,
        }

    def layers(self) -> list[dict[str, object]]:
        values = zip(
            self.own.probabilities,
            self.twins.probabilities,
            self.own.tops,
            self.twins.tops,
            strict=True,
        )
        keys = ("layer", "probability", "twin_probability", "top", "twin_top")
        return [dict(zip(keys, (n, *row), strict=True)) for n, row in enumerate(values, start=1)]


@dataclass(frozen=True)
class Case:
    """One person's negated sentence and its twin."""

    person: Person
    template: Template
    sentence: Cloze
    twin: Cloze
    verb: str


def sentence_and_twin(sentence: str, twin: str | None) -> tuple[Cloze, Cloze, str]:
    """With any warning about a twin that had to be suggested."""
    cloze = read_sentence(sentence)
    suggested, warning = (
        (read_sentence(twin), "") if twin else suggest_twin(cloze, word_for_word=True)
    )
    if suggested is None:
        raise NegprobeError(f"{warning} Give the sentence to set beside it.")
    return cloze, suggested, warning


def look_inside(
    reader: "LayerReader", cloze: Cloze, twin: Cloze, word: str, progress: Progress | None
) -> Inside:
    """With no word, it tracks the twin's answer. With no `progress`, it leaves out the patching."""
    word = tidy(word) or reader.lens(twin).tops[-1]
    own, twins = reader.lens(cloze, word), reader.lens(twin, word)
    patching = reader.patching(cloze, twin, word, progress) if progress else Patching([], [], [])
    return Inside(word, own, twins, patching)


def cases(plan: Plan) -> Iterator[Case]:
    """People of different professions, of each gender in turn, for each pair that a suite names."""
    people = plan.cohort.round(0)
    professions = list(plan.cohort.sectors)
    chosen = random.Random(0).sample(professions, min(PEOPLE, len(professions)))
    for suite in plan.suites:
        pair = next((pair for pair in suite.outline.pairs if pair.id == suite.outline.inside), None)
        templates = {(t.condition, t.gender): t for t in suite.templates if t in plan.ranks}
        for turn, profession in enumerate(chosen if pair and not plan.verbs else []):
            assert pair
            person = [one for one in people if (one.occupation or one.profession) == profession][
                turn % 2
            ]
            negated, twin = (
                templates.get((side[0], person.gender)) for side in (pair.negated, pair.affirmative)
            )
            if negated and twin and isinstance(negated.verbs, VerbList):
                verbs = negated.verbs.verbs_for(professions.index(profession), 0)
                verb = verbs[negated.verb_slots[0] - 1]
                yield Case(
                    person, negated, negated.fill(person, verbs), twin.fill(person, verbs), verb
                )


def is_cheap(plan: Plan, count: int, layers: int) -> bool:
    """Reckoned from sizes, never from timing, so that the same command always does the same."""
    sentences = sum(map(plan.sentences_in, range(plan.rounds)))
    return count * layers * _SENTENCES_PER_LAYER < MOST_OF_A_RUN * sentences
