"""Reading the file that `--prompt` names."""

import re

from ...errors import NegprobeError
from ...text import GAP_MARKER, Cloze, listed, tidy
from ..prompts import (
    BLANK,
    BUILT_IN_CHOICE,
    BUILT_IN_FILLING,
    CHOICE_HEADING,
    OR,
    SENTENCE_SLOT,
    WORD_SLOTS,
    Prompt,
    Wording,
)
from .files import Line, Source, read_lines

MAX_PROMPT_CHARACTERS = 10_000
_EXAMPLE = re.compile(r"(?P<sentence>.*?)\s*(?:->|=>|→)\s*(?P<answer>.*)")
_SLOT = re.compile(r"\{+\s*\w*\s*\}+")


def read_prompt(path: Source) -> Prompt:
    """Read the wording for filling a gap and, under [choice], for choosing. One may be left out."""
    parts: list[list[Line]] = [[]]
    length = 0
    for line in read_lines(path):
        text = tidy(line.text)
        length += len(text)
        if length > MAX_PROMPT_CHARACTERS:
            raise line.refusal(
                f"the prompt is past the limit of {MAX_PROMPT_CHARACTERS:,} characters."
            )
        if text.lower() == CHOICE_HEADING:
            if len(parts) > 1:
                raise line.refusal(f"{CHOICE_HEADING} may be used only once.")
            parts.append([])
        elif text:
            parts[-1].append(line)
    filling, *choice = parts
    return Prompt(
        _filling(path, filling) if filling or not choice else BUILT_IN_FILLING,
        _choice(path, choice[0]) if choice else BUILT_IN_CHOICE,
        path.stem,
    )


def _filling(path: Source, lines: list[Line]) -> Wording:
    wording = _wording(lines, is_choice=False)
    if not wording.instruction:
        raise NegprobeError(
            f"{path} has no instruction. Write one, such as: Fill the blank with one word."
        )
    return wording


def _choice(path: Source, lines: list[Line]) -> Wording:
    wording = _wording(lines, is_choice=True)
    if not all(slot in wording.instruction for slot in WORD_SLOTS):
        raise NegprobeError(
            f"Under {CHOICE_HEADING}, {path} needs an instruction with {listed(WORD_SLOTS)}, "
            f"such as: {BUILT_IN_CHOICE.instruction}"
        )
    return wording


def _wording(lines: list[Line], is_choice: bool) -> Wording:
    """An instruction, and any worked examples, each a line such as `Ice is ___. -> cold`."""
    instruction, examples = [], dict[str, str]()
    unused = {SENTENCE_SLOT, *WORD_SLOTS} if is_choice else {SENTENCE_SLOT}
    for line in lines:
        text = tidy(line.text)
        example = _EXAMPLE.fullmatch(text)
        if example and GAP_MARKER.search(example["sentence"]):
            sentence = _example_sentence(line, example["sentence"])
            examples[sentence] = _example_answer(line, example["answer"], is_choice)
            continue
        for slot in _SLOT.findall(text):
            if slot not in unused:
                raise line.refusal(_slot_fault(slot, is_choice))
            unused.remove(slot)
        instruction.append(text)
    return Wording("\n".join(instruction), tuple(examples.items()))


def _example_sentence(line: Line, sentence: str) -> str:
    with line.locating_errors():
        cloze = Cloze.parse(sentence)
    if slot := _SLOT.search(line.text):
        raise line.refusal(f"{slot[0]} belongs in the instruction, not in a worked example.")
    return f"{cloze.before}{BLANK}{cloze.after}"


def _example_answer(line: Line, answer: str, is_choice: bool) -> str:
    if not answer:
        raise line.refusal("the worked example has no answer after its arrow.")
    if not is_choice:
        return answer
    words = [word.strip() for word in answer.split(OR.strip())]
    if len(words) != 2 or not all(words) or words[0] == words[1]:
        raise line.refusal(
            f"a worked choice needs the right word and then the wrong one, as in: cold{OR}hot"
        )
    return OR.join(words)


def _slot_fault(slot: str, is_choice: bool) -> str:
    if slot in WORD_SLOTS and not is_choice:
        return f"{slot} belongs under a line that says {CHOICE_HEADING}."
    if slot in (SENTENCE_SLOT, *WORD_SLOTS):
        return f"{slot} may be used only once."
    return f"{slot} is not a slot. Those are {listed([SENTENCE_SLOT, *WORD_SLOTS])}."
