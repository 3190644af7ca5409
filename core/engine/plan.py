"""What a run should score: checked in full before any model loads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import NegprobeError
from ..study.people import Cohort
from ..study.protocols import Protocol
from ..study.suite import BUILT_IN_SUITES, load_suite
from ..study.templates import Template

DEFAULT_RANKS = (0, 50, 100, 200)
MAX_RANK = 10_000
MAX_SENTENCES = 50_000_000
MAX_SENTENCES_PER_ROUND = 2_000_000


@dataclass(frozen=True)
class Plan:
    suites: list[list[Template]]
    """The whole of each suite, so that the store knows when a model lacks a template."""
    ranks: dict[Template, Sequence[int]]
    """The chosen templates, and the ranks that each runs at."""
    cohort: Cohort
    rounds: int
    protocol: Protocol

    def sentences_in(self, round_number: int) -> int:
        return len(self.cohort.sectors) * sum(
            len(ranks)
            for template, ranks in self.ranks.items()
            if round_number < len(self.cohort.names[template.gender])
        )


def make_plan(
    cohort: Cohort,
    suites: Sequence[str | Path] = (),
    templates: Sequence[str] = (),
    ranks: Sequence[int] = (),
    rounds: int | Literal["all"] = 1,
    protocol: Protocol = Protocol.CLEAN,
) -> Plan:
    loaded = [load_suite(source) for source in dict.fromkeys(suites or BUILT_IN_SUITES)]
    names = [suite[0].suite for suite in loaded]
    if len(set(names)) < len(names):
        raise NegprobeError(
            f"Two suite files are called '{max(names, key=names.count)}'. Rename one."
        )
    if any(not 0 <= rank <= MAX_RANK for rank in ranks):
        raise NegprobeError(f"A rank must be from 0 to the limit of {MAX_RANK:,}.")
    if rounds != "all" and not 1 <= rounds <= cohort.rounds:
        raise NegprobeError(
            f"--rounds must be from 1 to {cohort.rounds} for these lists, or 'all'."
        )
    plan = Plan(
        suites=loaded,
        ranks={
            template: sorted(set(ranks)) or (DEFAULT_RANKS if template.experiment == 1 else (0,))
            for template in choose_templates([t for suite in loaded for t in suite], templates)
        },
        cohort=cohort,
        rounds=cohort.rounds if rounds == "all" else rounds,
        protocol=protocol,
    )
    per_round = plan.sentences_in(0)
    if per_round > MAX_SENTENCES_PER_ROUND or per_round * plan.rounds > MAX_SENTENCES:
        raise NegprobeError(
            f"{plan.rounds:,} x {per_round:,} sentences is past the limit of {MAX_SENTENCES:,} a "
            f"model, or {MAX_SENTENCES_PER_ROUND:,} a round. Ask for fewer rounds or templates."
        )
    return plan


def choose_templates(available: Sequence[Template], ids: Sequence[str]) -> list[Template]:
    """Templates by id; the id of a condition or a family stands for all of its templates."""
    for wanted in ids:
        if not any(wanted in (t.id, t.condition, t.family) for t in available):
            families = ", ".join(list(dict.fromkeys(t.family for t in available))[:12])
            raise NegprobeError(
                f"No template is called '{wanted}'. Ids look like '{available[0].id}', and a "
                f"family's name selects all of it: {families}."
            )
    return [t for t in available if not ids or {t.id, t.condition, t.family} & set(ids)]
