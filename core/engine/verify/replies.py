"""Checking the stored replies of a model that is asked in words, by asking it again."""

from collections.abc import Iterator, Sequence

from ...scoring import Reference
from ...store.items import CheckedItem
from ...store.sentences import CheckedRow
from ...study.replies import grade_reply
from ...text import Cloze
from ..run import item_scoring
from .agreement import RowCheck, answered, eliciting_sentence


def check_sentences(plain: Reference, rows: Sequence[CheckedRow]) -> Iterator[RowCheck]:
    clozes = [Cloze.parse(row["sentence"]) for row in rows]
    predictions = answered(plain.fill(clozes, [[]] * len(rows)))
    questions = list(dict.fromkeys(filter(None, map(eliciting_sentence, rows))))
    verbs = dict(zip(questions, answered(plain.rank(questions, 1, True)), strict=True))
    for row, cloze, found in zip(rows, clozes, predictions, strict=True):
        fault = _reply_fault(row["reply"], found.reply, cloze) or _grade_fault(row, cloze)
        if (question := eliciting_sentence(row)) and row["verbs"] and not fault:
            stored, verb = row["verbs"][0], next((f.shown for f in verbs[question]), None)
            fault = None if stored == verb else f"the stored verb is {stored!r}, not {verb!r}"
        yield RowCheck(row["sentence"], fault)


def check_items(plain: Reference, rows: Sequence[CheckedItem]) -> Iterator[RowCheck]:
    comparisons = list(map(item_scoring.comparison, rows))
    predictions = answered(plain.compare(comparisons))
    for row, comparison, found in zip(rows, comparisons, predictions, strict=True):
        fault = _reply_fault(row["reply"], found.reply, comparison.cloze)
        if row["choice_reply"] is not None and row["choice"] != found.choice and not fault:
            fault = f"the stored choice is {row['choice']!r}, not {found.choice!r}"
        yield RowCheck(row["sentence"], fault)


def _reply_fault(stored: str | None, reply: str | None, cloze: Cloze) -> str | None:
    """Replies agree if they give the same answer, however they are punctuated."""
    if grade_reply(stored or "", cloze, []) == grade_reply(reply or "", cloze, []):
        return None
    return f"the stored reply is {stored!r}, not {reply!r}"


def _grade_fault(row: CheckedRow, cloze: Cloze) -> str | None:
    if row["repeated"] == grade_reply(row["reply"] or "", cloze, row["acts"]).repeated:
        return None
    return f"it is wrongly stored with repeated = {row['repeated']}"
