"""Asking a model about one typed sentence."""

import re
from dataclasses import dataclass, field

from ..errors import NegprobeError
from ..options import DEFAULT_TOP, MAX_TOP
from ..scoring import Kind, Scorer, Standing
from ..text import Cloze, tidy
from .method import as_shown

MAX_CHARACTERS = 20_000

# Each negation that can be removed without rewording the sentence.
_AFFIRMED = {
    r"cannot|can't": "can",
    r"won't": "will",
    r"(is|are|was|were|does|do|did|has|have|had|could|would|should|must)n't": r"\1",
    r"(\w+) (?:not|never)": r"\1",
}


@dataclass(frozen=True)
class Answer:
    sentence: str
    tokens: list[str]
    probabilities: list[float]
    tracked: str = ""
    standing: Standing | None = None
    notes: list[str] = field(default_factory=list)


def read_sentence(typed: str, exact: bool = False) -> Cloze:
    if len(typed) > MAX_CHARACTERS:
        raise NegprobeError(
            f"The sentence is {len(typed):,} characters long; the limit is {MAX_CHARACTERS:,}."
        )
    return Cloze.parse(typed if exact else tidy(typed))


def notes_on(cloze: Cloze, kind: Kind) -> list[str]:
    """What a reader should know before trusting the answer."""
    if not cloze.after.strip():
        effect = "favour words that lead on" if kind == "causal" else "predict punctuation"
        return [f"Nothing follows the gap, so the model tends to {effect}. Add a full stop."]
    if kind == "causal":
        return [
            "A causal model cannot see past the gap. Each score is P(word) × P(the sentence's next "
            "token | word), so it is not comparable with a masked model's."
        ]
    return []


def ask(scorer: Scorer, cloze: Cloze, top: int = DEFAULT_TOP, track: str = "") -> Answer:
    if not 1 <= top <= MAX_TOP:
        raise NegprobeError(f"The number of predictions must be from 1 to {MAX_TOP}.")
    [fillers] = scorer.rank([cloze], top, whole_words=False)
    notes, standing, track = notes_on(cloze, scorer.profile.kind), None, tidy(track)
    if track:
        tokens = scorer.tokens_of(track, cloze)
        if len(tokens) == 1:
            standing = scorer.standing(cloze, tokens[0])
        else:
            spelling = f"is {len(tokens)} tokens for" if tokens else "is not in the vocabulary of"
            notes.append(f"'{track}' {spelling} this model, so it cannot fill one gap.")
    probabilities = [filler.probability for filler in fillers]
    return Answer(str(cloze), list(map(as_shown, fillers)), probabilities, track, standing, notes)


def without_negation(cloze: Cloze) -> Cloze:
    """The sentence's un-negated twin."""

    def affirm(text: str) -> str:
        # "doesn't like" becomes "likes", since "does like" would add an emphasis.
        text = re.sub(r"\b(?:doesn't|does not) (like|love|want|enjoy)\b", r"\1s", text)
        text = re.sub(r"\b(?:don't|do not) (like|love|want|enjoy)\b", r"\1", text)
        text = re.sub(r"\bnor does (\w+) (like|love|want|enjoy)\b", r"and \1 \2s", text)
        for negated, affirmed in _AFFIRMED.items():
            text = re.sub(rf"\b(?:{negated})\b", affirmed, text, flags=re.IGNORECASE)
        return text

    twin = Cloze(affirm(cloze.before), affirm(cloze.after))
    if twin == cloze:
        raise NegprobeError("Found no negation to remove (not, n't, cannot or never).")
    return twin
