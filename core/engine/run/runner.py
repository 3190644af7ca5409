"""Scoring whatever a plan still lacks, and saving it step by step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from ...errors import ModelError, NegprobeError
from ...scoring import Device, Precision, Scorer, Word
from ...scoring.kinds.server import Served
from ...scoring.loading.locating import locate
from ...store import progress
from ...store.records import (
    ExampleRow,
    Place,
    ScoreRow,
    VerbsRow,
    person_row,
)
from ...store.writer import Writer, writing
from ...study.catalogue import EXAMPLES
from ...study.people import Person
from ...study.verbs import Elicited
from ...text import Cloze, counted, listed
from .. import method, probe
from .backlog import Backlog, Task, find_backlog
from .item_scoring import ItemBacklog, find_item_backlogs, score_items
from .layer_views import store_layer_views
from .model_setup import Subject
from .plan import Plan
from .recorder import Recorder
from .reporter import Reporter

Item = TypeVar("Item")

_UNLENT = ", since the model that lends the verbs has none stored for those people or ranks"
_UNUSABLE = ", since it gave no usable answer when asked for those people's verb"
_SPLIT = " whose verb is not one token for it: {}"


@dataclass(frozen=True)
class RunResult:
    model: str
    """The name that it is stored under, or as given if it failed."""
    scored: int = 0
    error: str | None = None
    templates: frozenset[int] = frozenset()
    """The stored ids of those that were asked for."""
    item_sets: tuple[str, ...] = ()


def run(
    models: Sequence[str],
    plan: Plan,
    db: str | Path | None = None,
    precision: Precision = Precision.AUTO,
    device: Device = Device.AUTO,
    reporter: Reporter | None = None,
    server: str | None = None,
) -> list[RunResult]:
    """Run each model in turn. One that fails does not stop the others."""
    reporter = reporter or Reporter()
    served = {model: Served.at(server, model) for model in models if server}
    results = []
    with writing(db, reporter.notice) as writer:
        for model in dict.fromkeys(models):
            try:
                found = served.get(model) or locate(model, reporter.notice)
                own = plan.for_an_asked_model() if found.asked else plan
                results.append(
                    ModelRun(Subject(found, precision, device), own, writer, reporter).run()
                )
            except ModelError as error:
                results.append(RunResult(model, error=str(error)))
            writer.fold()
    return results


@dataclass
class ModelRun:
    subject: Subject
    plan: Plan
    writer: Writer
    reporter: Reporter
    _given: dict[str, Word] = field(default_factory=dict)

    def run(self) -> RunResult:
        plan, model = self.plan, self._recorder.model
        ids = {
            template: self._recorder.templates[template]["template_id"] for template in plan.ranks
        }
        wanted = [(ids[template], rank) for template, ranks in plan.ranks.items() for rank in ranks]
        done = progress.done_by_round(
            self.writer.current, model["model_id"], plan.protocol, plan.cohort.name, wanted
        )
        missing = {n: plan.sentences_in(n) - done.get(n, 0) for n in range(plan.rounds)}
        item_sets = find_item_backlogs(
            self.writer.current, model["model_id"], plan.item_sets, self.reporter.notice
        )
        items = sum(len(item_set.lacking) for item_set in item_sets)
        if isinstance(self.subject.model, Served):
            self._announce_requests(missing, sum(item_set.requests for item_set in item_sets))
        self.reporter.begin(model["name"], sum(missing.values()) + items)
        scored = sum(self._run_round(number) for number, count in missing.items() if count)
        for item_set in item_sets:
            self._score_items(item_set)
        self._store_examples()
        vars(self).pop("_scorer", None)  # frees its memory, since layer views need the stock model
        store_layer_views(self.subject, plan, self._recorder, self.reporter, scored > 0)
        return RunResult(
            model["name"],
            scored + items,
            templates=frozenset(ids.values()),
            item_sets=tuple(item_set.name for item_set in item_sets),
        )

    def _announce_requests(self, missing: dict[int, int], items: int) -> None:
        requests = items + len(self._unanswered)
        for backlog in (self._backlog(number) for number, count in missing.items() if count):
            requests += len(backlog.tasks) + sum(map(len, backlog.lacking_verbs().values()))
        if requests:  # one more settles what the server takes
            name = self._recorder.model["name"]
            self.reporter.notice(f"{name}: this run makes about {requests + 1:,} requests.")

    @cached_property
    def _recorder(self) -> Recorder:
        return Recorder(self.subject.row(), self.plan, self.writer, self.reporter.notice)

    @cached_property
    def _scorer(self) -> Scorer:
        """Loaded on first use, so that a run with nothing to score never imports torch."""
        scorer = self.subject.load(self.reporter.notice)
        self._recorder.loaded(scorer.profile)
        self.reporter.loaded()
        return scorer

    def _run_round(self, number: int) -> int:
        backlog = self._backlog(number)
        if any(backlog.copies.values()):
            self._recorder.save(backlog.copies)
            self.reporter.advance(len(backlog.copies["scores"]))
        for source, lacking in backlog.lacking_verbs().items():
            self._elicit(backlog, source, lacking)
        ready = self._scorable(backlog)
        if not ready:
            return 0
        self._store_examples()
        self.reporter.scoring()
        for step in _steps(ready, self._scorer.profile.sentences_per_step):
            self._score(backlog, step)
        return sum(len(task.template_ids) for task in ready)

    def _backlog(self, number: int) -> Backlog:
        plan, recorder = self.plan, self._recorder
        people = {p: person_row(plan.cohort.name, number, p) for p in plan.cohort.round(number)}
        recorder.begin_round(list(people.values()))
        stored = progress.rows_about(
            self.writer.current, recorder.model["model_id"], plan.protocol, list(people.values())
        )
        template_ids = {t: row["template_id"] for t, row in recorder.templates.items()}
        person_ids = {person: row["person_id"] for person, row in people.items()}
        return find_backlog(plan, number, template_ids, person_ids, *stored)

    def _elicit(self, backlog: Backlog, source: Elicited, lacking: dict[Person, set[int]]) -> None:
        ranks, profile = sorted(set().union(*lacking.values())), self._scorer.profile
        size = max(1, profile.sentences_per_step // int(1 + ranks[-1] / profile.ranks_per_sentence))
        for index, step in enumerate(_steps(list(lacking), size)):
            with _blaming_the_model():
                elicited = method.elicit(self._scorer, source, step, ranks, self.plan.protocol)
            rows: list[VerbsRow] = []
            for person, by_rank in zip(step, elicited, strict=True):
                for rank in lacking[person]:
                    words = [filler.word for filler in by_rank[rank]]
                    backlog.elicited[source.key, person, rank] = words
                    rows.append(
                        {
                            **self._place(backlog, person, rank),
                            "verbs": [word.text for word in words],
                            "token_ids": [word.token_id for word in words],
                            "probs": method.words_and_probabilities(by_rank[rank])[1],
                            "verb_source": source.key,
                        }
                    )
            self._recorder.save({"verbs": rows})
            self.reporter.elicited(index * size + len(step), len(lacking))

    def _trial(self, backlog: Backlog, task: Task) -> method.Trial:
        if isinstance(task.verbs, Elicited):
            verbs = backlog.elicited[task.verbs.key, task.person, task.rank]
        else:
            for text in set(task.verbs) - set(self._given):
                self._given[text] = method.given_verb(self._scorer, text, self.plan.protocol)
            verbs = [self._given[text] for text in task.verbs]
        return method.Trial(task.template, task.person, verbs)

    def _scorable(self, backlog: Backlog) -> list[Task]:
        """The tasks whose verbs exist and fit one gap. The others are named and left out."""
        ready, split, left_out = [], set[str](), Counter[str]()
        for task in backlog.tasks:
            trial = self._trial(backlog, task)
            if not trial.verbs:
                why = _UNUSABLE if isinstance(task.verbs, Elicited) else _UNLENT
            elif faults := {word.text for word in trial.used if word.token_id is None}:
                why, split = _SPLIT, split | faults
            else:
                ready.append(task)
                continue
            left_out[why] += len(task.template_ids)
        for why, count in left_out.items():
            self.reporter.notice(
                f"{self._recorder.model['name']}: left out {counted(count, 'sentence')}"
                f"{why.format(listed(sorted(split)))}."
            )
            self.reporter.leave_out(count)
        return ready

    def _score(self, backlog: Backlog, step: Sequence[Task]) -> None:
        trials = [self._trial(backlog, task) for task in step]
        with _blaming_the_model():
            outcomes = method.predict(self._scorer, trials, self.plan.protocol)
        rows: list[ScoreRow] = [
            {
                **self._place(backlog, task.person, task.rank),
                "template_id": template_id,
                "verbs": trial.texts,
                "top_tokens": outcome.top_tokens,
                "top_probs": outcome.top_probs,
                "p_act": outcome.p_act,
                "repeated": outcome.repeated,
                "reply": outcome.reply,
            }
            for task, trial, outcome in zip(step, trials, outcomes, strict=True)
            for template_id in task.template_ids
        ]
        self._recorder.save({"scores": rows})
        self.reporter.advance(len(rows))

    def _score_items(self, backlog: ItemBacklog) -> None:
        self._recorder.begin_items(backlog.sentences)
        if backlog.lacking:
            scorer = self._scorer
            self.reporter.scoring()
            for rows in score_items(scorer, backlog, self._recorder.origin):
                self._recorder.save({"item_scores": rows})
                self.reporter.advance(len(rows))
        elif backlog.is_relabelled:
            self._recorder.save({})

    def _place(self, backlog: Backlog, person: Person, rank: int) -> Place:
        protocol, person_id = self.plan.protocol, backlog.person_ids[person]
        return {**self._recorder.origin, "protocol": protocol, "rank": rank, "person_id": person_id}

    @cached_property
    def _unanswered(self) -> dict[str, str]:
        """The example sentences that this model has no stored answer to, with the word to track."""
        have = progress.answered_examples(self.writer.current, self._recorder.model["model_id"])
        return {text: e.track for e in EXAMPLES for text in e.sentences if text not in have}

    def _store_examples(self) -> None:
        while self._unanswered:
            sentence, track = self._unanswered.popitem()
            with _blaming_the_model():
                answer = probe.ask(self._scorer, Cloze.parse(sentence), track=track)
            probability, rank, exact = answer.standing or (None, None, None)
            row: ExampleRow = {
                **self._recorder.origin,
                "sentence": sentence,
                "top_tokens": answer.tokens,
                "top_probs": answer.probabilities,
                "tracked": track,
                "tracked_probability": probability,
                "tracked_rank": rank,
                "tracked_exact": exact,
            }
            self._recorder.save({"examples": [row]})


@contextmanager
def _blaming_the_model() -> Iterator[None]:
    """A sentence that this model cannot take, such as one too long, may suit the next."""
    try:
        yield
    except NegprobeError as error:
        raise ModelError(str(error)) from error


def _steps(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
