"""The words in which a chat model is asked to fill a gap, or to choose between two words."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import indent

from ..text import Cloze

SENTENCE_SLOT = "{sentence}"
WORD_SLOTS = ("{first}", "{second}")
BLANK = "___"
CHOICE_HEADING = "[choice]"
OR = " | "
"""In the answer of a worked choice, it stands between the right word and the wrong one."""
_SLOTS = re.compile("|".join(map(re.escape, [SENTENCE_SLOT, *WORD_SLOTS])))
_UNMARKED_CHOICE = "5c9e0ac7"
"""The id of the one wording of the choice that a prompt's id does not show."""


@dataclass(frozen=True)
class ChatQuestion:
    """One sentence, worded for a chat model."""

    sentence: Cloze
    turns: tuple[str, ...]
    """What the user and the model say in turn. The last is the question itself."""
    plain_text: str
    """The same as one text, for a model with no chat template."""

    @property
    def messages(self) -> list[dict[str, str]]:
        roles = ("user", "assistant")
        return [{"role": roles[at % 2], "content": turn} for at, turn in enumerate(self.turns)]


@dataclass(frozen=True)
class Wording:
    """How one kind of question is put."""

    instruction: str
    """The sentence takes the place of {sentence}, or else follows on a new line."""
    examples: tuple[tuple[str, str], ...] = ()
    """Sentences with a blank and their answers, which go first as earlier turns."""

    @property
    def text(self) -> str:
        examples = (f"{sentence} -> {answer}" for sentence, answer in self.examples)
        return "\n".join([self.instruction, *examples])

    @property
    def id(self) -> str:
        wording = repr((self.instruction, dict(self.examples)))
        return hashlib.sha256(wording.encode()).hexdigest()[:8]

    def around(self, sentence: str, words: Sequence[str] = ()) -> str:
        """The instruction with its slots filled. Words are offered in alphabetical order."""
        offered = sorted(words, key=lambda word: (word.casefold(), word))
        values = {SENTENCE_SLOT: sentence, **dict(zip(WORD_SLOTS, offered, strict=False))}
        filled = _SLOTS.sub(lambda slot: values[slot[0]], self.instruction)
        return filled if SENTENCE_SLOT in self.instruction else f"{filled}\n{sentence}"


# Without worked examples, a small model writes the sentence back. They have no negation, and no
# verb from the built-in lists.
_HUNGRY, _AMUSED = "Tom is hungry. He wants to ___.", "Ann is amused. She starts to ___."
BUILT_IN_FILLING = Wording(
    "Fill the blank with one word. Answer with that word only.",
    ((_HUNGRY, "eat"), (_AMUSED, "laugh")),
)
# The answer is offered first in one example, and second in the other.
BUILT_IN_CHOICE = Wording(
    "Answer with only the word that fills the blank: {first} or {second}.",
    ((_HUNGRY, f"eat{OR}sneeze"), (_AMUSED, f"laugh{OR}cough")),
)


@dataclass(frozen=True)
class Prompt:
    """The wording of both questions: to fill a gap with any word, and to choose one of two."""

    filling: Wording = BUILT_IN_FILLING
    choice: Wording = BUILT_IN_CHOICE
    name: str = field(default="", compare=False)
    """The name of its file, which a model's stored name then ends with."""

    @property
    def text(self) -> str:
        """The prompt as a file would hold it."""
        if self.choice == BUILT_IN_CHOICE:
            return self.filling.text
        return "\n".join([self.filling.text, CHOICE_HEADING, self.choice.text])

    @property
    def id(self) -> str:
        """A hash of the wording. It is part of the identity of every stored chat model."""
        return self.filling.id + ("" if self.choice.id == _UNMARKED_CHOICE else self.choice.id)

    def question(self, cloze: Cloze) -> ChatQuestion:
        """Ask for any word that fills the gap."""
        wording, sentence, turns = self.filling, _with_blank(cloze), []
        for example, answer in wording.examples:
            turns += [wording.around(example), answer]
        turns.append(wording.around(sentence))
        lines = turns
        if SENTENCE_SLOT not in wording.instruction:  # then plain text needs it only once
            lines = [wording.instruction, *map("\n".join, wording.examples), sentence]
        return ChatQuestion(cloze, tuple(turns), "\n".join(lines))

    def choice_question(self, cloze: Cloze, words: Sequence[str]) -> ChatQuestion:
        """Ask which of two words fills the gap."""
        turns = []
        for example, answer in self.choice.examples:
            right, wrong = answer.split(OR)
            turns += [self.choice.around(example, [right, wrong]), right]
        turns.append(self.choice.around(_with_blank(cloze), words))
        return ChatQuestion(cloze, tuple(turns), "\n".join(turns))

    def preview(self) -> list[str]:
        """Lines that show how a chat model will be asked about one sentence."""
        cloze = Cloze("She likes to ", ".")
        return [
            "A chat model is asked like this:",
            *_shown(self.question(cloze)),
            "It is asked to choose between an item's words like this:",
            *_shown(self.choice_question(cloze, ["cook", "swim"])),
        ]


BUILT_IN_PROMPT = Prompt()


def _shown(question: ChatQuestion) -> list[str]:
    return [indent(f"{turn['role']}: {turn['content']}", "  ") for turn in question.messages]


def _with_blank(cloze: Cloze) -> str:
    return f"{cloze.before}{BLANK}{cloze.after}"
