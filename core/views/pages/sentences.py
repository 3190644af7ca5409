"""The stored sentences: all of them, or those behind a figure or one of its marks."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from ...analysis import scorecard
from ...analysis.results import Results
from ...analysis.series import of_items, template_groups
from ...analysis.wording import verb_place
from ...errors import NegprobeError
from ...figures.charts import Span
from ...store.sentences import OutcomeFilter, Page, Search
from ...text import counted, listed
from ..controls import Control, Query
from ..filters import FILTERS
from ..parts import markup, plain_words
from ..parts.sentence_table import sentence_table
from ..request import Request
from ..view import Evidence, Part, View

QUESTION = "What exactly was asked and answered?"
MAX_SEARCH_CHARACTERS = 1_000
_OUTCOMES: dict[str, OutcomeFilter | None] = {
    "All": None,
    "Wrong": "wrong",
    "Right": "right",
    "Unusable": "unusable",
}
_TEMPLATES = "templates"
_FROM_A_MARK = ("figure", "only", "verb", "job", "names")
"""A click on a mark narrows this list by these, and leaves the shared filters alone."""
_READING = (
    "The sentence's own verbs are bold. The model's answer is in the gap, and is orange if it is "
    "wrong. Under it are the model's top words with their probabilities, or an item's two words. "
    "For a causal model only the first top word is known. Search finds any part of a sentence as "
    "it is shown."
)


def filters(_: Query) -> Collection[str]:
    return [key for key in FILTERS if key not in ("all", "measure")]


def controls(request: Request) -> list[Control]:
    query, results = request.query, request.results
    has_replies = not all(results.kind(model).probabilities for model in results.stored_models)
    outcomes = [name for name in _OUTCOMES if has_replies or name != "Unusable"]
    found = [query.one("outcome", "Outcome", outcomes), query.text("search", "Search")]
    if not query.typed("figure"):
        sources = {_TEMPLATES: "Templates"} if results.contents.coverage else {}
        sources |= {name: name for name in results.contents.item_sets}
        found.append(query.one("set", "Sentences of", sources, "menu"))
        if found[-1].value == _TEMPLATES:
            groups = template_groups(request.suites, results.contents.templates)
            ranks = results.narrowed(models=()).ranks(request.suites)
            places = {str(rank): verb_place(rank) for rank in ranks}
            narrower = (
                query.many("templates", "Templates", list(groups)),
                query.many("rank", "Verbs", places),
            )
            found += [replace(control, place="folded") for control in narrower]
    return [*found, *map(query.text, ["part", *_FROM_A_MARK]), query.page_number("p", "Page")]


def view(request: Request) -> View:
    results = request.results
    places = scorecard.place_of(results, request.suite)
    models = sorted(results.models, key=places.__getitem__)
    if (name := request["set"]) != _TEMPLATES:
        return _listing(request, results, models, Part(name, [of_items(name, name)]))
    groups = template_groups(request.suites, results.contents.templates)
    labels, ranks = request.controls["templates"], request.controls["rank"]
    series = [
        one.at_rank(int(rank))
        for label in labels.values or labels.choices
        for one in groups[label]
        for rank in ranks.values or ranks.choices
    ]
    what = [f"“{label}”" for label in labels.values] or ["every template"]
    what += [f"{ranks.choices[rank]} verb" for rank in ranks.values]
    return _listing(request, results, models, Part(listed(what, 3), series))


def behind_a_figure(request: Request, figure_request: Request, figure: View) -> View:
    """The figure's own filters apply, since it may use fewer than this page offers."""
    assert figure.evidence
    results, every, _ = figure.evidence
    parts = [every[request["part"]]] if request["part"] in every else list(every.values())
    # One list holds the sentences of templates or of item sets, but not of both.
    is_of_items = bool(parts[0].series[0].item_set)
    parts = [part for part in parts if bool(part.series[0].item_set) == is_of_items]
    series = [one for part in parts for one in part.series]
    models = [request["only"]] if request["only"] else figure.models
    words = listed(list(dict.fromkeys(part.words for part in parts)), 3)
    shown = _listing(request, results, models, Part(words, series))
    back = Span("← Back to the figure", link=figure_request.link_here())
    everything = Span("Show all sentences", link=request.link_to("sentences"))
    return replace(
        shown, body=markup.join(markup.rich((back, Span("\u2003"), everything)), shown.body)
    )


def _narrowed(request: Request, results: Results, models: Sequence[str]) -> Results:
    results = results.narrowed(models=tuple(models))
    if request["job"]:
        results = results.narrowed(professions=(request["job"],))
    return results.narrowed(gender=request["names"]) if request["names"] else results


def _listing(request: Request, results: Results, models: Sequence[str], part: Part) -> View:
    if len(request["search"]) > MAX_SEARCH_CHARACTERS:
        raise NegprobeError(
            f"The search is past the limit of {MAX_SEARCH_CHARACTERS:,} characters."
        )
    results = _narrowed(request, results, models)
    search = Search(request["search"], _OUTCOMES[request["outcome"]], request["verb"])
    part = part._replace(series=list(dict.fromkeys(part.series)))
    size, page = 5 if request.is_slide else 20, int(request["p"])
    found = results.page(part.series, search, size, (page - 1) * size, models)
    if not (found.rows and models):
        raise NegprobeError(
            "No stored sentence matches. Clear the search, the outcome or a filter, or add what "
            "is missing with `negprobe run MODEL`."
        )
    pages = math.ceil(found.matching / size)
    place = f"{counted(found.matching, 'sentence')}; page {min(page, pages):,} of {pages:,}"
    return View(
        "sentences",
        QUESTION,
        f"{_which(request, results, part, found.models)}: {_tally(found)}",
        body=sentence_table(request, found.rows),
        notes=[place],
        reading=[_READING],
        models=[model for model in models if model in found.models],
        evidence=Evidence(results, {"": part}, search),
    )


def _which(request: Request, results: Results, part: Part, models: Sequence[str]) -> str:
    names = list(map(request.label, models))
    words = [listed(names) if len(models) <= 2 else counted(len(models), "model")]
    if not part.series[0].item_set:
        selection = results.selection
        words += [listed([*map(plain_words.plural, selection.professions)], 3)]
        words += [
            listed(selection.sectors, 3),
            f"{selection.gender} names" * bool(selection.gender),
        ]
    labels = {"verb": "the verb", "search": "with"}
    words += [part.words, *(f"{label} “{request[k]}”" for k, label in labels.items() if request[k])]
    return ", ".join(filter(None, words))


def _tally(found: Page) -> str:
    """It counts every outcome, whichever is listed."""
    if found.graded:
        return f"{found.wrong:,} wrong of {found.graded:,}"
    return counted(found.answered, "sentence")
