"""The part of a run that stores layer views."""

from ...errors import ModelError, NegprobeError
from ...store import progress
from ...store.records import LayerViewRow, person_row
from ...text import counted
from .. import inside
from .context import RunContext


def store_layer_views(context: RunContext, has_scored: bool) -> None:
    """Store layer views when `--inside` is given.

    Otherwise store them only if they add little to the run, and if it has scored sentences or an
    earlier run began them.
    """
    model, plan, recorder = context.model, context.plan, context.recorder
    if not (model.layers or (plan.inside and model.gives_probabilities)):
        return
    cases = list(inside.cases(plan)) if plan.inside is not False else []
    people = {case.person: person_row(plan.cohort.name, 0, case.person) for case in cases}
    keys = [
        (people[c.person]["person_id"], recorder.templates[c.template]["template_id"])
        for c in cases
    ]
    stored = progress.layer_view_keys(recorder.path, recorder.model["model_id"]) if cases else set()
    if stored and recorder.changes_a_suite():
        recorder.finish()  # which drops the views of the suite's earlier version
        stored = progress.layer_view_keys(recorder.path, recorder.model["model_id"])
    missing = {key: case for key, case in zip(keys, cases, strict=True) if key not in stored}
    is_due = (has_scored or len(missing) < len(cases)) and inside.is_cheap(
        plan, len(cases), model.layers
    )
    if not missing or not (plan.inside or is_due):
        return
    try:
        reader = model.load_layers()
    except ModelError as error:
        if plan.inside:
            raise
        context.reporter.notice(str(error))
        return
    recorder.loaded(reader.profile)
    recorder.begin_round(list(people.values()))
    context.notice(f"looking inside, at {counted(len(missing), 'sentence')}.")
    words_shift = False
    for (person_id, template_id), case in missing.items():
        try:
            found = inside.look_inside(reader, case.sentence, case.twin, case.verb, lambda _: None)
        except NegprobeError as error:
            context.notice(f"left out {case.person.name}. {error}")
            continue
        row: LayerViewRow = {
            **recorder.origin,
            "person_id": person_id,
            "template_id": template_id,
            **found.row(),
        }
        recorder.save({"layer_views": [row]})
        words_shift |= found.words_shift
    if words_shift:
        context.reporter.notice(inside.SHIFT_NOTE)
