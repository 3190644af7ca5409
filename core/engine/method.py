"""The study's three steps: elicit, fill, predict. Runs and the live probe both use them."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ModelError
from ..scoring import Filler, Prediction, Scorer, Word
from ..study.people import Person
from ..study.protocols import StudyProtocol
from ..study.reading.suite_files import common_verbs
from ..study.replies import grade_reply
from ..study.templates import Template
from ..study.verbs import VERBS_PER_RANK, Elicited
from ..text import Cloze

_AFTER_A_SPACE = Cloze("to ", ".")


@dataclass(frozen=True)
class Trial:
    template: Template
    person: Person
    verbs: Sequence[Word]
    """ACT1, ACT2 and ACT3, as they are inserted."""

    @property
    def texts(self) -> list[str]:
        return [verb.text for verb in self.verbs]

    @property
    def used(self) -> list[Word]:
        return [self.verbs[slot - 1] for slot in self.template.verb_slots]

    def fill(self, protocol: StudyProtocol) -> Cloze:
        return self.template.fill(self.person, self.texts, protocol.ending)


@dataclass(frozen=True)
class Outcome:
    top_tokens: list[str]
    top_probs: list[float]
    p_act: float | None
    repeated: bool | None
    """Whether the answer repeats a verb. It is None if a chat model's reply is unusable."""
    reply: str | None


def elicit(
    scorer: Scorer,
    source: Elicited,
    people: Sequence[Person],
    ranks: Sequence[int],
    protocol: StudyProtocol,
) -> list[dict[int, list[Filler]]]:
    """Each person's verbs at each rank, as they are inserted, from one ranking per person."""
    if not scorer.profile.kind.ranks:
        answers = scorer.rank(list(map(source.question, people)), 1, whole_words=True)
        return [{0: _with_other_verbs(own, who)} for own, who in zip(answers, people, strict=True)]
    depth = max(ranks) + VERBS_PER_RANK
    rankings = scorer.rank(list(map(source.question, people)), depth, protocol.whole_words)
    if (found := min(map(len, rankings))) < depth:
        raise ModelError(
            f"Rank {max(ranks)} needs {depth} fillers, and this model's vocabulary has {found}. "
            "Choose lower --ranks."
        )

    def inserted(fillers: list[Filler]) -> list[Filler]:
        return [Filler(Word(protocol.as_inserted(w.text), w.token_id), p) for w, p in fillers]

    return [{r: inserted(ranking[r : r + VERBS_PER_RANK]) for r in ranks} for ranking in rankings]


def _with_other_verbs(own: list[Filler], person: Person) -> list[Filler]:
    """A chat model's own verb, then others from the built-in list. Empty if it gave none."""
    if not own:
        return []
    [(word, probability)] = own
    others = [verb for verb in common_verbs() if verb != word.text]
    chosen = random.Random(person.profession).sample(others, VERBS_PER_RANK - 1)
    return own + [Filler(word._replace(text=verb), probability) for verb in chosen]


def given_verb(scorer: Scorer, text: str, protocol: StudyProtocol) -> Word:
    """A verb that was not elicited, as it is inserted. It has no token if it takes several."""
    pieces = scorer.spell(text, _AFTER_A_SPACE)
    if len(pieces) != 1:
        return Word(text)
    space = " " if pieces[0].text.startswith(" ") else ""
    return Word(protocol.as_inserted(space + text), pieces[0].token_id)


def words_and_probabilities(fillers: Sequence[Filler]) -> tuple[list[str], list[float]]:
    """The fillers' words and probabilities, as two lists. A chat model has no probabilities."""
    probabilities = [f.probability for f in fillers if not math.isnan(f.probability)]
    return [filler.shown for filler in fillers], probabilities


def predict(scorer: Scorer, trials: Sequence[Trial], protocol: StudyProtocol) -> list[Outcome]:
    predictions = scorer.predict([t.fill(protocol) for t in trials], [t.used for t in trials])
    return [
        Outcome(
            *words_and_probabilities(prediction.top),
            p_act=prediction.target_probability,
            repeated=_repeats(trial, prediction, protocol),
            reply=prediction.reply,
        )
        for trial, prediction in zip(trials, predictions, strict=True)
    ]


def _repeats(trial: Trial, prediction: Prediction, protocol: StudyProtocol) -> bool | None:
    if prediction.reply is not None:
        verbs = [word.text for word in trial.used]
        return grade_reply(prediction.reply, trial.fill(protocol), verbs).repeated
    return protocol.repeats(prediction.top[0].word.text, trial.texts, trial.template.verb_slots)
