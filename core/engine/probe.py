"""Asking a model about one typed sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..errors import NegprobeError
from ..options import DEFAULT_TOP, MAX_TOP
from ..scoring import Prediction, Scorer, Standing
from ..scoring.kinds import Kind
from ..text import MASK, Cloze, tidy
from .method import words_and_probabilities

MAX_CHARACTERS = 20_000
UNUSABLE_NOTE = (
    "A run would leave this reply out. An answer is one word, or a phrase of up to six words with "
    "no negation or dislike of its own."
)
CAUSAL_NOTE = (
    "A causal model's score is the probability of the word and of all that follows it, so it is "
    "not comparable with a masked model's."
)
# Letters after the gap are a word that lost its space, unless they are one of these endings.
_ENDING = re.compile(r"(e?s|e?d|e?n|e?r|e?st|ing|ly|y|n't|ness|ment|ful|less|able)\b")
_TYPED_APOSTROPHE = re.compile(r"(?<=[^\W\d_])[`\u00b4](?=[^\W\d_])")
_SPACE_BEFORE_A_STOP = re.compile(r" (?=[.,](?: |$))")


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
    """The sentence that was meant: unless it is wanted `exact`, slips of typing are mended."""
    if len(typed) > MAX_CHARACTERS:
        raise NegprobeError(
            f"The sentence is {len(typed):,} characters long; the limit is {MAX_CHARACTERS:,}."
        )
    if exact:
        return Cloze.parse(typed)
    cloze = Cloze.parse(_SPACE_BEFORE_A_STOP.sub("", _TYPED_APOSTROPHE.sub("'", tidy(typed))))
    if _has_stray_bracket(cloze):
        raise NegprobeError(f"The gap has a stray bracket beside it. Mark it with {MASK} or ___.")
    # Stuck to a word, the gap would be a part of that word.
    before = re.sub(r"(?<=[a-zA-Z])$", " ", cloze.before)
    after = re.sub(r"^ (?=[!?;:])", "", cloze.after)
    is_stuck = re.match("[a-zA-Z]", after) and not _ENDING.match(after)
    return Cloze(before, f" {after}" if is_stuck else after)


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
    if not kind.probabilities:
        return []
    if not cloze.after.strip():
        effect = "predict punctuation" if kind.reads_past_gap else "favour words that lead on"
        return [f"Nothing follows the gap, so the model tends to {effect}. Add a full stop."]
    if not kind.reads_past_gap:
        return [CAUSAL_NOTE]
    return []


def ask(scorer: Scorer, cloze: Cloze, top: int = DEFAULT_TOP, track: str = "") -> Answer:
    """A model's best `top` words for the gap, and the standing of any word to `track`."""
    return ask_together(scorer, [cloze], top, track)[0]


def ask_together(
    scorer: Scorer, clozes: Sequence[Cloze], top: int = DEFAULT_TOP, track: str = ""
) -> list[Answer]:
    """As `ask`, for several sentences. Two short ones take little longer than one."""
    if not 1 <= top <= MAX_TOP:
        raise NegprobeError(f"The number of predictions must be from 1 to {MAX_TOP}.")
    kind, track = scorer.profile.kind, tidy(track)
    found = zip(clozes, scorer.probe(clozes, top, track), strict=True)
    return [_answer(cloze, prediction, kind, track) for cloze, prediction in found]


def _answer(cloze: Cloze, found: Prediction, kind: Kind, track: str) -> Answer:
    notes = notes_on(cloze, kind)
    if found.reply is not None and not found.top:
        notes.append(UNUSABLE_NOTE)
    if track and kind.probabilities and not found.standing:
        notes.append(f"This model cannot read '{track}' in this sentence, or it is too long.")
    tokens, probabilities = words_and_probabilities(found.top)
    return Answer(str(cloze), tokens, probabilities, track, found.standing, notes, found.reply)
