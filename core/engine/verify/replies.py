"""Checking the stored replies of a model that is asked in words, by asking it again."""

from collections.abc import Iterator, Sequence

from ...scoring.kinds.asking import Replies
from ...store.items import CheckedItem
from ...store.sentences import CheckedRow
from ...study.english import base_forms
from ...study.people import Person
from ...study.prompts import BUILT_IN_PROMPT, Prompt
from ...study.reading.files import InMemory
from ...study.reading.prompt_files import read_prompt
from ...study.replies import chosen_word, grade_reply, one_word_answer
from ...study.verbs import Elicited
from ...text import Cloze
from ..run import item_scoring
from .agreement import RowCheck


def check_replies(
    replies: Replies,
    prompt_text: str | None,
    rows: Sequence[CheckedRow],
    items: Sequence[CheckedItem],
) -> Iterator[RowCheck]:
    """Ask each row's questions again, in the stored prompt if any, and compare the answers."""
    prompt = read_prompt(InMemory("prompt", prompt_text)) if prompt_text else BUILT_IN_PROMPT
    own = [Cloze.parse(row["sentence"]) for row in rows]
    eliciting = list(map(_eliciting_sentence, rows))
    bare = list(map(item_scoring.main_sentence, items))
    asked = list(dict.fromkeys(filter(None, [*own, *eliciting, *bare])))
    said = dict(zip(asked, replies(list(map(prompt.question, asked))), strict=True))
    for row, cloze, question in zip(rows, own, eliciting, strict=True):
        fault = _reply_fault(row["reply"], said[cloze], cloze) or _grade_fault(row, cloze)
        if question and not fault:
            fault = _verb_fault(row["verbs"], said[question], question)
        yield RowCheck(row["sentence"], fault)
    for item, cloze, choice_fault in zip(
        items, bare, _choice_faults(replies, prompt, items), strict=True
    ):
        fault = _reply_fault(item["reply"], said[cloze], cloze) or choice_fault
        yield RowCheck(item["sentence"], fault)


def _choice_faults(
    replies: Replies, prompt: Prompt, items: Sequence[CheckedItem]
) -> list[str | None]:
    """For each item, what is wrong with its stored choice. None if it is right, or has none."""
    asked = {
        at: question
        for at, item in enumerate(items)
        if item["choice_reply"] is not None and (question := item_scoring.choice_question(item))
    }
    said = replies([prompt.choice_question(*question) for question in asked.values()])
    faults: list[str | None] = [None] * len(items)
    for (at, question), reply in zip(asked.items(), said, strict=True):
        stored, chosen = items[at]["choice"], chosen_word(reply, *question)
        if stored != chosen:
            faults[at] = f"the stored choice is {stored!r}, not {chosen!r}"
    return faults


def _reply_fault(stored: str | None, reply: str, cloze: Cloze) -> str | None:
    """Replies agree if they give the same answer, however they are punctuated."""
    if grade_reply(stored or "", cloze, []) == grade_reply(reply, cloze, []):
        return None
    return f"the stored reply is {stored!r}, not {reply!r}"


def _grade_fault(row: CheckedRow, cloze: Cloze) -> str | None:
    if row["repeated"] == grade_reply(row["reply"] or "", cloze, row["acts"]).repeated:
        return None
    return f"it is wrongly stored with repeated = {row['repeated']}"


def _verb_fault(stored: Sequence[str] | None, reply: str, question: Cloze) -> str | None:
    answer = one_word_answer(reply, question)
    if not stored or stored[0] in base_forms(answer or ""):
        return None
    return f"the stored verb is {stored[0]!r}, not {answer!r}"


def _eliciting_sentence(row: CheckedRow) -> Cloze | None:
    source = Elicited.from_key(row["verb_source"])
    return (
        source.question(Person(row["gender"], row["name"], row["profession"])) if source else None
    )
