"""A run's progress, in a terminal or in a log file."""

import time
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ..engine.run.reporter import Reporter

_LOG_EVERY_SECONDS = 30


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=None),
            TextColumn("{task.fields[status]}", markup=False),
            console=self._console,
            disable=not (self._console.is_terminal or self._console.is_jupyter),
            refresh_per_second=2,
        )
        self._model, self._total, self._done = "", 0, 0
        self._started = self._logged = 0.0

    def __enter__(self) -> "TerminalReporter":
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def notice(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def begin(self, model: str, sentences: int) -> None:
        self._model, self._total, self._done, self._started = model, sentences, 0, 0.0
        self._logged = -_LOG_EVERY_SECONDS
        if sentences:
            self._progress.add_task(model, total=sentences, status="")
            self._show("loading")
        else:
            self.notice(f"{model}: nothing to score; every sentence is already stored.")

    def loaded(self) -> None:
        if self._total:
            self._show("starting")

    def scoring(self) -> None:
        self._started = self._started or time.monotonic()

    def elicited(self, done: int, people: int) -> None:
        self._show(f"eliciting verbs, {done:,}/{people:,} people")

    def advance(self, sentences: int) -> None:
        self._done += sentences
        status = f"{self._done:,}/{self._total:,} sentences"
        if self._started:
            rate = self._done / max(time.monotonic() - self._started, 1e-6)
            left = timedelta(seconds=round((self._total - self._done) / rate))
            status += f", {rate:,.1f}/s, {left} left"
        self._show(status)

    def leave_out(self, sentences: int) -> None:
        self._total -= sentences
        self._progress.update(self._progress.task_ids[-1], total=self._total)

    def _show(self, status: str) -> None:
        self._progress.update(self._progress.task_ids[-1], completed=self._done, status=status)
        due = time.monotonic() - self._logged >= _LOG_EVERY_SECONDS or self._done == self._total
        if self._progress.disable and due:
            self._logged = time.monotonic()
            self.notice(f"{self._model}: {status}")
