"""The scorer of every model that is asked in words, local or served. It needs no torch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from ...errors import ModelError
from ...study.english import base_forms
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion, Prompt, choice_question
from ...study.replies import chosen_word, grade_reply, one_word_answer
from ...text import Cloze, is_word
from .. import Filler, Prediction, Profile, Standing, Weighing, Word

SPARE_TOKENS = 8
"""How much longer than the sentence a local model's reply may be."""
THINKING_TOKENS = 4096
"""How long a reply may be if the model thinks aloud first."""
TEMPLATE_SETTINGS = {
    "enable_thinking": False,
    # Some chat templates print today's date, which would make a model's answers change by the day.
    "strftime_now": datetime(2024, 7, 26).strftime,
}

Replies = Callable[[Sequence[ChatQuestion]], list[str]]


class Choice(NamedTuple):
    word: str | None
    """The word that the reply names. It is None if the reply names neither or both."""
    reply: str


@dataclass(frozen=True)
class AskedScorer:
    profile: Profile
    replies: Replies
    prompt: Prompt = BUILT_IN_PROMPT

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        """The model's one-word answer to each gap, if any. As a whole word, it is a base form."""
        tops = [weighing.top for weighing in self.weigh(clozes, [[]] * len(clozes))]
        if not whole_words:
            return tops
        return [[_filler(base_forms(w.text)[0]) for w, _ in top if is_word(w.text)] for top in tops]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        """Each reply, with the word or short phrase that it gives as its answer."""
        predictions = []
        for reply, cloze, words in zip(self._ask(clozes), clozes, targets, strict=True):
            grade = grade_reply(reply, cloze, [word.text for word in words])
            predictions.append(Prediction(list(map(_filler, grade.top_tokens)), None, reply))
        return predictions

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Word]]) -> list[Weighing]:
        """Each reply, with its answer if that is one word. There are no probabilities."""
        weighings = []
        for reply, cloze in zip(self._ask(clozes), clozes, strict=True):
            answer = one_word_answer(reply, cloze)
            weighings.append(Weighing([_filler(answer)] if answer else [], [], reply))
        return weighings

    def choose(self, clozes: Sequence[Cloze], word_pairs: Sequence[Sequence[str]]) -> list[Choice]:
        """Ask, for each gap, which of its two words fills it."""
        asked = list(zip(clozes, word_pairs, strict=True))
        replies = self.replies([choice_question(cloze, words) for cloze, words in asked])
        return [
            Choice(chosen_word(reply, cloze, words), reply)
            for reply, (cloze, words) in zip(replies, asked, strict=True)
        ]

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        raise ModelError("A model that is asked in words gives no probabilities.")

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        return [Word(text, 0)]

    def _ask(self, clozes: Sequence[Cloze]) -> list[str]:
        return self.replies(list(map(self.prompt.question, clozes)))


def _filler(word: str) -> Filler:
    return Filler(Word(word, 0), math.nan)
