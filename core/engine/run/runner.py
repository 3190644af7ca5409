"""Scoring whatever a plan still lacks, and saving it step by step."""

from dataclasses import dataclass

from ...errors import ModelError
from ...scoring.backend import Settings
from ...scoring.finding import find_model
from ...store.writer import writing
from ...study.prompts import BUILT_IN_PROMPT
from ...text import counted
from .context import RunContext
from .description import Run
from .examples import ExampleScoring
from .item_scoring import ItemScoring
from .layer_views import store_layer_views
from .plan import Plan
from .recorder import Recorder
from .reporter import Reporter
from .template_scoring import TemplateScoring


@dataclass(frozen=True)
class RunResult:
    model: str
    """The model's stored name, or the name that was given if it failed."""
    scored: int = 0
    error: str | None = None
    templates: frozenset[int] = frozenset()
    """The stored ids of the templates that the run asked for."""
    item_sets: tuple[str, ...] = ()


def execute(run: Run, plan: Plan, reporter: Reporter) -> list[RunResult]:
    """Put each of the run's models through the plan. One that fails does not stop the others."""
    settings = Settings(run.precision, run.device, run.server, plan.prompt or BUILT_IN_PROMPT)
    results = []
    with writing(run.db, reporter.notice) as writer:
        for name in dict.fromkeys(run.models):
            try:
                model = find_model(name, settings, reporter.notice)
                own = plan.for_model(model)
                recorder = Recorder(model.card, run.name, own, writer, reporter.notice)
                results.append(_run_model(RunContext(model, own, recorder, reporter)))
            except ModelError as error:
                results.append(RunResult(name, error=str(error)))
            writer.fold()
    return results


def _run_model(context: RunContext) -> RunResult:
    recorder, examples = context.recorder, ExampleScoring(context)
    templates, items = TemplateScoring(context), ItemScoring(context)
    rounds = templates.missing_by_round()
    context.outstanding = sum(rounds.values()) + sum(map(len, items.missing.values()))
    context.reporter.begin(recorder.model["name"], context.outstanding)
    for number in rounds:
        templates.score_round(number, examples.score)
    has_scored_templates = context.scored > 0
    for name in items.missing:
        items.score_set(name)
    examples.score()
    context.unload()  # layer views load the stock model again
    store_layer_views(context, has_scored_templates)
    recorder.finish()
    if context.outstanding:
        unanswered = counted(context.outstanding, "sentence")
        context.notice(f"got no answer to {unanswered}. The same command asks again.")
    return RunResult(
        recorder.model["name"],
        context.scored,
        templates=frozenset(templates.template_ids[template] for template in context.plan.ranks),
        item_sets=tuple(recorder.item_sets),
    )
