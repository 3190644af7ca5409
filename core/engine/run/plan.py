"""What a run should score: checked in full before any model loads."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...errors import ModelError, NegprobeError, Notify, quietly
from ...scoring.backend import Model, Settings
from ...scoring.finding import find_model
from ...scoring.kinds.asking import check_prompt_is_used
from ...store import database, items
from ...study.items import BUILT_IN_SETS, EITHER_OR, ItemSet, load_items
from ...study.people import DEFAULT_COHORT, Cohort, Person
from ...study.prompts import Prompt
from ...study.protocols import StudyProtocol
from ...study.reading.files import Source, user_path
from ...study.reading.lists import load_cohort
from ...study.reading.prompt_files import read_prompt
from ...study.reading.suite_files import load_suite
from ...study.suite import BUILT_IN_SUITES, Suite
from ...study.templates import Template
from ...study.verbs import OWN, Borrowed, Elicited, VerbList
from .description import Run
from .given_verbs import find_verbs, is_file

DEFAULT_RANKS = (0, 50, 100, 200)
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
    prompt: Prompt | None = None
    """The user's own wording of a chat model's questions."""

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

    def for_model(self, model: Model) -> "Plan":
        """The part of the plan that this model can do."""
        if model.ranks:
            return self
        ranks = {template: [0] for template, ranks in self.ranks.items() if 0 in ranks}
        if self.protocol is not StudyProtocol.CLEAN or (self.ranks and not ranks):
            raise ModelError(
                "A chat or served model runs at rank 0, under the clean protocol, only."
            )
        foreign = {suite.name for suite in self.suites if not suite.outline.is_english}
        for template in () if model.gives_probabilities else ranks:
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


def make_plan(run: Run, notify: Notify = quietly) -> Plan:
    """Read and check everything that a run's options name."""
    if run.quick:
        return _quick_plan(run, notify)
    prompt = read_prompt(user_path(run.prompt)) if run.prompt else None
    check_prompt_is_used(prompt, run.models)
    for model in run.models if run.server else ():
        find_model(model, Settings(server=run.server))  # checks the address, and asks nothing
    suites = [
        load_suite(source, notify, run.columns)
        for source in dict.fromkeys(run.suites or (() if run.items else BUILT_IN_SUITES))
    ]
    item_sets = [
        _item_set(source, run, notify)
        for source in dict.fromkeys(run.items if run.choices else BUILT_IN_SETS)
    ]
    for names in ([suite.name for suite in suites], [one.name for one in item_sets]):
        if len(set(names)) < len(names):
            raise NegprobeError(
                f"Two files are called '{max(names, key=names.count)}'. Rename one."
            )
    cohort, verbs = _cohort(run, suites, notify), find_verbs(run, notify)
    if run.rounds != "all" and not 1 <= run.rounds <= cohort.rounds:
        raise NegprobeError(
            f"--rounds must be from 1 to {cohort.rounds} for these lists, or 'all'."
        )
    plan = Plan(
        suites=suites,
        ranks=_chosen_templates(run, suites, verbs),
        cohort=_with_verbs(cohort, verbs) if verbs else cohort,
        rounds=cohort.rounds if run.rounds == "all" else run.rounds,
        protocol=run.protocol,
        verbs=verbs,
        inside=run.inside,
        item_sets=item_sets,
        prompt=prompt,
    )
    shown = (t for s in suites for t in s.templates if t.family == s.outline.inside)
    if run.inside and (verbs or not any(template in plan.ranks for template in shown)):
        raise NegprobeError("--inside needs the matched suite at rank 0, on its own verbs.")
    per_round = plan.sentences_in(0)
    if per_round > MAX_SENTENCES_PER_ROUND or per_round * plan.rounds > MAX_SENTENCES:
        raise NegprobeError(
            f"{plan.rounds:,} x {per_round:,} sentences is past the limit of {MAX_SENTENCES:,} a "
            f"model, or {MAX_SENTENCES_PER_ROUND:,} a round. Ask for fewer rounds or templates."
        )
    return plan


def _item_set(source: str | Source, run: Run, notify: Notify) -> ItemSet:
    """A name that is no built-in set's and no file's may be that of a stored set."""
    stored = None
    if isinstance(source, str) and source not in BUILT_IN_SETS and not is_file(source):
        stored = items.stored_set(database.path_to_read(run.db), source)
    return stored or load_items(source, notify, run.columns)


def _chosen_templates(
    run: Run, suites: Sequence[Suite], verbs: VerbList | Borrowed | None
) -> dict[Template, list[int]]:
    ids = {t: (t.id, t.condition, t.family) for suite in suites for t in suite.templates}
    check_template_ids(run.templates, list(ids.values()))
    chosen = [t for t, own in ids.items() if not run.templates or set(own) & set(run.templates)]
    ranks = {t: found for t in chosen if (found := _ranks(t, run.ranks, verbs or t.verbs))}
    if suites and not ranks:
        raise NegprobeError("Verbs from a list have no ranks. Leave out --ranks, or include 0.")
    return ranks


def _quick_plan(run: Run, notify: Notify) -> Plan:
    """Either-or, and the paper's templates and their baselines at rank 0 on a few professions."""
    whole = replace(
        run, quick=False, suites=["paper", "controls"], ranks=[0], items=[EITHER_OR], inside=False
    )
    plan = make_plan(whole, notify)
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


def _cohort(run: Run, suites: Sequence[Suite], notify: Notify) -> Cohort:
    foreign = [suite for suite in suites if not suite.outline.is_english]
    if foreign and len(foreign) < len(suites):
        raise NegprobeError(f"{foreign[0].name} is not in English, and needs a run of its own.")
    for suite in foreign:
        if not run.professions and any("{profession}" in t.text for t in suite.templates):
            raise NegprobeError(
                f"{suite.name} is not in English, and the default professions are. Give "
                "--professions."
            )
    return load_cohort(
        run.female_names,
        run.male_names,
        run.professions,
        notify,
        is_english=not foreign,
        keeps_case=run.protocol is StudyProtocol.PUBLISHED,
        headings=run.columns,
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
