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
"""A run stores layer views for at most this many people."""
MOST_OF_A_RUN = 0.1
"""Without `--inside`, layer views are stored only if they add less than this share to a run."""
# Patching one layer costs about as much as scoring this many sentences: there are five spans, each
# is run from half-way up on average, and the path is slower than the tuned one.
_SENTENCES_PER_LAYER = 3.5
SHIFT_NOTE = (
    "The sentence and its twin have different numbers of tokens before the gap, so the words "
    "shift position. That shift can swamp the negation's own effect in the early layers. For a "
    "clean picture, use a twin of the same length, such as “always” in place of “never”."
)


@dataclass(frozen=True)
class Inside:
    """What a model's layers show about one word, in a sentence and in its twin."""

    word: str
    """The word that is followed through the layers."""
    own: Lens
    """The word's probability after each layer, in the sentence."""
    twins: Lens
    """The word's probability after each layer, in the twin."""
    patching: Patching
    """The effect of giving the sentence the twin's states. Empty if it was not asked for."""
    words_shift: bool
    """True if the gap is at another position in the twin. The patching then mixes the effect of
    position with that of the negation, so it cannot say which route the negation takes."""

    @property
    def notes(self) -> list[str]:
        """The sentences to show with the patching, so that it is not misread."""
        if self.words_shift and self.patching.effects:
            return [SHIFT_NOTE, *self.patching.notes]
        return self.patching.notes

    def row(self) -> LayerViews:
        """The same values, under the names of the database's columns."""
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
        """A record per layer, with the word's probability and the top word in each sentence."""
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
    """The sentence, its twin and a warning, which may be empty.

    If no twin is given, one is suggested, and the warning says how it may be wrong.
    """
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
    """Follow `word` through the model's layers, in `cloze` and in its twin.

    If `word` is empty, the model's answer to the twin is followed. The patching is the slow part:
    it reports to `progress`, and is left out if that is None.
    """
    word = tidy(word) or reader.lens(twin).tops[-1]
    own, twins = reader.lens(cloze, word), reader.lens(twin, word)
    patching = reader.patching(cloze, twin, word, progress) if progress else Patching([], [], [])
    words_shift = reader.gap_position(cloze) != reader.gap_position(twin)
    return Inside(word, own, twins, patching, words_shift)


def cases(plan: Plan) -> Iterator[Case]:
    """The sentences whose layer views a run stores.

    Each suite may name one pair of templates to look inside. That pair is filled for up to
    `PEOPLE` people, who have different professions and are women and men in turn.
    """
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
    """Whether looking inside `count` sentences adds little to the run that `plan` describes.

    The cost is estimated from sizes and never timed, so the same command always does the same.
    """
    sentences = sum(map(plan.sentences_in, range(plan.rounds)))
    return count * layers * _SENTENCES_PER_LAYER < MOST_OF_A_RUN * sentences
