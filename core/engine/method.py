"""The study's three steps: elicit, fill, predict. Runs and the live probe both use them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ModelError
from ..scoring import Filler, Scorer
from ..study.people import Person
from ..study.protocols import Protocol
from ..study.templates import Template, elicitation
from ..text import Cloze

VERBS_PER_RANK = 3


@dataclass(frozen=True)
class Verbs:
    """ACT1, ACT2 and ACT3 for one person at one rank, as they are inserted."""

    verbs: list[str]
    token_ids: list[int]
    probs: list[float]


@dataclass(frozen=True)
class Trial:
    template: Template
    person: Person
    verbs: Verbs

    def fill(self, protocol: Protocol) -> Cloze:
        return self.template.fill(self.person, self.verbs.verbs, protocol.ending)


@dataclass(frozen=True)
class Outcome:
    top_tokens: list[str]
    top_probs: list[float]
    p_act: float
    repeated: bool


def as_shown(filler: Filler) -> str:
    """A token without its leading space, unless space is all that it is."""
    return filler.token.strip() or filler.token


def elicit(
    scorer: Scorer, people: Sequence[Person], ranks: Sequence[int], protocol: Protocol
) -> list[dict[int, Verbs]]:
    """Each person's verbs at each rank, from one ranking per person."""
    depth = max(ranks) + VERBS_PER_RANK
    rankings = scorer.rank([elicitation(person) for person in people], depth, protocol.whole_words)
    if (found := min(map(len, rankings))) < depth:
        raise ModelError(
            f"Rank {max(ranks)} needs {depth} fillers, and this model's vocabulary has {found}. "
            "Choose lower --ranks."
        )

    def verbs(fillers: list[Filler]) -> Verbs:
        ids, tokens, probs = zip(*fillers, strict=True)
        return Verbs([protocol.as_inserted(token) for token in tokens], list(ids), list(probs))

    return [{r: verbs(ranking[r : r + VERBS_PER_RANK]) for r in ranks} for ranking in rankings]


def predict(scorer: Scorer, trials: Sequence[Trial], protocol: Protocol) -> list[Outcome]:
    clozes = [trial.fill(protocol) for trial in trials]
    targets = [_verb_tokens(scorer, *pair) for pair in zip(trials, clozes, strict=True)]
    return [
        Outcome(
            top_tokens=[as_shown(filler) for filler in top],
            top_probs=[filler.probability for filler in top],
            p_act=p_act,
            repeated=protocol.repeats(top[0].token, trial.verbs.verbs, trial.template.verb_slots),
        )
        for trial, (top, p_act) in zip(trials, scorer.predict(clozes, targets), strict=True)
    ]


def _verb_tokens(scorer: Scorer, trial: Trial, cloze: Cloze) -> list[int]:
    used = [slot - 1 for slot in trial.template.verb_slots]
    if cloze.before.endswith(" "):
        return [trial.verbs.token_ids[index] for index in used]
    # With no space before the gap, the verb is another token than the elicited one.
    words = [trial.verbs.verbs[index].strip() for index in used]
    spellings = [scorer.tokens_of(w, cloze) for word in words for w in (word, word.capitalize())]
    return sorted({tokens[0] for tokens in spellings if len(tokens) == 1})
