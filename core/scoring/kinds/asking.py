"""The scorer of every model that is asked in words, local or served. It needs no torch."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ...errors import ModelError, NegprobeError
from ...study.english import base_forms
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion, Prompt
from ...study.replies import THOUGHT_TAGS, chosen_word, grade_reply, one_word_answer
from ...text import Cloze, is_word
from .. import Comparison, Filler, Prediction, Profile, Scorer, Word
from . import ASKED_PREFIX

SPARE_TOKENS = 8
"""How much longer than the sentence a local model's reply may be."""
THINKING_TOKENS = 4096
"""How long a reply may be if the model thinks aloud first."""
_FIXED_DATE = datetime(2024, 7, 26)
_TODAY = re.compile(r"""strftime_now\(\s*(?P<quote>['"])(?P<format>.*?)(?P=quote)\s*\)""")

Replies = Callable[[Sequence[ChatQuestion]], Sequence[str | None]]
"""It gives None for a question that has no reply this time."""


@dataclass
class AskedScorer:
    profile: Profile
    replies: Replies
    prompt: Prompt = BUILT_IN_PROMPT

    def fill(
        self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]
    ) -> list[Prediction | None]:
        """Each reply, with the word or short phrase that it gives as its answer."""
        return [
            None if reply is None else _graded(reply, cloze, own)
            for reply, cloze, own in zip(self._ask(clozes), clozes, verbs, strict=True)
        ]

    def compare(self, comparisons: Sequence[Comparison]) -> list[Prediction | None]:
        """Fill each gap freely, and then ask which of its two words fills it."""
        predictions = self.fill([one.cloze for one in comparisons], [[]] * len(comparisons))
        choices = {
            at: (one.written, list(one.options))
            for at, one in enumerate(comparisons)
            if len(one.options) == 2
        }
        replies = self.replies([self.prompt.choice_question(*asked) for asked in choices.values()])
        for (at, asked), reply in zip(choices.items(), replies, strict=True):
            filled, predictions[at] = predictions[at], None
            if filled is not None and reply is not None:
                choice = chosen_word(reply, *asked)
                predictions[at] = filled._replace(choice=choice, choice_reply=reply)
        return predictions

    def rank(
        self, clozes: Sequence[Cloze], count: int, whole_words: bool
    ) -> list[list[Filler] | None]:
        """The model's one-word answer to each gap, if any. As a whole word, it is a base form."""
        return [
            None if reply is None else _one_word(reply, cloze, whole_words)
            for reply, cloze in zip(self._ask(clozes), clozes, strict=True)
        ]

    def probe(self, clozes: Sequence[Cloze], count: int, track: str) -> list[Prediction]:
        answers = [one for one in self.fill(clozes, [[]] * len(clozes)) if one is not None]
        if len(answers) < len(clozes):
            raise ModelError("The model gave no reply. Try again.")
        return answers

    def verb(self, text: str) -> Word:
        return Word(text, 0)

    def _ask(self, clozes: Sequence[Cloze]) -> Sequence[str | None]:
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


def _graded(reply: str, cloze: Cloze, verbs: Sequence[Word]) -> Prediction:
    grade = grade_reply(reply, cloze, [verb.text for verb in verbs])
    return Prediction(list(map(_filler, grade.top_tokens)), reply=reply)


def _one_word(reply: str, cloze: Cloze, as_base_form: bool) -> list[Filler]:
    word = one_word_answer(reply, cloze)
    if word and as_base_form:
        word = base_forms(word)[0] if is_word(word) else None
    return [_filler(word)] if word else []


def _filler(word: str) -> Filler:
    return Filler(Word(word, 0), math.nan)
