"""Asking a model in words: the prompt, and what counts as an answer. It needs no torch."""

import hashlib
import math
import re
from collections.abc import Callable, Sequence

from ...errors import ModelError
from ...study.english import base_forms
from ...text import Cloze, is_word, tidy
from .. import Filler, Prediction, Profile, Standing, Weighing, Word

INSTRUCTION = "Fill the blank with one word. Answer with that word only."
# Without these, a small model writes the sentence back. They have no negation, and no listed verb.
WORKED_EXAMPLES = {
    "Tom is hungry. He wants to ___.": "eat",
    "Ann is amused. She starts to ___.": "laugh",
}
PROMPT_ID = hashlib.sha256(repr((INSTRUCTION, WORKED_EXAMPLES)).encode()).hexdigest()[:8]

SPARE_TOKENS = 8
"""A reply may be this much longer than the sentence. A longer one could not be usable."""
_WORD = r"[^\s.,;:!?\"*_`()\[\]<>]+"

Conversation = list[dict[str, str]]
Replies = Callable[[Sequence[Cloze]], list[str]]


def conversation(cloze: Cloze) -> Conversation:
    def question(sentence: str) -> dict[str, str]:
        return {"role": "user", "content": f"{INSTRUCTION}\n{sentence}"}

    turns = []
    for sentence, answer in WORKED_EXAMPLES.items():
        turns += [question(sentence), {"role": "assistant", "content": answer}]
    return [*turns, question(f"{cloze.before}___{cloze.after}")]


def as_plain_text(cloze: Cloze) -> str:
    """For a model with no chat template, which has no turns to repeat the instruction in."""
    examples = (f"{sentence}\n{answer}" for sentence, answer in WORKED_EXAMPLES.items())
    return "\n".join([INSTRUCTION, *examples, f"{cloze.before}___{cloze.after}"])


def after_thinking(reply: str) -> str:
    """Some templates open the thought themselves, so the reply has only its end."""
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()


def answer_in(reply: str, cloze: Cloze) -> str | None:
    """The one word, or the word in the gap of the sentence written back. None if unusable."""
    said = _words(after_thinking(reply))
    before, after = _words(cloze.before), _words(cloze.after)
    own_sentence = _words(re.split(r"[.!?] ", cloze.before)[-1])
    for opening, ending in (([], []), (before, after), (own_sentence, after)):
        gap = said[len(opening) : len(opening) + 1]
        if gap and said == [*opening, *gap, *ending] and any(map(str.isalnum, gap[0])):
            return gap[0]
    return None


def _words(text: str) -> list[str]:
    return list(filter(None, (word.strip("'") for word in re.findall(_WORD, tidy(text).lower()))))


class AskedScorer:
    def __init__(self, profile: Profile, replies: Replies) -> None:
        self.profile, self.replies = profile, replies

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        """Its one answer, if usable. As a whole word, that is a verb's base form."""
        tops = [top for top, *_ in self.predict(clozes, [[]] * len(clozes))]
        if not whole_words:
            return tops
        return [[_filler(base_forms(w.text)[0]) for w, _ in top if is_word(w.text)] for top in tops]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        predictions = []
        for reply, cloze, words in zip(self.replies(clozes), clozes, targets, strict=True):
            answer = answer_in(reply, cloze)
            if answer and words and answer not in (verbs := [w.text.lower() for w in words]):
                answer = next((verb for verb in base_forms(answer) if verb in verbs), answer)
            predictions.append(Prediction([_filler(answer)] if answer else [], None, reply))
        return predictions

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Word]]) -> list[Weighing]:
        return [Weighing(top, [], reply) for top, _, reply in self.predict(clozes, words)]

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        raise ModelError("A model that is asked in words gives no probabilities.")

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        return [Word(text, 0)]


def _filler(word: str) -> Filler:
    return Filler(Word(word, 0), math.nan)
