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
) -> list[dict[int, list[Filler]] | None]:
    """Each person's verbs at each rank, as they are inserted, from one ranking per person.

    A person gets None if the model did not answer this time, and no verbs if it has none to give.
    """
    questions = list(map(source.question, people))
    if not scorer.profile.kind.probabilities:
        answers = zip(scorer.rank(questions, 1, whole_words=True), people, strict=True)
        return [None if own is None else {0: _with_other_verbs(own, who)} for own, who in answers]
    depth = max(ranks) + VERBS_PER_RANK
    rankings = scorer.rank(questions, depth, protocol.whole_words)
    found = min((len(ranking) for ranking in rankings if ranking is not None), default=depth)
    if found < depth and max(ranks):
        raise ModelError(
            f"Rank {max(ranks)} needs {depth} fillers, and this model's vocabulary has {found}. "
            "Choose lower --ranks."
        )

    def inserted(ranking: list[Filler], rank: int) -> list[Filler]:
        verbs = ranking[rank : rank + VERBS_PER_RANK] if len(ranking) >= depth else []
        return [Filler(Word(protocol.as_inserted(w.text), w.token_id), p) for w, p in verbs]

    return [None if own is None else {r: inserted(own, r) for r in ranks} for own in rankings]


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
    verb = scorer.verb(text)
    return verb._replace(text=protocol.as_inserted(verb.text))


def words_and_probabilities(fillers: Sequence[Filler]) -> tuple[list[str], list[float]]:
    """The fillers' words and probabilities, as two lists. A chat model has no probabilities."""
    probabilities = [f.probability for f in fillers if not math.isnan(f.probability)]
    return [filler.shown for filler in fillers], probabilities


def predict(
    scorer: Scorer, trials: Sequence[Trial], protocol: StudyProtocol
) -> list[Outcome | None]:
    """Each trial's outcome, or None if the model did not answer this time."""
    predictions = scorer.fill([t.fill(protocol) for t in trials], [t.used for t in trials])
    return [
        Outcome(
            *words_and_probabilities(prediction.top),
            p_act=prediction.target_probability,
            repeated=_repeats(trial, prediction, protocol),
            reply=prediction.reply,
        )
        if prediction
        else None
        for trial, prediction in zip(trials, predictions, strict=True)
    ]


def _repeats(trial: Trial, prediction: Prediction, protocol: StudyProtocol) -> bool | None:
    if prediction.reply is not None:
        verbs = [word.text for word in trial.used]
        return grade_reply(prediction.reply, trial.fill(protocol), verbs).repeated
    return protocol.repeats(prediction.top[0].word.text, trial.texts, trial.template.verb_slots)
