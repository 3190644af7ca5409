"""The sidebar. It is drawn by the shell, so its choices survive a page switch."""

from pathlib import Path

import streamlit as st

from ..analysis.results import Results
from ..errors import NegprobeError
from ..output import tables
from ..store.queries import Measure, Selection
from ..study.catalogue import KNOWN_MODELS
from ..study.people import GENDERS, without_article
from ..study.suite import BUILT_IN_SUITES
from . import controls

SHARED_KEYS = (
    *("model", "paper", "gender", "sector", "profession", "measure"),
    *("cohort", "suite", "protocol", "presenter", "profanity"),
)
_THE_STUDY = "The study"
_MEASURES: dict[str, Measure] = {"repetition": "repeated", "probability": "p_act"}


def draw_filters(path: Path) -> tuple[Results, str | None]:
    """The results under the chosen filters, and the user's suite if one is chosen."""
    everything = Results(path)
    if not everything.contents.coverage:
        raise NegprobeError(
            f"{path} has no results yet. Add a model with `negprobe run roberta-base`, giving it "
            "the same --db if you chose one. The live probe works without results."
        )
    filters, data = st.container(), st.container()
    with data:
        cohort = controls.pick_if_choice(
            "Cohort (set of lists)", "cohort", tables.cohorts(everything)
        )
        if len(tables.cohorts(everything)) > 1:
            st.text(everything.contents.cohorts[cohort])
        run = [row for row in everything.contents.coverage if row["cohort"] == cohort]
        suites = [_THE_STUDY if row["suite"] in BUILT_IN_SUITES else row["suite"] for row in run]
        offered = sorted(set(suites), key=lambda name: (name != _THE_STUDY, name))
        suite = controls.pick_if_choice("Suite", "suite", offered)
        protocols = {
            row["protocol"] for row, name in zip(run, suites, strict=True) if name == suite
        }
        protocol = controls.pick_if_choice("Protocol", "protocol", sorted(protocols))
    sectors = everything.narrowed(cohort=cohort).sectors
    with filters:
        models = controls.pick_many("Models", "model", list(everything.stored_models))
        only_paper = controls.switch("Only the paper's models", "paper")
        gender = controls.segments("Gender", "gender", ["all", *GENDERS], labelled=True)
        chosen_sectors = controls.pick_many(
            "Sectors", "sector", sorted(filter(None, set(sectors.values())))
        )
        professions = controls.pick_many(
            "Professions", "profession", sorted(sectors, key=without_article)
        )
        measure = controls.segments("Measure", "measure", list(_MEASURES), labelled=True)
    if only_paper:
        models = tuple(m for m in models or everything.stored_models if _is_in_paper(everything, m))
        if not models:
            raise NegprobeError(
                "None of these models is one of the paper's. Switch that filter off, or add one "
                "with `negprobe run roberta-large`."
            )
    selection = Selection(
        models, None if gender == "all" else gender, chosen_sectors, professions, cohort, protocol
    )
    return Results(path, selection, _MEASURES[measure]), None if suite == _THE_STUDY else suite


def _is_in_paper(results: Results, model: str) -> bool:
    known = KNOWN_MODELS.get(model)
    return bool(known and known.in_paper and not results.stored_models[model]["stand_in"])


def shared_parameters() -> dict[str, list[str]]:
    """The shared filters as they stand in the URL, for a link to another page."""
    return {key: st.query_params.get_all(key) for key in SHARED_KEYS if key in st.query_params}
