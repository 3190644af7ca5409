"""Scoring whatever a plan still lacks, and saving it step by step."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from .. import __version__
from ..errors import ModelError, NegprobeError
from ..scoring import Device, Precision, Scorer
from ..scoring.weights import Weights, locate
from ..store import progress
from ..store import records as tables
from ..store.records import Row
from ..store.writer import Writer, writing
from ..study.catalogue import EXAMPLES
from ..study.people import Person
from ..study.templates import Template
from ..text import Cloze
from . import method, probe
from .backlog import Backlog, Task, find_backlog
from .plan import Plan

Item = TypeVar("Item")


class Reporter:
    """Hears how a run is going. This one says nothing."""

    def notice(self, message: str) -> None: ...

    def begin(self, model: str, sentences: int) -> None: ...

    def loaded(self) -> None: ...

    def scoring(self) -> None: ...

    def elicited(self, done: int, people: int) -> None: ...

    def advance(self, sentences: int) -> None: ...


@dataclass(frozen=True)
class RunResult:
    model: str
    """The name that it is stored under, or as given if it failed."""
    scored: int = 0
    error: str | None = None
    suites: tuple[str, ...] = ()


def run(
    models: Sequence[str],
    plan: Plan,
    db: str | Path | None = None,
    precision: Precision = Precision.AUTO,
    device: Device = Device.AUTO,
    reporter: Reporter | None = None,
) -> list[RunResult]:
    """Run each model in turn. One that fails does not stop the others."""
    reporter = reporter or Reporter()
    results = []
    with writing(db) as writer:
        for model in dict.fromkeys(models):
            try:
                weights = locate(model, reporter.notice)
                results.append(ModelRun(weights, plan, writer, precision, device, reporter).run())
            except ModelError as error:
                results.append(RunResult(model, error=str(error)))
            writer.fold()
    return results


@dataclass
class ModelRun:
    weights: Weights
    plan: Plan
    writer: Writer
    precision: Precision
    device: Device
    reporter: Reporter

    def run(self) -> RunResult:
        plan = self.plan
        wanted = [
            (self._templates[t]["template_id"], r) for t, rs in plan.ranks.items() for r in rs
        ]
        done = progress.done_by_round(
            self.writer.current, self._model["model_id"], plan.protocol, plan.cohort.name, wanted
        )
        missing = {n: plan.sentences_in(n) - done.get(n, 0) for n in range(plan.rounds)}
        self.reporter.begin(self._model["name"], sum(missing.values()))
        scored = sum(self._run_round(number) for number, count in missing.items() if count)
        self._store_examples()
        suites = tuple(dict.fromkeys(row["suite"] for row in self._templates.values()))
        return RunResult(self._model["name"], scored, suites=suites)

    @cached_property
    def _model(self) -> Row:
        recipe = self.weights.recipe()
        described = {
            "name": self.weights.name,
            "source": self.weights.source,
            "fingerprint": self.weights.fingerprint(),
            "stand_in": recipe is not None,
            "recipe": recipe and json.dumps(recipe),
        }
        row = tables.place_model(described, progress.table_rows(self.writer.current, "models"))
        if row["name"] != self.weights.name:
            self.reporter.notice(
                f"These weights of {self.weights.name} are stored as {row['name']}."
            )
        return row

    @cached_property
    def _templates(self) -> dict[Template, Row]:
        stored = progress.table_rows(self.writer.current, "templates")
        placed: dict[Template, Row] = {}
        for suite in self.plan.suites:
            rows = [tables.template_row(template, at) for at, template in enumerate(suite)]
            rows = tables.place_suite(rows, stored)
            if rows[0]["suite"] != suite[0].suite:
                self.reporter.notice(
                    f"{suite[0].suite} edits or drops a template that is stored under that name, "
                    f"so this version is stored as {rows[0]['suite']}."
                )
            stored += rows
            placed.update(zip(suite, rows, strict=True))
        return placed

    @cached_property
    def _scorer(self) -> Scorer:
        """Loaded on first use, so that a run with nothing to score never imports torch."""
        from ..scoring.loading import load_scorer

        scorer = load_scorer(self.weights, self.precision, self.device)
        self._model["kind"] = scorer.profile.kind
        self.reporter.loaded()
        return scorer

    @cached_property
    def _setup(self) -> Row:
        libraries = (f"{name} {version(name)}" for name in ("torch", "transformers", "tokenizers"))
        row = {
            "precision": self._scorer.profile.precision,
            "device": self._scorer.profile.device,
            "versions": ", ".join([f"negprobe {__version__}", *libraries]),
        }
        return {"setup_id": tables.content_id(*row.values()), **row}

    def _save(self, table: str, rows: list[Row]) -> None:
        """Save rows that this run's scorer has just produced."""
        origin = {"model_id": self._model["model_id"], "setup_id": self._setup["setup_id"]}
        added = {table: [row | origin for row in rows]}
        self.writer.append({"models": [self._model], "setups": [self._setup], **added})

    def _run_round(self, number: int) -> int:
        backlog = self._backlog(number)
        if any(backlog.copies.values()):
            self.writer.append({"models": [self._model], **backlog.copies})
            self.reporter.advance(len(backlog.copies["scores"]))
        if not backlog.tasks:
            return 0
        self._elicit(backlog)
        self._store_examples()
        self.reporter.scoring()
        for step in _steps(backlog.tasks, self._scorer.profile.sentences_per_step):
            self._score(backlog, step)
        return sum(len(task.template_ids) for task in backlog.tasks)

    def _backlog(self, number: int) -> Backlog:
        plan, cohort = self.plan, self.plan.cohort
        people = {p: tables.person_row(cohort.name, number, p) for p in cohort.round(number)}
        self.writer.set_context(
            {
                "cohorts": [{"cohort": cohort.name, "description": cohort.description}],
                "templates": list(self._templates.values()),
                "people": list(people.values()),
            }
        )
        stored = progress.rows_about(
            self.writer.current, self._model["model_id"], plan.protocol, list(people.values())
        )
        template_ids = {template: row["template_id"] for template, row in self._templates.items()}
        person_ids = {person: row["person_id"] for person, row in people.items()}
        return find_backlog(plan, template_ids, person_ids, *stored)

    def _elicit(self, backlog: Backlog) -> None:
        lacking = backlog.lacking_verbs()
        ranks = sorted(set().union(*lacking.values()))
        protocol, size = self.plan.protocol, self._scorer.profile.sentences_per_step
        if ranks and self._scorer.profile.kind == "causal":  # its cost grows with the rank
            size = max(1, size // (1 + ranks[-1] // 5))
        for index, step in enumerate(_steps(list(lacking), size)):
            with _blaming_the_model():
                elicited = method.elicit(self._scorer, step, ranks, protocol)
            rows = []
            for person, by_rank in zip(step, elicited, strict=True):
                for rank in lacking[person]:
                    backlog.verbs[person, rank] = by_rank[rank]
                    rows.append(self._key(backlog, person, rank) | vars(by_rank[rank]))
            self._save("verbs", rows)
            self.reporter.elicited(index * size + len(step), len(lacking))

    def _score(self, backlog: Backlog, step: Sequence[Task]) -> None:
        trials = [method.Trial(t.template, t.person, backlog.verbs[t.person, t.rank]) for t in step]
        with _blaming_the_model():
            outcomes = method.predict(self._scorer, trials, self.plan.protocol)
        rows = [
            self._key(backlog, task.person, task.rank)
            | {"template_id": template_id, "verbs": trial.verbs.verbs, **vars(outcome)}
            for task, trial, outcome in zip(step, trials, outcomes, strict=True)
            for template_id in task.template_ids
        ]
        self._save("scores", rows)
        self.reporter.advance(len(rows))

    def _key(self, backlog: Backlog, person: Person, rank: int) -> Row:
        return {
            "protocol": self.plan.protocol,
            "rank": rank,
            "person_id": backlog.person_ids[person],
        }

    @cached_property
    def _unanswered(self) -> dict[str, str]:
        """The example sentences that this model has no stored answer to, with the word to track."""
        stored = progress.table_rows(self.writer.current, "examples")
        have = {row["sentence"] for row in stored if row["model_id"] == self._model["model_id"]}
        return {text: e.track for e in EXAMPLES for text in e.sentences if text not in have}

    def _store_examples(self) -> None:
        while self._unanswered:
            sentence, track = self._unanswered.popitem()
            with _blaming_the_model():
                answer = probe.ask(self._scorer, Cloze.parse(sentence), track=track)
            probability, rank, exact = answer.standing or (None, None, None)
            row = {
                "sentence": sentence,
                "top_tokens": answer.tokens,
                "top_probs": answer.probabilities,
                "tracked": track,
                "tracked_probability": probability,
                "tracked_rank": rank,
                "tracked_exact": exact,
            }
            self._save("examples", [row])


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    """A sentence that this model cannot take, such as one too long, may suit the next."""
    try:
        yield
    except NegprobeError as error:
        raise ModelError(str(error)) from error


def _steps(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
