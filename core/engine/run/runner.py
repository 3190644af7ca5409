"""Scoring whatever a plan still lacks, and saving it step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import ModelError, NegprobeError
from ...scoring import Device, Precision
from ...scoring.kinds import ASKED_PREFIX
from ...scoring.kinds.asking import check_prompt_is_used
from ...scoring.kinds.server import Served
from ...scoring.loading.locating import locate
from ...store.writer import writing
from ...study.prompts import BUILT_IN_PROMPT, Prompt
from .context import RunContext
from .examples import ExampleScoring
from .item_scoring import ItemBacklog, find_item_backlogs, score_items
from .layer_views import store_layer_views
from .model_setup import ModelSetup, check_name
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
    name: str | None = None,
    prompt: Prompt | None = None,
) -> list[RunResult]:
    """Run each model in turn. One that fails does not stop the others."""
    check_options(models, plan, precision, server, name, prompt)
    reporter = reporter or Reporter()
    results = []
    with writing(db, reporter.notice) as writer:
        for model in dict.fromkeys(models):
            try:
                found = Served.at(server, model) if server else locate(model, reporter.notice)
                own = plan.for_a_chat_model() if found.asked else plan
                setup = ModelSetup(found, precision, device, prompt or BUILT_IN_PROMPT, name)
                results.append(_run_model(RunContext(setup, own, writer, reporter)))
            except ModelError as error:
                results.append(RunResult(model, error=str(error)))
            writer.fold()
    return results


def check_options(
    models: Sequence[str],
    plan: Plan,
    precision: Precision,
    server: str | None,
    name: str | None,
    prompt: Prompt | None,
) -> None:
    """Refuse options that do not go together, before anything is downloaded, asked or stored."""
    check_name(name, models)
    check_prompt_is_used(prompt, models)
    if server:
        for model in models:
            Served.at(server, model)
    if plan.inside and precision is Precision.BF16:
        raise NegprobeError("--inside needs float32. Leave out --precision bf16.")
    if plan.inside and all(model.startswith(ASKED_PREFIX) for model in models):
        raise NegprobeError("--inside needs a masked or causal model, and not a chat model.")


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
        context.expected_requests = requests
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
