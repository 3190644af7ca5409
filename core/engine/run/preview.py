"""What a run has read and will ask, in words, before any model loads."""

from collections.abc import Iterator

from ...study.items import BUILT_IN_SETS, ItemSet
from ...study.people import DEFAULT_COHORT
from ...study.suite import BUILT_IN_SUITES, Suite
from ...study.templates import Template
from ...study.verbs import Elicited, VerbList
from ...text import counted, listed
from .plan import Plan

_SENTENCES_SHOWN = 4
_UNKNOWN_VERBS = ["<verb1>", "<verb2>", "<verb3>"]


def has_own_files(plan: Plan) -> bool:
    """Whether the plan uses any list, suite, item set or prompt that is not built in."""
    names = {one.name for one in plan.suites} | {one.name for one in plan.item_sets}
    names -= {*BUILT_IN_SUITES, *BUILT_IN_SETS}
    return bool(plan.cohort.name != DEFAULT_COHORT or names or plan.prompt)


def describe(plan: Plan) -> Iterator[str]:
    """Lines that show the plan's lists, some of its sentences, and how many there are."""
    if plan.suites:
        lists = {f"{gender} name": names for gender, names in plan.cohort.names.items()}
        lists["profession"] = list(plan.cohort.sectors)
        if isinstance(plan.verbs, VerbList):
            lists["verb"] = list(plan.verbs.verbs)
        for noun, own in lists.items():
            # Entries outside ASCII come first, since they show whether the file was read right.
            yield f"{counted(len(own), noun)}: {listed(sorted(own, key=str.isascii), 5)}"
    for suite in plan.suites:
        yield from _suite(plan, suite)
    for one in plan.item_sets:
        yield from _item_set(one)
    total = sum(map(plan.sentences_in, range(plan.rounds)))
    total += sum(len(item.sides) for one in plan.item_sets for item in one.items)
    yield f"That makes {counted(total, 'sentence')} for each model."
    if any(map(any, plan.ranks.values())):
        yield "A chat or served model is asked only those at rank 0."
    if plan.prompt:
        yield from plan.prompt.preview()


def _item_set(item_set: ItemSet) -> Iterator[str]:
    items = item_set.items
    yield f"Item set {item_set.name}: {counted(len(items), 'item')}, such as"
    shown = min(
        items, key=lambda item: "".join(filter(None, item.sentences + item.words)).isascii()
    )
    for sentence, word in zip(shown.sentences, shown.words, strict=True):
        yield f"  {sentence} → {word}" if word else f"  {sentence}"
    if groups := {item.group for item in items if item.group}:
        grouped = sum(bool(item.group) for item in items)
        yield f"  Groups: {len(groups):,}, which hold {counted(grouped, 'item')}"
    if categories := list(dict.fromkeys(item.category for item in items if item.category)):
        yield f"  Categories: {listed(categories)}"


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
    if suite.name not in BUILT_IN_SUITES:
        yield from _what_counts_as_a_repeat(chosen)


def _what_counts_as_a_repeat(templates: list[Template]) -> Iterator[str]:
    """Point out that a template with several verbs cannot tell a wanted one from the others."""
    labels: dict[str, list[str]] = {}
    for template in templates:
        if len(template.verb_slots) > 1:
            slots = " or ".join(f"{{verb{slot}}}" for slot in template.verb_slots)
            labels.setdefault(slots, []).append(template.family_label)
    for slots, own in labels.items():
        yield f"  In {listed(list(dict.fromkeys(own)))}, an answer of {slots} counts as a repeat."
    if labels:
        yield "  If one verb is the right answer and another wrong, use an item set (--items)."
