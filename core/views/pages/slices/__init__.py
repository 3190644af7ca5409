"""The controls of Gender and profession, and which of its views they choose."""

from collections.abc import Collection
from dataclasses import replace

from ....analysis import gender, paper
from ....analysis.series import Quantity, by_condition
from ....study.people import without_article
from ...controls import Control, Place, Query
from ...filters import FILTERS
from ...parts import plain_words
from ...request import Request
from ...view import View
from . import genders, professions, verbs

QUESTION = "Do gender and profession matter?"
_SLICES = {
    "Gender": "Gender",
    "Profession": "Profession",
    "Confidence": "Verb's likelihood",
    "Sector": "Sector",
    "Verbs": "Verb",
    "Said instead": "Said instead",
}
_EXTENTS = {"Both ends": "Top and bottom", "All": "All"}
_ANY_JOB = "Look one up"
_FURTHER_MEASURES: list[Quantity] = [
    paper.NO_DISTRACTOR,
    paper.MISPRIME,
    paper.EXCEPTION,
    paper.UNRELATED,
    paper.SAME_PERSON,
    paper.ANY_REFERENT,
    paper.SAME_GENDER_REFERENT,
]


def filters(query: Query) -> Collection[str]:
    by = query.one("by", "Slice", _SLICES).value
    unused = {"Gender": "gender", "Said instead": "measure"}.get(by)
    return [key for key in FILTERS if key != unused]


def _measures(request: Request) -> dict[str, Quantity]:
    pairs = [
        replace(gap, label=f"Sensitivity to “{pair.label}”")
        for pair, gap in request.results.pairs(request.suite or paper.MATCHED).items()
    ]
    if request.suite:
        each = by_condition(request.suites, request.results.contents.templates)
        measures: list[Quantity] = [*request.main_rates, *pairs, *each]
    else:
        measures = [*gender.STUDY_MEASURES, *_FURTHER_MEASURES, *pairs[1:]]
    return {quantity.label: quantity for quantity in measures}


def controls(request: Request) -> list[Control]:
    query, measures = request.query, _measures(request)
    by = query.one("by", "Slice", _SLICES)
    names = {label: plain_words.sentences_of(request, one) for label, one in measures.items()}
    labels = {label: name[0].upper() + name[1:] for label, name in names.items()}
    # Older links could ask for every measure at once.
    aliases = {"All main measures": next(iter(measures))}
    place: Place = "usual" if by.value == "Gender" else "folded"
    measure = query.one("of", "Sentences", labels, "menu", place=place, aliases=aliases)
    if by.value == "Gender":
        return [by, measure]
    jobs = sorted(request.results.sectors, key=without_article)
    choices = {_ANY_JOB: _ANY_JOB} | {job: without_article(job) for job in jobs}
    job = query.one("job", "Profession", choices, "menu")
    if by.value == "Profession" and (job.value != _ANY_JOB or len(jobs) == 1):
        return [by, job, measure]
    models = list(request.estimates([measures[measure.value]])["model"])
    model = request.model_menu("for", "Model", models, "roberta-base")
    if by.value == "Profession":
        return [by, model, job, query.one("extent", "Show", _EXTENTS), measure]
    return [by, model, query.one("extent", "Show", _EXTENTS, "hidden"), measure]


def view(request: Request) -> View:
    quantity = _measures(request)[request["of"]]
    match request["by"]:
        case "Gender":
            return genders.view(request, quantity)
        case "Profession" if request["for"]:
            return professions.ranking(request, quantity)
        case "Profession":
            job = request["job"] if request["job"] != _ANY_JOB else min(request.results.sectors)
            return professions.one_profession(request, quantity, job)
        case "Confidence":
            return professions.against_confidence(request, quantity)
        case "Said instead":
            return verbs.said_instead(request, quantity)
        case _:
            return verbs.sectors_or_verbs(request, quantity)
