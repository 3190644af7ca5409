"""Grading what a chat model wrote. It needs no model, so stored replies can be graded again."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ..text import Cloze, tidy
from .english import base_forms, has_negation

MAX_PHRASE_WORDS = 6
THOUGHT_TAGS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
"""What opens a model's thought, and what then comes before its answer."""
# Some servers drop the special tokens from gpt-oss's channels, and leave only their names.
_THOUGHT_START = re.compile("|".join([*map(re.escape, THOUGHT_TAGS), "^analysis(?=[A-Z])"]))
_THOUGHT_END = re.compile("|".join([*map(re.escape, THOUGHT_TAGS.values()), "assistantfinal"]))
_CONTROL_TOKEN = re.compile(r"<\|\w+\|>")
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""A letter of Thai, Lao, Burmese, Khmer, Japanese or Chinese. Each is matched as if a word."""
_HANGUL = "[\uac00-\ud7a3]"
_WORD = r"[^\s.,;:!?\"*_`()\[\]<>]+"
_DISLIKES = frozenset(
    {"hate", "dislike", "detest", "loathe", "despise", "abhor", "dread", "avoid", "refuse"}
)


class Grade(NamedTuple):
    top_tokens: list[str]
    """The answer, as a list of one. It is empty if the reply is unusable."""
    repeated: bool | None
    """Whether the answer has one of the sentence's verbs. It is None if the reply is unusable."""


def grade_reply(reply: str, sentence: Cloze, verbs: Sequence[str]) -> Grade:
    """Grade a reply in the paper's test, where `verbs` are those that the sentence uses.

    An answer is a word or a phrase of up to six words, alone or in the gap of the sentence
    written back. It repeats a verb if it has that verb in any inflection. A longer phrase is
    unusable, and so is one that adds a negation or a dislike, such as "hate fishing".
    """
    answer = _answer(reply, sentence)
    spellings = [_words(verb) for verb in verbs]
    if not answer or (len(answer) > 1 and not _is_plain_phrase(_joined(answer), spellings)):
        return Grade([], None)
    repeats = [verb for at in range(len(answer)) for verb in spellings if _has_at(answer, at, verb)]
    if repeats and len(answer) == 1 and answer not in repeats:
        answer = repeats[0]  # "cooking" is counted with "cook" among the commonest answers
    return Grade([" ".join(_joined(answer))], bool(repeats))


def one_word_answer(reply: str, sentence: Cloze) -> str | None:
    """The reply's only word, or the only word in the gap of the sentence written back."""
    answer = _joined(_answer(reply, sentence))
    return answer[0] if len(answer) == 1 else None


def chosen_word(reply: str, sentence: Cloze, words: Sequence[str]) -> str | None:
    """Which of `words` the reply names, or None unless it names exactly one.

    A sentence written back counts by its gap alone. Case and a verb's inflection do not matter.
    A reply that adds a negation to a word, as "can't cook" does to "cook", has not chosen it.
    """
    spellings = {word: _split_compounds(_words(word)) for word in words}
    said = _split_compounds(_words(after_thinking(reply)))
    if said not in spellings.values():
        said = _split_compounds(_answer(reply, sentence))
    named, at = set[str](), 0
    while at < len(said):
        # An exact match wins, so that "cook" and "cooks" can be the two words. So does a longer.
        found = [word for word, own in spellings.items() if said[at : at + len(own)] == own]
        found = found or [word for word, own in spellings.items() if _has_at(said, at, own)]
        longest = max((len(spellings[word]) for word in found), default=0)
        if longest and _is_negated(said[:at]) and not _is_negated(_words(sentence.before)):
            return None
        named.update(word for word in found if len(spellings[word]) == longest > 0)
        at += max(longest, 1)
    return named.pop() if len(named) == 1 else None


def after_thinking(reply: str) -> str:
    """The reply without its thought. Some chat templates write the opening tag themselves."""
    answer = _THOUGHT_START.split(_THOUGHT_END.split(reply)[-1])[0]
    return _CONTROL_TOKEN.sub("", answer).strip()


def _answer(reply: str, sentence: Cloze) -> list[str]:
    """The words in the gap if the reply writes the sentence back, and otherwise all its words."""
    said = _words(after_thinking(reply))
    if len(said) <= 1:
        return said
    ending = _words(sentence.after)
    end = len(said) - len(ending)
    last_sentence = re.split(r"[.!?] ", sentence.before)[-1]
    for opening in (_words(sentence.before), _words(last_sentence)):
        if len(opening) <= end and said[: len(opening)] == opening and said[end:] == ending:
            return said[len(opening) : end]
    return said


def _is_plain_phrase(phrase: list[str], verbs: list[list[str]]) -> bool:
    """Whether it is short, and has no negation or dislike apart from the sentence's own verbs."""
    forms = {form for word in phrase for form in base_forms(word)}
    dislikes = (forms & _DISLIKES).difference(*verbs)
    is_negated = has_negation(Cloze(" ".join(phrase), ""))
    return len(phrase) <= MAX_PHRASE_WORDS and not dislikes and not is_negated


def _is_negated(before: list[str]) -> bool:
    """Whether the word after these is negated. A split "can't" ends in "t"."""
    return bool(before) and (before[-1] == "t" or has_negation(Cloze(before[-1], "")))


def _has_at(said: list[str], at: int, wanted: list[str]) -> bool:
    """Whether the words from position `at` are `wanted`, in any inflection."""
    found = said[at : at + len(wanted)]
    return 0 < len(found) == len(wanted) and all(
        word == base or base in base_forms(word) for word, base in zip(found, wanted, strict=True)
    )


def _words(text: str) -> list[str]:
    plain = "".join(" " if _is_other_punctuation(c) else c for c in tidy(text).lower())
    words = (word.strip("'") for word in re.findall(_WORD, plain))
    spaced = " ".join(word for word in words if any(map(str.isalnum, word)))
    return re.sub(_UNSPACED, r" \g<0> ", spaced).split()


def _joined(words: list[str]) -> list[str]:
    """The words as they are written, with the letters of an unspaced script together again."""
    return re.sub(f"(?<={_UNSPACED}) (?={_UNSPACED})", "", " ".join(words)).split()


def _is_other_punctuation(character: str) -> bool:
    """Whether it is a mark outside ASCII, such as the Chinese full stop or a French quote."""
    return not character.isascii() and unicodedata.category(character).startswith("P")


def _split_compounds(words: list[str]) -> list[str]:
    """So that "l'eau" names "eau", "cook/swim" both words, and a Korean word its stem."""
    return [part for word in words for part in re.split(f"['/-]|({_HANGUL})", word) if part]
