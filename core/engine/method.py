"""The study's three steps: elicit, fill, predict. Runs and the live probe both use them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ModelError
from ..scoring import Filler, Scorer, Word
from ..study.people import Person
from ..study.protocols import StudyProtocol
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
    p_act: float
    repeated: bool


def elicit(
    scorer: Scorer,
    source: Elicited,
    people: Sequence[Person],
    ranks: Sequence[int],
    protocol: StudyProtocol,
) -> list[dict[int, list[Filler]]]:
    """Each person's verbs at each rank, as they are inserted, from one ranking per person."""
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


def given_verb(scorer: Scorer, text: str, protocol: StudyProtocol) -> Word:
    """A verb that was not elicited, as it is inserted. It has no token if it takes several."""
    pieces = scorer.spell(text, _AFTER_A_SPACE)
    if len(pieces) != 1:
        return Word(text)
    space = " " if pieces[0].text.startswith(" ") else ""
    return Word(protocol.as_inserted(space + text), pieces[0].token_id)


def predict(scorer: Scorer, trials: Sequence[Trial], protocol: StudyProtocol) -> list[Outcome]:
    predictions = scorer.predict([t.fill(protocol) for t in trials], [t.used for t in trials])
    return [
        Outcome(
            top_tokens=[filler.shown for filler in top],
            top_probs=[filler.probability for filler in top],
            p_act=p_act,
            repeated=protocol.repeats(top[0].word.text, trial.texts, trial.template.verb_slots),
        )
        for trial, (top, p_act) in zip(trials, predictions, strict=True)
    ]
