"""The filters that the pages share."""

from collections.abc import Mapping
from pathlib import Path

from ..analysis import lookup, wording
from ..analysis.results import Results
from ..errors import NegprobeError
from ..store.queries import Measure
from ..store.selection import Selection
from ..study.catalogue import KNOWN_MODELS
from ..study.people import DEFAULT_COHORT, without_article
from ..study.protocols import StudyProtocol
from ..study.suite import BUILT_IN_SUITES
from .controls import Control, Query

OF_MODELS = ("all", "paper", "model")
OF_PEOPLE = ("gender", "sector", "profession")
OF_ROWS = ("suite", "cohort", "protocol")
FILTERS = (*OF_MODELS, *OF_PEOPLE, *OF_ROWS, "measure")
THE_STUDY = "The study"
_GENDERS = {"all": "Any gender", "female": "Female", "male": "Male"}
_MEASURES = {"repetition": "Its answer", "probability": "The verb's probability"}


def read_filters(path: Path, query: Query) -> dict[str, Control]:
    """Each filter that this database gives a meaning to."""
    results = Results(path)
    if not (results.contents.coverage or results.contents.item_sets):
        raise NegprobeError(
            f"{path} has no results yet. Add a model with `negprobe run roberta-base --quick`, "
            "giving it the same --db if you chose one. Try a sentence works without results."
        )
    names = {name: wording.reader_label(results, name) for name in results.stored_models}
    controls = [
        query.switch("all", "Add the models that we trained"),
        query.switch("paper", "Only the paper's models"),
        query.many("model", "Or choose models", names),
    ]
    if results.contents.coverage:
        cohort, suite, protocol = _which_rows(results, query)
        sectors = results.narrowed(cohort=cohort.value).sectors
        controls += [
            query.one("gender", "Gender", _GENDERS),
            query.many("sector", "Sectors", sorted(filter(None, set(sectors.values())))),
            query.many("profession", "Professions", sorted(sectors, key=without_article)),
            query.one("measure", "Judge a model by", _MEASURES),
            cohort,
            suite,
            protocol,
        ]
    return {control.key: control for control in controls}


def _which_rows(results: Results, query: Query) -> tuple[Control, Control, Control]:
    def menu(key: str, label: str, choices: dict[str, str], usual: str) -> Control:
        ordered = dict(sorted(choices.items(), key=lambda item: (item[0] != usual, item[0])))
        default = None if usual in choices else min(choices)
        return query.one(key, label, ordered, "menu", default=default)

    cohorts = {
        name: f"{name}: {results.contents.cohorts[name]['description']}"
        for name in lookup.cohorts(results)
    }
    cohort = menu("cohort", "Cohort (lists of people)", cohorts, DEFAULT_COHORT)
    run = [
        (THE_STUDY if row["suite"] in BUILT_IN_SUITES else row["suite"], row["protocol"])
        for row in results.contents.coverage
        if row["cohort"] == cohort.value
    ]
    suite = menu("suite", "Suite (set of templates)", {name: name for name, _ in run}, THE_STUDY)
    protocols = {protocol: protocol for name, protocol in run if name == suite.value}
    return cohort, suite, menu("protocol", "Protocol", protocols, StudyProtocol.CLEAN)


def filtered(path: Path, filters: Mapping[str, Control]) -> Results:
    models = filters["model"].values
    if filters["paper"].value:
        models = _in_the_paper(Results(path, Selection(models)))
    if "cohort" not in filters:
        return Results(path, Selection(models))
    gender = filters["gender"].value
    selection = Selection(
        models,
        None if gender == "all" else gender,
        filters["sector"].values,
        filters["profession"].values,
        filters["cohort"].value,
        filters["protocol"].value,
    )
    measure: Measure = "p_act" if filters["measure"].value == "probability" else "repeated"
    return Results(path, selection, measure)


def _in_the_paper(results: Results) -> tuple[str, ...]:
    models = tuple(
        model
        for model in results.models
        if model in KNOWN_MODELS
        and KNOWN_MODELS[model].in_paper
        and not results.stored_models[model]["stand_in"]
    )
    if not models:
        raise NegprobeError(
            "None of these models is one of the paper's. Switch that filter off, or add one "
            "with `negprobe run roberta-large`."
        )
    return models
