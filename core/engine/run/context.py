"""What the parts of one model's run share, and the one loop that scores and saves sentences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from ...errors import ModelError, NegprobeError
from ...scoring import Scorer
from ...scoring.backend import Model
from ...store.records import Rows
from .plan import Plan
from .recorder import Recorder
from .reporter import Reporter

Task = TypeVar("Task")


class RunContext:
    def __init__(self, model: Model, plan: Plan, recorder: Recorder, reporter: Reporter) -> None:
        self.model, self.plan, self.recorder, self.reporter = model, plan, recorder, reporter
        self.scored = 0
        self.outstanding = 0
        """How many sentences are still to be stored. At the end, those that got no answer."""
        self._scorer: Scorer | None = None

    @property
    def scorer(self) -> Scorer:
        """The model, loaded on first use, so that a run with nothing to do never imports torch."""
        if self._scorer is None:
            self._scorer = self.model.load(self.reporter.notice, self.outstanding)
            self.recorder.loaded(self._scorer.profile)
            self.reporter.loaded()
        return self._scorer

    def unload(self) -> None:
        """Free the model's memory."""
        self._scorer = None

    def score(
        self, tasks: Sequence[Task], size: int, ask: Callable[[Sequence[Task]], Rows]
    ) -> None:
        """Ask about the tasks `size` at a time, and save each step's rows as they come."""
        self.reporter.scoring()
        for step in steps(tasks, size):
            with failing_this_model_only():
                rows = ask(step)
            self.scored += self.save(rows)

    def save(self, rows: Rows) -> int:
        """Store rows, and return how many sentences they are."""
        sentences = len(rows.get("scores", ())) + len(rows.get("item_scores", ()))
        if any(rows.values()):
            self.recorder.save(rows)
        if sentences:
            self.outstanding -= sentences
            self.reporter.advance(sentences)
        return sentences

    def notice(self, message: str) -> None:
        """Tell the user something about this model, after its stored name."""
        self.reporter.notice(f"{self.recorder.model['name']}: {message}")


def steps(tasks: Sequence[Task], size: int) -> Iterator[Sequence[Task]]:
    return (tasks[start : start + size] for start in range(0, len(tasks), size))


@contextmanager
def failing_this_model_only() -> Iterator[None]:
    """Turn a refusal into a ModelError, since a sentence too long for one model may suit others."""
    try:
        yield
    except NegprobeError as error:
        raise ModelError(str(error)) from error
