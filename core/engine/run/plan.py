"""What a run should score: checked in full before any model loads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ...errors import ModelError, NegprobeError, Notify, quietly
from ...study.items import BUILT_IN_SETS, EITHER_OR, ItemSet, load_items
from ...study.people import DEFAULT_COHORT, Cohort, Person
from ...study.protocols import StudyProtocol
from ...study.reading.files import Source
from ...study.reading.lists import load_cohort
from ...study.reading.suite_files import load_suite
from ...study.suite import BUILT_IN_SUITES, Suite
from ...study.templates import Template
from ...study.verbs import OWN, Borrowed, Elicited, VerbList
from ...text import listed

DEFAULT_RANKS = (0, 50, 100, 200)
MAX_RANK = 10_000
MAX_SENTENCES = 50_000_000
MAX_SENTENCES_PER_ROUND = 2_000_000
QUICK_PER_SECTOR = 2
QUICK_WITHOUT_SECTOR = 20
_BASELINES = "no-distractor"


@dataclass(frozen=True)
class Plan:
    suites: list[Suite]
    """The whole of each suite, so that the store knows when a model lacks a template."""
    ranks: dict[Template, list[int]]
    """The chosen templates, and the ranks that each runs at."""
    cohort: Cohort
    rounds: int
    protocol: StudyProtocol
    verbs: VerbList | Borrowed | None = None
    """If set, it replaces each suite's own source of verbs."""
    inside: bool | None = None
    """Whether to store layer views. If None, they are stored when they add little to the run."""
    item_sets: Sequence[ItemSet] = ()
    sample: frozenset[str] | None = None
    """If set, only these professions of the cohort are scored."""

    def includes(self, person: Person) -> bool:
        return self.sample is None or (person.occupation or person.profession) in self.sample

    def verbs_for(
        self, template: Template, person: Person, round_number: int, rank: int
    ) -> Elicited | list[str]:
        match self.verbs or template.verbs:
            case Elicited() as source:
                return source
            case VerbList() as source:
                return source.verbs_for(
                    self._professions[person.occupation or person.profession], round_number
                )
            case Borrowed() as source:
                key = template.verbs.key if isinstance(template.verbs, Elicited) else OWN
                return source.verbs.get(
                    (key, person.gender, person.name, person.profession, rank), []
                )

    def for_a_chat_model(self) -> "Plan":
        """The same plan at rank 0 only, since a chat model gives one answer and no ranking."""
        ranks = {template: [0] for template, ranks in self.ranks.items() if 0 in ranks}
        if self.protocol is not StudyProtocol.CLEAN or (self.ranks and not ranks):
            raise ModelError("A chat model runs at rank 0, under the clean protocol, only.")
        foreign = {suite.name for suite in self.suites if not suite.outline.is_english}
        for template in ranks:
            is_elicited = isinstance(self.verbs or template.verbs, Elicited)
            if template.suite in foreign and is_elicited and template.verb_slots != [1]:
                raise ModelError("A chat model's second verb would be English. Give --verbs FILE.")
        return replace(self, ranks=ranks)

    @cached_property
    def _professions(self) -> dict[str, int]:
        return {profession: index for index, profession in enumerate(self.cohort.sectors)}

    def sentences_in(self, round_number: int) -> int:
        return len(self.sample or self.cohort.sectors) * sum(
            len(ranks)
            for template, ranks in self.ranks.items()
            if round_number < len(self.cohort.names[template.gender])
        )


class Lists(NamedTuple):
    female_names: Source | None = None
    male_names: Source | None = None
    professions: Source | None = None


def make_plan(
    people: Cohort | Lists,
    suites: Sequence[str | Source] = (),
    templates: Sequence[str] = (),
    ranks: Sequence[int] = (),
    rounds: int | Literal["all"] = 1,
    protocol: StudyProtocol = StudyProtocol.CLEAN,
    verbs: VerbList | Borrowed | None = None,
    inside: bool | None = None,
    items: Sequence[str | Source] = (),
    notify: Notify = quietly,
    quick: bool = False,
) -> Plan:
    """Read and check everything that a run's options name. With no options, it is a default run."""
    if quick:
        choices = {
            "--suite": suites,
            "--templates": templates,
            "--ranks": ranks,
            "--items": items,
            "--verbs": verbs,
            "--inside": inside,
            "--protocol published": protocol is not StudyProtocol.CLEAN,
        }
        if given := [option for option, value in choices.items() if value]:
            raise NegprobeError(
                f"--quick is a fixed part of a default run. Leave out {listed(given)}."
            )
        return _quick_plan(people, rounds, notify)
    if items and not suites and (templates or ranks or verbs):
        raise NegprobeError(
            "--items replaces the suites, so templates, ranks and verbs need --suite too."
        )
    loaded = [
        load_suite(s, notify) for s in dict.fromkeys(suites or (() if items else BUILT_IN_SUITES))
    ]
    is_default_run = (
        not (suites or items or templates or ranks or verbs) and protocol is StudyProtocol.CLEAN
    )
    item_sets = [
        load_items(s, notify) for s in dict.fromkeys(BUILT_IN_SETS if is_default_run else items)
    ]
    cohort = people if isinstance(people, Cohort) else _cohort(people, loaded, protocol, notify)
    for names in ([suite.name for suite in loaded], [one.name for one in item_sets]):
        if len(set(names)) < len(names):
            raise NegprobeError(
                f"Two files are called '{max(names, key=names.count)}'. Rename one."
            )
    if any(not 0 <= rank <= MAX_RANK for rank in ranks):
        raise NegprobeError(f"A rank must be from 0 to the limit of {MAX_RANK:,}.")
    if rounds != "all" and not 1 <= rounds <= cohort.rounds:
        raise NegprobeError(
            f"--rounds must be from 1 to {cohort.rounds} for these lists, or 'all'."
        )
    ids = {t: (t.id, t.condition, t.family) for suite in loaded for t in suite.templates}
    check_template_ids(templates, list(ids.values()))
    chosen = [t for t, own in ids.items() if not templates or set(own) & set(templates)]
    at_ranks = {t: found for t in chosen if (found := _ranks(t, ranks, verbs or t.verbs))}
    if loaded and not at_ranks:
        raise NegprobeError("Verbs from a list have no ranks. Leave out --ranks, or include 0.")
    plan = Plan(
        suites=loaded,
        ranks=at_ranks,
        cohort=_with_verbs(cohort, verbs) if verbs else cohort,
        rounds=cohort.rounds if rounds == "all" else rounds,
        protocol=protocol,
        verbs=verbs,
        inside=inside,
        item_sets=item_sets,
    )
    if inside and (
        verbs
        or not any(
            t.family == s.outline.inside for s in loaded for t in s.templates if t in at_ranks
        )
    ):
        raise NegprobeError("--inside needs the matched suite at rank 0, on its own verbs.")
    per_round = plan.sentences_in(0)
    if per_round > MAX_SENTENCES_PER_ROUND or per_round * plan.rounds > MAX_SENTENCES:
        raise NegprobeError(
            f"{plan.rounds:,} x {per_round:,} sentences is past the limit of {MAX_SENTENCES:,} a "
            f"model, or {MAX_SENTENCES_PER_ROUND:,} a round. Ask for fewer rounds or templates."
        )
    return plan


def _quick_plan(people: Cohort | Lists, rounds: int | Literal["all"], notify: Notify) -> Plan:
    """Either-or, and the paper's templates and their baselines at rank 0 on a few professions."""
    plan = make_plan(
        people,
        ["paper", "controls"],
        ranks=[0],
        rounds=rounds,
        inside=False,
        items=[EITHER_OR],
        notify=notify,
    )
    ranks = {t: at for t, at in plan.ranks.items() if t.suite == "paper" or t.family == _BASELINES}
    return replace(plan, ranks=ranks, sample=_quick_sample(plan.cohort))


def _quick_sample(cohort: Cohort) -> frozenset[str]:
    """The first two professions of each sector, and the first twenty that have no sector."""
    by_sector: dict[str | None, list[str]] = defaultdict(list)
    for profession, sector in cohort.sectors.items():
        by_sector[sector].append(profession)
    return frozenset(
        profession
        for sector, professions in by_sector.items()
        for profession in professions[: QUICK_PER_SECTOR if sector else QUICK_WITHOUT_SECTOR]
    )


def _cohort(
    lists: Lists, suites: Sequence[Suite], protocol: StudyProtocol, notify: Notify
) -> Cohort:
    foreign = [suite for suite in suites if not suite.outline.is_english]
    if foreign and len(foreign) < len(suites):
        raise NegprobeError(f"{foreign[0].name} is not in English, and needs a run of its own.")
    for suite in foreign:
        if not lists.professions and any("{profession}" in t.text for t in suite.templates):
            raise NegprobeError(
                f"{suite.name} is not in English, and the default professions are. Give "
                "--professions."
            )
    return load_cohort(
        *lists, notify, is_english=not foreign, keeps_case=protocol is StudyProtocol.PUBLISHED
    )


def _ranks(
    template: Template, asked: Sequence[int], verbs: Elicited | VerbList | Borrowed
) -> list[int]:
    ranks = sorted(set(asked)) or list(DEFAULT_RANKS if template.experiment == 1 else [0])
    if not isinstance(verbs, VerbList):
        return ranks
    if len(verbs.verbs) < len(template.verb_slots):
        raise NegprobeError(
            f"{template.condition} uses {len(template.verb_slots)} verbs, and the list has "
            f"{len(verbs.verbs)}. Add verbs, or choose other --templates."
        )
    return [rank for rank in ranks if rank == 0]


def _with_verbs(cohort: Cohort, verbs: VerbList | Borrowed) -> Cohort:
    """Rename the cohort, so that rows on given verbs are never pooled with a model's own."""
    lists = "" if cohort.name == DEFAULT_COHORT else f"{cohort.name}-"
    origin = verbs.model if isinstance(verbs, Borrowed) else f"a list of {len(verbs.verbs):,}"
    description = f"{cohort.description}, with the verbs of {origin}"
    return replace(cohort, name=f"{lists}verbs-{verbs.key}", description=description)


def check_template_ids(wanted: Sequence[str], available: Sequence[tuple[str, str, str]]) -> None:
    """Refuse a wanted name that is no template's id, condition or family in `available`."""
    for name in wanted:
        if not any(name in names for names in available):
            families = ", ".join(list(dict.fromkeys(family for *_, family in available))[:12])
            raise NegprobeError(
                f"No template is called '{name}'. Ids look like '{available[0][0]}', and a "
                f"family's name selects all of it: {families}."
            )
