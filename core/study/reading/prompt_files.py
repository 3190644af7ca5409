"""Reading the file that `--prompt` names."""

import re

from ...errors import NegprobeError
from ...text import GAP_MARKER, Cloze, tidy
from ..prompts import BLANK, SENTENCE_SLOT, Prompt
from .files import Line, Source, read_lines

MAX_PROMPT_CHARACTERS = 10_000
_EXAMPLE = re.compile(r"(?P<sentence>.*?)\s*(?:->|=>|→)\s*(?P<answer>.*)")
_SLOT = re.compile(r"\{+\s*\w*\s*\}+")


def read_prompt(path: Source) -> Prompt:
    """Read an instruction, and any worked examples, each a line such as `Ice is ___. -> cold`."""
    instruction, examples, length, has_slot = [], dict[str, str](), 0, False
    for line in read_lines(path):
        text = tidy(line.text)
        length += len(text)
        if length > MAX_PROMPT_CHARACTERS:
            raise line.refusal(
                f"the prompt is past the limit of {MAX_PROMPT_CHARACTERS:,} characters."
            )
        example = _EXAMPLE.fullmatch(text)
        if example and GAP_MARKER.search(example["sentence"]):
            sentence = _example_sentence(line, example["sentence"], example["answer"])
            examples[sentence] = example["answer"]
        elif text:
            has_slot = _check_slots(line, text, has_slot)
            instruction.append(text)
    if not instruction:
        raise NegprobeError(
            f"{path} has no instruction. Write one, such as: Fill the blank with one word."
        )
    return Prompt("\n".join(instruction), tuple(examples.items()), path.stem)


def _example_sentence(line: Line, sentence: str, answer: str) -> str:
    with line.locating_errors():
        cloze = Cloze.parse(sentence)
    if not answer:
        raise line.refusal("the worked example has no answer after its arrow.")
    if _SLOT.search(line.text):
        raise line.refusal(f"{SENTENCE_SLOT} belongs in the instruction, not in a worked example.")
    return f"{cloze.before}{BLANK}{cloze.after}"


def _check_slots(line: Line, text: str, has_slot: bool) -> bool:
    """Refuse any slot but one {sentence}. Return whether that one has now been seen."""
    for slot in _SLOT.findall(text):
        if slot != SENTENCE_SLOT:
            raise line.refusal(f"{slot} is not a slot. The only one is {SENTENCE_SLOT}.")
        if has_slot:
            raise line.refusal(f"{SENTENCE_SLOT} may be used only once.")
        has_slot = True
    return has_slot
