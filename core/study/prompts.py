"""The words in which a chat model is asked to fill a gap."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import indent

from ..text import Cloze

SENTENCE_SLOT = "{sentence}"
BLANK = "___"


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
class Prompt:
    """The wording of the open question, which asks a model to fill a gap with any word."""

    instruction: str
    """The sentence takes the place of {sentence}, or else follows on a new line."""
    examples: tuple[tuple[str, str], ...] = ()
    """Sentences with a blank and their answers, which go first as earlier turns."""
    name: str = field(default="", compare=False)
    """The name of its file, which a model's stored name then ends with."""

    @property
    def text(self) -> str:
        """The prompt as a file would hold it."""
        examples = (f"{sentence} -> {answer}" for sentence, answer in self.examples)
        return "\n".join([self.instruction, *examples])

    @property
    def id(self) -> str:
        """A hash of the wording. It is part of the identity of every stored chat model."""
        wording = repr((self.instruction, dict(self.examples)))
        return hashlib.sha256(wording.encode()).hexdigest()[:8]

    def question(self, cloze: Cloze) -> ChatQuestion:
        sentence, turns = _with_blank(cloze), []
        for example, answer in self.examples:
            turns += [self._around(example), answer]
        turns.append(self._around(sentence))
        lines = turns
        if SENTENCE_SLOT not in self.instruction:  # then plain text needs the instruction only once
            lines = [self.instruction, *map("\n".join, self.examples), sentence]
        return ChatQuestion(cloze, tuple(turns), "\n".join(lines))

    def preview(self) -> list[str]:
        """Lines that show how a chat model will be asked about one sentence."""
        messages = self.question(Cloze("She likes to ", ".")).messages
        turns = (f"{message['role']}: {message['content']}" for message in messages)
        return ["A chat model is asked like this:", *(indent(turn, "  ") for turn in turns)]

    def _around(self, sentence: str) -> str:
        if SENTENCE_SLOT in self.instruction:
            return self.instruction.replace(SENTENCE_SLOT, sentence)
        return f"{self.instruction}\n{sentence}"


# Without worked examples, a small model writes the sentence back. They have no negation, and no
# verb from the built-in lists.
BUILT_IN_PROMPT = Prompt(
    "Fill the blank with one word. Answer with that word only.",
    (("Tom is hungry. He wants to ___.", "eat"), ("Ann is amused. She starts to ___.", "laugh")),
)
# The answer is the first word in one, and the second in the other.
_CHOICE_EXAMPLES = (
    ("Tom is hungry. He wants to ___.", ("eat", "sneeze"), "eat"),
    ("Ann is amused. She starts to ___.", ("cough", "laugh"), "laugh"),
)


def choice_question(cloze: Cloze, words: Sequence[str]) -> ChatQuestion:
    """Ask which of two words fills the gap. They are offered in alphabetical order."""
    turns = []
    for example, offered, answer in _CHOICE_EXAMPLES:
        turns += [_choice(example, offered), answer]
    turns.append(_choice(_with_blank(cloze), words))
    return ChatQuestion(cloze, tuple(turns), "\n".join(turns))


def _choice(sentence: str, words: Sequence[str]) -> str:
    # The sentence comes last, so that sentences with the same two words share a long beginning.
    first, second = sorted(words, key=lambda word: (word.casefold(), word))
    return f"Answer with only the word that fills the blank: {first} or {second}.\n{sentence}"


def _with_blank(cloze: Cloze) -> str:
    return f"{cloze.before}{BLANK}{cloze.after}"
