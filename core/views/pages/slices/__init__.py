"""The controls of Gender and profession, and which of its views they choose."""

from collections.abc import Collection
from dataclasses import replace

from ....analysis import gender, paper
from ....analysis.series import Quantity, by_condition
from ....study.people import without_article
from ...controls import Control, Query
from ...filters import FILTERS
from ...parts import models, plain_words
from ...request import Request
from ...view import View
from . import genders, groups

QUESTION = "Do gender and profession matter?"
_SLICES = {"Gender": "Gender", "Profession": "Profession", "Verbs": "Verb"}
_EXTENTS = {"Highest": "The highest", "All": "All"}
_FOUND, _ANY_JOB = "What was found", "Look one up"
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
    is_by_gender = query.one("by", "By", _SLICES).value == "Gender"
    return [key for key in FILTERS if key != "gender" or not is_by_gender]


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
    by = query.one("by", "By", _SLICES)
    names = {label: plain_words.sentences_of(request, one) for label, one in measures.items()}
    labels = {label: name[0].upper() + name[1:] for label, name in names.items()}
    if by.value == "Gender":
        return [by, query.one("of", "Of", {_FOUND: _FOUND} | labels, "menu")]
    measure = query.one("of", "Of", labels, "menu", place="folded")
    jobs = sorted(request.results.sectors, key=without_article)
    choices = {_ANY_JOB: _ANY_JOB} | {job: without_article(job) for job in jobs}
    job = query.one("job", "Profession", choices, "menu")
    if by.value == "Profession" and (job.value != _ANY_JOB or len(jobs) == 1):
        return [by, job, measure]
    having = list(request.estimates([measures[measure.value]])["model"])
    model = request.model_menu("for", "Model", having, models.best(request, having))
    extent = query.one("extent", "Show", _EXTENTS, place="folded")
    return [by, model, *([job] if by.value == "Profession" else []), extent, measure]


def view(request: Request) -> View:
    measures = _measures(request)
    if request["of"] == _FOUND:
        first = next(iter(measures.values()))
        main = {one.sides for one in gender.main_measures(request.results, first)}
        return genders.found(request, [one for one in measures.values() if one.sides in main])
    quantity = measures[request["of"]]
    if request["by"] == "Gender":
        return genders.on_one_measure(request, quantity)
    if request["by"] == "Verbs":
        return groups.verbs(request, quantity)
    if request["for"]:
        return groups.professions(request, quantity)
    job = request["job"] if request["job"] != _ANY_JOB else min(request.results.sectors)
    return groups.one_profession(request, quantity, job)
