"""Scoring the sentences that a plan's templates make, a round at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from ...scoring import Word
from ...store import progress
from ...store.records import Place, Rows, ScoreRow, VerbsRow, person_row
from ...study.people import Person
from ...study.verbs import Elicited
from ...text import counted, listed
from .. import method
from .backlog import Backlog, Task, find_backlog
from .context import RunContext, failing_this_model_only, steps

_NO_BORROWED_VERBS = (
    "left out {sentences}, since the model that lends the verbs has none stored for those people "
    "or ranks."
)
_NO_OWN_VERB = (
    "left out {sentences}, since it gave no usable answer when asked for those people's verb."
)
_SPLIT_VERB = "left out {sentences} whose verb is not one token for it: {verbs}."


class TemplateScoring:
    def __init__(self, context: RunContext) -> None:
        self._context, self._plan = context, context.plan
        self._recorder, self._reporter = context.recorder, context.reporter
        self._given_verbs: dict[str, Word] = {}
        self.template_ids = {t: row["template_id"] for t, row in self._recorder.templates.items()}

    def missing_by_round(self) -> dict[int, int]:
        """How many sentences each round lacks. Rounds that lack none are left out."""
        plan, recorder = self._plan, self._recorder
        if plan.sample is None:
            ids = self.template_ids
            wanted = [(ids[t], rank) for t, ranks in plan.ranks.items() for rank in ranks]
            done = progress.done_by_round(
                recorder.path, recorder.model["model_id"], plan.protocol, plan.cohort.name, wanted
            )
            missing = {n: plan.sentences_in(n) - done.get(n, 0) for n in range(plan.rounds)}
        else:  # a count of the round's rows would include professions outside the sample
            missing = {n: self._backlog(n).sentences for n in range(plan.rounds)}
        return {number: count for number, count in missing.items() if count}

    def score_round(self, number: int, before_scoring: Callable[[], None]) -> None:
        """`before_scoring` is called once the verbs are known, if there is anything to score."""
        backlog = self._backlog(number)
        self._context.save(backlog.copies)
        for source, lacking in backlog.lacking_verbs().items():
            self._elicit(backlog, source, lacking)
        if ready := self._scorable(backlog):
            before_scoring()
            size = self._context.scorer.profile.sentences_per_step
            self._context.score(ready, size, partial(self._ask, backlog))

    def _backlog(self, number: int) -> Backlog:
        plan, recorder = self._plan, self._recorder
        people = {p: person_row(plan.cohort.name, number, p) for p in plan.cohort.round(number)}
        # Everyone is stored, so that pages can tell when only a sample has been scored.
        recorder.begin_round(list(people.values()))
        people = {person: row for person, row in people.items() if plan.includes(person)}
        stored = progress.rows_about(
            recorder.path, recorder.model["model_id"], plan.protocol, list(people.values())
        )
        person_ids = {person: row["person_id"] for person, row in people.items()}
        return find_backlog(plan, number, self.template_ids, person_ids, *stored)

    def _elicit(self, backlog: Backlog, source: Elicited, lacking: dict[Person, set[int]]) -> None:
        ranks, profile = sorted(set().union(*lacking.values())), self._context.scorer.profile
        size = max(1, profile.sentences_per_step // int(1 + ranks[-1] / profile.ranks_per_sentence))
        for index, step in enumerate(steps(list(lacking), size)):
            with failing_this_model_only():
                elicited = method.elicit(
                    self._context.scorer, source, step, ranks, self._plan.protocol
                )
            rows: list[VerbsRow] = []
            for person, by_rank in zip(step, elicited, strict=True):
                if by_rank is None:
                    continue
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
            self._context.save({"verbs": rows})
            self._reporter.elicited(index * size + len(step), len(lacking))

    def _trial(self, backlog: Backlog, task: Task) -> method.Trial:
        if isinstance(task.verbs, Elicited):
            verbs = backlog.elicited[task.verbs.key, task.person, task.rank]
        else:
            for text in set(task.verbs) - set(self._given_verbs):
                self._given_verbs[text] = method.given_verb(
                    self._context.scorer, text, self._plan.protocol
                )
            verbs = [self._given_verbs[text] for text in task.verbs]
        return method.Trial(task.template, task.person, verbs)

    def _scorable(self, backlog: Backlog) -> list[Task]:
        """The tasks whose verbs exist and fit one gap. A notice counts the others."""
        ready, split, left_out = [], set[str](), Counter[str]()
        for task in filter(backlog.has_verbs, backlog.tasks):
            trial = self._trial(backlog, task)
            if not trial.verbs:
                why = _NO_OWN_VERB if isinstance(task.verbs, Elicited) else _NO_BORROWED_VERBS
            elif faults := {word.text for word in trial.used if word.token_id is None}:
                why, split = _SPLIT_VERB, split | faults
            else:
                ready.append(task)
                continue
            left_out[why] += len(task.template_ids)
        for why, count in left_out.items():
            self._context.notice(
                why.format(sentences=counted(count, "sentence"), verbs=listed(sorted(split)))
            )
            self._context.outstanding -= count
            self._reporter.leave_out(count)
        return ready

    def _ask(self, backlog: Backlog, step: Sequence[Task]) -> Rows:
        trials = [self._trial(backlog, task) for task in step]
        outcomes = method.predict(self._context.scorer, trials, self._plan.protocol)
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
            if outcome
            for template_id in task.template_ids
        ]
        return {"scores": rows}

    def _place(self, backlog: Backlog, person: Person, rank: int) -> Place:
        protocol, person_id = self._plan.protocol, backlog.person_ids[person]
        return {**self._recorder.origin, "protocol": protocol, "rank": rank, "person_id": person_id}
