"""Asking a model about one typed sentence."""

import re
from dataclasses import dataclass, field

from ..errors import NegprobeError
from ..options import DEFAULT_TOP, MAX_TOP
from ..scoring import Scorer, Standing
from ..scoring.kinds import Kind
from ..text import MASK, Cloze, tidy

MAX_CHARACTERS = 20_000
UNUSABLE_NOTE = (
    "A run would leave this reply out. An answer is one word, or a phrase of up to six words with "
    "no negation or dislike of its own."
)


@dataclass(frozen=True)
class Answer:
    sentence: str
    tokens: list[str]
    probabilities: list[float]
    tracked: str = ""
    standing: Standing | None = None
    notes: list[str] = field(default_factory=list)
    reply: str | None = None
    """What a chat model wrote. `tokens` then holds its answer, if that is usable."""


def read_sentence(typed: str, exact: bool = False) -> Cloze:
    if len(typed) > MAX_CHARACTERS:
        raise NegprobeError(
            f"The sentence is {len(typed):,} characters long; the limit is {MAX_CHARACTERS:,}."
        )
    cloze = Cloze.parse(typed if exact else tidy(typed))
    if exact:
        return cloze
    if _has_stray_bracket(cloze):
        raise NegprobeError(f"The gap has a stray bracket beside it. Mark it with {MASK} or ___.")
    # Stuck to a word, the gap would take the rest of that word.
    return Cloze(re.sub(r"(?<=[a-zA-Z])$", " ", cloze.before), cloze.after)


def _has_stray_bracket(cloze: Cloze) -> bool:
    """Whether a bracket touches the gap without being part of a longer aside."""
    before, after = cloze.before.rstrip(), cloze.after.lstrip()
    return any(
        (before.endswith(left) and (after.startswith(right) or right not in after))
        or (after.startswith(right) and left not in before)
        for left, right in ("[]", "()", "{}", "<>")
    )


def notes_on(cloze: Cloze, kind: Kind) -> list[str]:
    """What a reader should know before trusting the answer."""
    if kind.asked_in_words:
        return []
    if not cloze.after.strip():
        effect = "predict punctuation" if kind.reads_past_gap else "favour words that lead on"
        return [f"Nothing follows the gap, so the model tends to {effect}. Add a full stop."]
    if not kind.reads_past_gap:
        return [
            "A causal model cannot see past the gap. Each score is P(word) × P(the sentence's next "
            "token | word), so it is not comparable with a masked model's."
        ]
    return []


def ask(scorer: Scorer, cloze: Cloze, top: int = DEFAULT_TOP, track: str = "") -> Answer:
    if not 1 <= top <= MAX_TOP:
        raise NegprobeError(f"The number of predictions must be from 1 to {MAX_TOP}.")
    if scorer.profile.kind.asked_in_words:
        [(fillers, _, reply)] = scorer.predict([cloze], [[]])
        unusable = [] if fillers else [UNUSABLE_NOTE]
        return Answer(
            str(cloze), [f.shown for f in fillers], [], tidy(track), None, unusable, reply
        )
    [fillers] = scorer.rank([cloze], top, whole_words=False)
    notes, standing, track = notes_on(cloze, scorer.profile.kind), None, tidy(track)
    if track:
        tokens = scorer.spell(track, cloze)
        if len(tokens) == 1:
            standing = scorer.standing(cloze, tokens[0])
        else:
            spelling = f"is {len(tokens)} tokens for" if tokens else "is not in the vocabulary of"
            notes.append(f"'{track}' {spelling} this model, so it cannot fill one gap.")
    probabilities = [filler.probability for filler in fillers]
    return Answer(str(cloze), [f.shown for f in fillers], probabilities, track, standing, notes)
