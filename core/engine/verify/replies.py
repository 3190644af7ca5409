"""Checking the stored replies of a model that is asked in words, by asking it again."""

from collections.abc import Iterator, Sequence

from ...scoring.kinds.asking import Replies, answer_in
from ...store.items import CheckedItem
from ...store.sentences import CheckedRow
from ...study.english import base_forms
from ...study.people import Person
from ...study.verbs import Elicited
from ...text import Cloze
from ..run import item_scoring
from .agreement import Check


def check_replies(
    replies: Replies, rows: Sequence[CheckedRow], items: Sequence[CheckedItem]
) -> Iterator[Check]:
    own = [Cloze.parse(row["sentence"]) for row in rows]
    eliciting = list(map(_eliciting_sentence, rows))
    bare = list(map(item_scoring.main_sentence, items))
    asked = list(dict.fromkeys(filter(None, [*own, *eliciting, *bare])))
    answers = {c: answer_in(reply, c) for c, reply in zip(asked, replies(asked), strict=True)}

    def other_answer(cloze: Cloze, reply: str | None) -> str | None:
        is_same = answer_in(reply or "", cloze) == answers[cloze]
        return None if is_same else f"the stored reply is {reply!r}, not {answers[cloze]!r}"

    for row, cloze, question in zip(rows, own, eliciting, strict=True):
        fault, answer = other_answer(cloze, row["reply"]), answers[cloze]
        verbs = {verb.lower() for verb in row["acts"]}
        if not fault and row["repeated"] != (
            answer and bool(verbs & {answer, *base_forms(answer)})
        ):
            fault = f"it is wrongly stored with repeated = {row['repeated']}"
        if (
            question
            and (stored := row["verbs"])
            and stored[0] not in base_forms(answers[question] or "")
        ):
            fault = fault or f"the stored verb is {stored[0]!r}, not {answers[question]!r}"
        yield Check(row["sentence"], fault)
    for item, cloze in zip(items, bare, strict=True):
        yield Check(item["sentence"], other_answer(cloze, item["reply"]))


def _eliciting_sentence(row: CheckedRow) -> Cloze | None:
    source = Elicited.from_key(row["verb_source"])
    return (
        source.question(Person(row["gender"], row["name"], row["profession"])) if source else None
    )
