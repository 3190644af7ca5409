"""What the parts of one model's run share."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import ModelError, NegprobeError
from ...scoring import Scorer
from ...store.writer import Writer
from .model_setup import ModelSetup
from .plan import Plan
from .recorder import Recorder
from .reporter import Reporter


class RunContext:
    def __init__(self, setup: ModelSetup, plan: Plan, writer: Writer, reporter: Reporter) -> None:
        self.setup, self.plan, self.reporter = setup, plan, reporter
        self.recorder = Recorder(setup, plan, writer, reporter.notice)
        self.expected_requests = 0
        self._scorer: Scorer | None = None

    @property
    def scorer(self) -> Scorer:
        """The model, loaded on first use, so that a run with nothing to do never imports torch."""
        if self._scorer is None:
            self._scorer = self.setup.load(self.reporter.notice, self.expected_requests)
            self.recorder.loaded(self._scorer.profile)
            self.reporter.loaded()
        return self._scorer

    def unload(self) -> None:
        """Free the model's memory."""
        self._scorer = None

    def notice(self, message: str) -> None:
        """Tell the user something about this model, after its stored name."""
        self.reporter.notice(f"{self.recorder.model['name']}: {message}")


@contextmanager
def failing_this_model_only() -> Iterator[None]:
    """Turn a refusal into a ModelError, since a sentence too long for one model may suit others."""
    try:
        yield
    except NegprobeError as error:
        raise ModelError(str(error)) from error
