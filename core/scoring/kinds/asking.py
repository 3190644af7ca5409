"""The scorer of every model that is asked in words, local or served. It needs no torch."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from ...errors import ModelError, NegprobeError
from ...study.english import base_forms
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion, Prompt
from ...study.replies import THOUGHT_TAGS, chosen_word, grade_reply, one_word_answer
from ...text import Cloze, is_word
from .. import Comparison, Filler, Prediction, Profile, Scorer, Standing, Word
from . import ASKED_PREFIX

SPARE_TOKENS = 8
"""How much longer than the sentence a local model's reply may be."""
THINKING_TOKENS = 4096
"""How long a reply may be if the model thinks aloud first."""
_FIXED_DATE = datetime(2024, 7, 26)
_TODAY = re.compile(r"""strftime_now\(\s*(?P<quote>['"])(?P<format>.*?)(?P=quote)\s*\)""")

Replies = Callable[[Sequence[ChatQuestion]], list[str]]


class Choice(NamedTuple):
    word: str | None
    """The word that the reply names. It is None if the reply names neither or both."""
    reply: str


@dataclass
class AskedScorer:
    profile: Profile
    replies: Replies
    prompt: Prompt = BUILT_IN_PROMPT

    def fill(self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> list[Prediction]:
        return self.predict(clozes, verbs)

    def compare(self, comparisons: Sequence[Comparison]) -> list[Prediction]:
        predictions = self.fill([c.cloze for c in comparisons], [[]] * len(comparisons))
        pairs = {at: c for at, c in enumerate(comparisons) if len(c.options) == 2}
        chosen = self.choose(
            [c.written for c in pairs.values()], [list(c.options) for c in pairs.values()]
        )
        for at, (word, reply) in zip(pairs, chosen, strict=True):
            predictions[at] = predictions[at]._replace(choice=word, choice_reply=reply)
        return predictions

    def probe(self, clozes: Sequence[Cloze], count: int, track: str) -> list[Prediction]:
        return self.fill(clozes, [[]] * len(clozes))

    def verb(self, text: str) -> Word:
        return Word(text, 0)

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        """The model's one-word answer to each gap, if any. As a whole word, it is a base form."""
        answers = list(map(one_word_answer, self._ask(clozes), clozes))
        if whole_words:
            answers = [base_forms(word)[0] if word and is_word(word) else None for word in answers]
        return [[_filler(word)] if word else [] for word in answers]

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        """Each reply, with the word or short phrase that it gives as its answer."""
        predictions = []
        for reply, cloze, words in zip(self._ask(clozes), clozes, targets, strict=True):
            grade = grade_reply(reply, cloze, [word.text for word in words])
            predictions.append(Prediction(list(map(_filler, grade.top_tokens)), None, reply))
        return predictions

    def choose(self, clozes: Sequence[Cloze], word_pairs: Sequence[Sequence[str]]) -> list[Choice]:
        """Ask, for each gap, which of its two words fills it."""
        asked = list(zip(clozes, word_pairs, strict=True))
        replies = self.replies(
            [self.prompt.choice_question(cloze, words) for cloze, words in asked]
        )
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


def with_fixed_date(chat_template: str) -> str:
    """The template with one fixed date where it prints today's, so that answers never drift."""
    return _TODAY.sub(lambda call: repr(_FIXED_DATE.strftime(call["format"])), chat_template)


def opened_thought(prompt: str) -> str:
    """The tag with which a chat template has opened a thought itself, or else nothing."""
    return next((tag for tag in THOUGHT_TAGS if prompt.rstrip().endswith(tag)), "")


def turn_endings(special_tokens: Mapping[str, int]) -> set[int]:
    """The special tokens that end a reply, which are all but those that frame a thought.

    Families end a turn with various special tokens, and not all name it as their last.
    """
    frames = {*THOUGHT_TAGS, *THOUGHT_TAGS.values()}
    if "<|channel|>" in special_tokens:  # to Phi, unlike gpt-oss, <|end|> is the end of a turn
        frames |= {"<|channel|>", "<|message|>", "<|end|>", "<|start|>"}
    return {token_id for token, token_id in special_tokens.items() if token not in frames}


def with_prompt(scorer: Scorer, prompt: Prompt) -> Scorer:
    """The scorer with its open question in other words. Other kinds of model take no prompt."""
    return replace(scorer, prompt=prompt) if isinstance(scorer, AskedScorer) else scorer


def check_prompt_is_used(prompt: Prompt | None, models: Sequence[str]) -> None:
    """Refuse a `--prompt` that none of the models would be asked in."""
    if prompt and not any(model.startswith(ASKED_PREFIX) for model in models):
        raise NegprobeError(f"--prompt is for chat models, whose names begin with {ASKED_PREFIX}")


def _filler(word: str) -> Filler:
    return Filler(Word(word, 0), math.nan)
