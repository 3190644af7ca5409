"""Asking a served model in words, through whichever chat route its server has."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from ...errors import ModelError
from ...study.prompts import BUILT_IN_PROMPT, ChatQuestion
from ...study.replies import after_thinking
from ...text import Cloze
from .connection import Connection
from .faults import RejectedError, UnfinishedError, check_finished

AT_ONCE = 8
HARMLESS_QUESTION = BUILT_IN_PROMPT.question(Cloze("She likes to ", "."))
_STATUSES_OF_A_FILTER = (400, 403, 413, 422, 451)
# Sentences that share a filtered word come together, so a run may begin with many of them.
_UNANSWERED_IN_A_LONG_RUN = 100
_UNANSWERED_IN_ANY_RUN = 3


class Reply(NamedTuple):
    text: str
    finish_reason: str | None = None
    refusal: str = ""


class ChatRoute(Protocol):
    """One way to ask a server in words, with every penalty off."""

    path: str
    weights: str
    """Whatever it shows of the model's weights."""

    @property
    def is_sampled(self) -> bool:
        """Whether the server refuses to decode greedily."""

    def request(self, question: ChatQuestion) -> dict[str, Any]: ...

    def read(self, body: Any) -> Reply: ...


class _NoAnswer(NamedTuple):
    reason: str
    is_final: bool = True
    """If so, the sentence is stored as unusable. If not, the next run asks it again."""


class Asker:
    """Asks several questions at once, and stops if the server leaves most of them unanswered."""

    def __init__(self, connection: Connection, route: ChatRoute, sentences: int) -> None:
        self._connection, self._route = connection, route
        self._asked = self._unanswered = 0
        self._tolerated = max(
            _UNANSWERED_IN_ANY_RUN, min(sentences // 2, _UNANSWERED_IN_A_LONG_RUN)
        )

    def replies(self, questions: Sequence[ChatQuestion]) -> list[str | None]:
        """Each reply. It is empty if the server will never give one, and None if it may later."""
        replies = self._connection.map(self._reply, questions, AT_ONCE)
        self._asked += len(replies)
        unanswered = [
            f"“{question.sentence}” {reply.reason}"
            for question, reply in zip(questions, replies, strict=True)
            if isinstance(reply, _NoAnswer)
        ]
        if unanswered:
            self._tolerate(unanswered)
        return [r if isinstance(r, str) else "" if r.is_final else None for r in replies]

    def _reply(self, question: ChatQuestion) -> str | _NoAnswer:
        route = self._route
        try:
            return self._connection.post(
                route.path,
                route.request(question),
                lambda body: self._judged(route.read(body), question.sentence),
            )
        except UnfinishedError as error:
            return _NoAnswer(str(error), is_final=False)
        except RejectedError as error:
            if error.status not in _STATUSES_OF_A_FILTER:
                raise
            return _NoAnswer(str(error))

    def _judged(self, reply: Reply, sentence: Cloze) -> str | _NoAnswer:
        check_finished(reply.finish_reason)
        if reply.refusal:
            return _NoAnswer(f"It refused. {self._connection.quoted(reply.refusal)}")
        if reply.finish_reason == "content_filter":
            return _NoAnswer("Its content filter held the reply back.")
        answer = after_thinking(reply.text)
        # A reply that has run far past the sentence's length has rambled, however it would end.
        if reply.finish_reason == "length" and len(answer) <= 2 * len(str(sentence)):
            return _NoAnswer("Its reply was cut off before the answer.")
        if not reply.text.strip():
            raise UnfinishedError("Its reply was empty.")
        return reply.text.strip()

    def _tolerate(self, unanswered: list[str]) -> None:
        """Raise ModelError if the fault is not these few sentences' own."""
        # Credit that has run out can look like a filter, and must not be stored as unusable.
        control = self._reply(HARMLESS_QUESTION)
        if isinstance(control, _NoAnswer):
            raise ModelError(f"The server has stopped answering. {control.reason}")
        is_first = not self._unanswered
        self._unanswered += len(unanswered)
        if self._unanswered > max(self._asked / 2, self._tolerated):
            raise ModelError(
                f"The server left {self._unanswered:,} of {self._asked:,} questions unanswered, "
                f"such as {unanswered[0]}"
            )
        if is_first:
            self._connection.notify(f"no answer to {unanswered[0]} The run goes on.")
