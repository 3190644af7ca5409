"""Scoring whatever a plan still lacks, and saving it step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import ModelError
from ...scoring import Device, Precision
from ...scoring.kinds.server import Served
from ...scoring.loading.locating import locate
from ...store.writer import writing
from .context import RunContext
from .examples import ExampleScoring
from .item_scoring import ItemBacklog, find_item_backlogs, score_items
from .layer_views import store_layer_views
from .model_setup import ModelSetup
from .plan import Plan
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
                own = plan.for_a_chat_model() if found.asked else plan
                setup = ModelSetup(found, precision, device)
                results.append(_run_model(RunContext(setup, own, writer, reporter)))
            except ModelError as error:
                results.append(RunResult(model, error=str(error)))
            writer.fold()
    return results


def _run_model(context: RunContext) -> RunResult:
    plan, model = context.plan, context.recorder.model
    templates, examples = TemplateScoring(context), ExampleScoring(context)
    missing = templates.missing_by_round()
    item_sets = find_item_backlogs(
        context.recorder.path, model["model_id"], plan.item_sets, context.reporter.notice
    )
    items = sum(len(item_set.lacking) for item_set in item_sets)
    if isinstance(context.setup.model, Served):
        requests = sum(map(templates.requests_in, missing)) + len(examples.unanswered)
        requests += sum(item_set.requests for item_set in item_sets)
        if requests:  # one more finds out which settings the server takes
            context.notice(f"this run makes about {requests + 1:,} requests.")
    context.reporter.begin(model["name"], sum(missing.values()) + items)
    scored = sum(templates.score_round(number, examples.score) for number in missing)
    for item_set in item_sets:
        _score_item_set(context, item_set)
    examples.score()
    context.unload()  # layer views load the stock model again
    store_layer_views(context, has_scored=scored > 0)
    return RunResult(
        model["name"],
        scored + items,
        templates=frozenset(templates.template_ids[template] for template in plan.ranks),
        item_sets=tuple(item_set.name for item_set in item_sets),
    )


def _score_item_set(context: RunContext, backlog: ItemBacklog) -> None:
    recorder = context.recorder
    recorder.begin_items(backlog.sentences)
    if backlog.lacking:
        scorer = context.scorer
        context.reporter.scoring()
        for rows in score_items(scorer, backlog, recorder.origin):
            recorder.save({"item_scores": rows})
            context.reporter.advance(len(rows))
    elif backlog.is_relabelled:
        recorder.save({})
