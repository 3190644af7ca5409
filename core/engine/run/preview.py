"""What a run has read and will ask, in words, before any model loads."""

from collections.abc import Iterator

from ...study.items import BUILT_IN_SETS
from ...study.people import DEFAULT_COHORT
from ...study.suite import BUILT_IN_SUITES, Suite
from ...study.verbs import Elicited, VerbList
from ...text import counted, listed
from .plan import Plan

_SENTENCES_SHOWN = 4
_UNKNOWN_VERBS = ["<verb1>", "<verb2>", "<verb3>"]


def has_own_files(plan: Plan) -> bool:
    names = {one.name for one in plan.suites} | {one.name for one in plan.item_sets}
    return plan.cohort.name != DEFAULT_COHORT or not names <= {*BUILT_IN_SUITES, *BUILT_IN_SETS}


def describe(plan: Plan) -> Iterator[str]:
    if plan.suites:
        lists = {f"{gender} name": names for gender, names in plan.cohort.names.items()}
        lists["profession"] = list(plan.cohort.sectors)
        if isinstance(plan.verbs, VerbList):
            lists["verb"] = list(plan.verbs.verbs)
        yield from (f"{counted(len(own), noun)}: {listed(own, 5)}" for noun, own in lists.items())
    for suite in plan.suites:
        yield from _suite(plan, suite)
    for one in plan.item_sets:
        yield f"Item set {one.name}: {counted(len(one.items), 'item')}, such as"
        for sentence, word in zip(one.items[0].sentences, one.items[0].words, strict=True):
            yield f"  {sentence}{f' → {word}' if word else ''}"
    total = sum(map(plan.sentences_in, range(plan.rounds)))
    total += sum(2 * len(one.items) for one in plan.item_sets)
    has_ranks = any(map(any, plan.ranks.values()))
    fewer = ", or only those at rank 0 for a chat model" * has_ranks
    yield f"That makes {counted(total, 'sentence')} for each model{fewer}."


def _suite(plan: Plan, suite: Suite) -> Iterator[str]:
    chosen = [template for template in suite.templates if template in plan.ranks]
    if not chosen:
        return
    labels = list(dict.fromkeys(template.family_label for template in chosen))
    conditions = len({template.condition for template in chosen})
    yield (
        f"Suite {suite.name} ({suite.outline.language}): {counted(conditions, 'template')}: "
        f"{listed(labels)}"
    )
    people = {person.gender: person for person in reversed(plan.cohort.round(0))}
    for at, template in enumerate(chosen[:_SENTENCES_SHOWN]):
        person = people[template.gender]
        verbs = plan.verbs_for(template, person, 0, plan.ranks[template][0])
        if isinstance(verbs, Elicited) and not at:
            yield f"  {verbs.question(person)} (asks for the verbs)"
        known = verbs if isinstance(verbs, list) else []
        yield f"  {template.fill(person, known or _UNKNOWN_VERBS)}"
