"""The one rule for what a headline may claim: a change, or a lead, that is more than noise.

Where nothing truly differs, either function claims something at most one time in twenty, however
many rows it is given.
"""

import math
from collections.abc import Callable, Mapping
from typing import TypeVar

from . import one_profession, stats
from .estimates import EstimateRow
from .stats import Estimate

Name = TypeVar("Name")


def clear(gaps: Mapping[Name, Estimate]) -> list[Name]:
    """The gaps whose intervals leave out 0, and which survive Holm's correction for all of them."""
    survives = stats.survives_holm([gap.p_value for gap in gaps.values()])
    return [
        name
        for (name, gap), survived in zip(gaps.items(), survives, strict=True)
        if survived and not gap.low <= 0 <= gap.high
    ]


def leaders(
    values: Mapping[Name, float], gap: Callable[[Name, Name], Estimate | str | None], highest: bool
) -> list[Name]:
    """The highest or the lowest, and then all that tie with it. That may be every one.

    `gap` gives the first's value minus the second's, unless they cannot be compared.
    """
    first, *others = sorted(values, key=values.__getitem__, reverse=highest)
    found = {name: gap(first, name) if highest else gap(name, first) for name in others}
    leads = {name: lead for name, lead in found.items() if isinstance(lead, Estimate)}
    # The first was picked for being first, so one lead must hold as if any pair had been picked.
    pairs = math.comb(len(values), 2)
    if not any(lead.value > 0 and lead.p_value * pairs <= stats.ALPHA for lead in leads.values()):
        return [first, *others]
    behind = {name for name in clear(leads) if leads[name].value > 0}
    return [first, *(name for name in others if name not in behind)]


def unpaired(first: EstimateRow, second: EstimateRow) -> Estimate:
    """The gap between the rates of different people or items, by Newcombe's method."""
    signed = ((1, first), (-1, second))
    below, above = one_profession.margins([(s, r["value"], r["low"], r["high"]) for s, r in signed])
    value = first["value"] - second["value"]
    towards_zero = below if value > 0 else above
    p_value = stats.p_from_margin(value, towards_zero)
    return Estimate(value, value - below, value + above, p_value=p_value)
