"""Scoring whatever a plan still lacks, and saving it step by step."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from . import __version__, method, probe
from .catalogue import EXAMPLES
from .errors import ModelError, NegprobeError
from .people import Person
from .plan import Plan
from .scoring import Device, Precision, Scorer
from .scoring.weights import Weights, locate
from .store import progress, tables
from .store.tables import Row
from .store.writer import Writer, writing
from .templates import Template
from .text import Cloze

Item = TypeVar("Item")


class Reporter:
    """Hears how a run is going. This one says nothing."""

    def notice(self, message: str) -> None: ...

    def begin(self, model: str, sentences: int) -> None: ...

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
                    f"A template of {suite[0].suite} differs from the stored one with its id, so "
                    f"this version of the suite is stored as {rows[0]['suite']}."
                )
            stored += rows
            placed.update(zip(suite, rows, strict=True))
        return placed

    @cached_property
    def _scorer(self) -> Scorer:
        """Loaded on first use, so that a run with nothing to score never imports torch."""
        from .scoring.loading import load_scorer

        scorer = load_scorer(self.weights, self.precision, self.device)
        self._model["kind"] = scorer.profile.kind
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
        cohort = self.plan.cohort
        rows = {p: tables.person_row(cohort.name, number, p) for p in cohort.round(number)}
        self.writer.set_context(
            {
                "cohorts": [{"cohort": cohort.name, "description": cohort.description}],
                "templates": list(self._templates.values()),
                "people": list(rows.values()),
            }
        )
        stored_verbs, stored_scores = progress.rows_about(
            self.writer.current, self._model["model_id"], self.plan.protocol, list(rows.values())
        )
        people = {person: row["person_id"] for person, row in rows.items()}
        pending = self._reuse_scores(people, stored_scores)
        verbs = self._verbs(people, pending, stored_verbs)
        size = self._scorer.profile.sentences_per_step if pending else 1
        self.reporter.scoring()
        for step in _steps(pending, size):
            self._score(step, people, verbs)
        return sum(len(task.template_ids) for task in pending)

    def _reuse_scores(self, people: dict[Person, int], stored: list[Row]) -> list["_Task"]:
        """Copy what another cohort or suite has already scored, and return what is left."""
        known = {(row.pop("wanted_id"), row["rank"], row.pop("text")): row for row in stored}
        present = {(row["person_id"], row["rank"], row["template_id"]) for row in stored}
        tasks: dict[tuple[int, int, str], _Task] = {}
        copies = []
        for person, person_id in people.items():
            for template, ranks in self.plan.ranks.items():
                template_id = self._templates[template]["template_id"]
                for rank in ranks if template.gender == person.gender else ():
                    key = (person_id, rank, template.text)
                    if (person_id, rank, template_id) in present:
                        continue
                    if key in known:
                        copies.append(
                            known[key] | {"person_id": person_id, "template_id": template_id}
                        )
                    else:
                        task = tasks.get(key, _Task(person, rank, template, ()))
                        tasks[key] = replace(task, template_ids=(*task.template_ids, template_id))
        if copies:
            self.writer.append({"models": [self._model], "scores": copies})
            self.reporter.advance(len(copies))
        # Sentences that begin alike stay together, which lets a causal model share the work.
        order = {person: index for index, person in enumerate(people)}
        return sorted(tasks.values(), key=lambda task: (order[task.person], task.rank))

    def _verbs(
        self, people: dict[Person, int], pending: list["_Task"], stored: list[Row]
    ) -> dict[tuple[int, int], method.Verbs]:
        """Verbs by person id and rank, eliciting those that are not stored."""
        known = {(row.pop("wanted_id"), row["rank"]): row for row in stored}
        copies = [
            row | {"person_id": person_id}
            for (person_id, _), row in known.items()
            if row["person_id"] != person_id
        ]
        if copies:
            self.writer.append({"models": [self._model], "verbs": copies})
        verbs = {
            key: method.Verbs(row["verbs"], row["token_ids"], row["probs"])
            for key, row in known.items()
        }
        lacking: dict[Person, set[int]] = defaultdict(set)
        for task in pending:
            if (people[task.person], task.rank) not in verbs:
                lacking[task.person].add(task.rank)
        if lacking:
            verbs = (
                self._elicit({p: people[p] for p in lacking}, set().union(*lacking.values()))
                | verbs
            )
        return verbs

    def _elicit(
        self, people: dict[Person, int], ranks: set[int]
    ) -> dict[tuple[int, int], method.Verbs]:
        protocol, size = self.plan.protocol, self._scorer.profile.sentences_per_step
        if self._scorer.profile.kind == "causal":  # its cost grows with the rank
            size = max(1, size // (1 + max(ranks) // 5))
        verbs: dict[tuple[int, int], method.Verbs] = {}
        for index, step in enumerate(_steps(list(people), size)):
            with self._blaming_the_model():
                elicited = method.elicit(self._scorer, step, sorted(ranks), protocol)
            found = {
                (people[person], rank): at_rank
                for person, by_rank in zip(step, elicited, strict=True)
                for rank, at_rank in by_rank.items()
            }
            self._save(
                "verbs",
                [
                    {"protocol": protocol, "rank": rank, "person_id": person_id, **vars(at_rank)}
                    for (person_id, rank), at_rank in found.items()
                ],
            )
            verbs |= found
            self.reporter.elicited(index * size + len(step), len(people))
        return verbs

    def _score(
        self,
        step: Sequence["_Task"],
        people: dict[Person, int],
        verbs: dict[tuple[int, int], method.Verbs],
    ) -> None:
        trials = [method.Trial(t.template, t.person, verbs[people[t.person], t.rank]) for t in step]
        with self._blaming_the_model():
            outcomes = method.predict(self._scorer, trials, self.plan.protocol)
        rows = [
            {
                "protocol": self.plan.protocol,
                "rank": task.rank,
                "person_id": people[task.person],
                "template_id": template_id,
                "verbs": trial.verbs.verbs,
                **vars(outcome),
            }
            for task, trial, outcome in zip(step, trials, outcomes, strict=True)
            for template_id in task.template_ids
        ]
        self._save("scores", rows)
        self.reporter.advance(len(rows))

    def _store_examples(self) -> None:
        stored = progress.table_rows(self.writer.current, "examples")
        have = {row["sentence"] for row in stored if row["model_id"] == self._model["model_id"]}
        for example in EXAMPLES:
            for sentence in (sentence for sentence in example.sentences if sentence not in have):
                with self._blaming_the_model():
                    answer = probe.ask(self._scorer, Cloze.parse(sentence), track=example.track)
                probability, rank, exact = answer.standing or (None, None, None)
                row = {
                    "sentence": sentence,
                    "top_tokens": answer.tokens,
                    "top_probs": answer.probabilities,
                    "tracked": example.track,
                    "tracked_probability": probability,
                    "tracked_rank": rank,
                    "tracked_exact": exact,
                }
                self._save("examples", [row])

    @contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        """A sentence that this model cannot take, such as one too long, may suit the next."""
        try:
            yield
        except NegprobeError as error:
            raise ModelError(str(error)) from error


@dataclass(frozen=True)
class _Task:
    """One sentence to score, and every chosen template that has its text."""

    person: Person
    rank: int
    template: Template
    template_ids: tuple[int, ...]


def _steps(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
