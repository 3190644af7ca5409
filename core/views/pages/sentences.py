"""The stored sentences: all of them, or those behind a figure or one of its marks."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from ...analysis.results import Results
from ...analysis.series import Series, template_groups
from ...analysis.wording import verb_place
from ...errors import NegprobeError
from ...store import sentences as stored
from ...store.sentences import OutcomeFilter, Search
from ...text import counted, listed
from ..controls import Control, Query
from ..filters import FILTERS
from ..parts import markup, plain_words
from ..parts.sentence_table import sentence_table
from ..request import Request
from ..view import Part, View

QUESTION = "What exactly was asked and answered?"
MAX_SEARCH_CHARACTERS = 1_000
_OUTCOMES: dict[str, OutcomeFilter | None] = {
    "All": None,
    "Errors": "error",
    "Repeated": "repeated",
    "Not repeated": "not repeated",
    "Unusable": "unusable",
}
_FROM_A_MARK = ("figure", "part", "only", "verb", "answer", "job", "field", "names")
"""A click on a mark narrows this list by these, and leaves the shared filters alone."""
_READING = (
    "The sentence's own verbs are bold. The model's answer is in the gap, and is orange if it is "
    "an error. Under it are the model's top five words with their probabilities. For a causal "
    "model, the last four are the best among the candidates that were scored. Search finds any "
    "part of a sentence as it is shown."
)


def filters(_: Query) -> Collection[str]:
    return [key for key in FILTERS if key not in ("all", "measure")]


def controls(request: Request) -> list[Control]:
    query, results = request.query, request.results
    has_replies = any(results.kind(model).asked_in_words for model in results.stored_models)
    outcomes = [name for name in _OUTCOMES if has_replies or name != "Unusable"]
    found = [query.one("outcome", "Outcome", outcomes), query.text("search", "Search")]
    if not query.typed("figure"):
        groups = template_groups(request.suites, results.contents.templates)
        ranks = results.narrowed(models=()).ranks(request.suites)
        places = {str(rank): verb_place(rank) for rank in ranks}
        found += [query.many("templates", "Templates", list(groups))]
        found += [query.many("rank", "Verbs", places)]
    return [*found, *map(query.text, _FROM_A_MARK), query.page_number("p", "Page")]


def view(request: Request) -> View:
    results = request.results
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
    # Figures rank the models by their first rate, and so does this list.
    ranked = list(results.estimates(request.main_rates[:1]).sort_values("value")["model"])
    run = {row["model"] for row in results.coverage() if row["suite"] in request.suites}
    models = [model for model in dict.fromkeys([*ranked, *results.models]) if model in run]
    return _listing(request, results, models, Part(listed(what, 3), series), None)


def behind_a_figure(request: Request, figure_request: Request, figure: View) -> View:
    """The figure's own filters apply, since it may use fewer than this page offers."""
    chosen = figure.parts.get(request["part"])
    parts = [chosen] if chosen else list(figure.parts.values())
    series = list(dict.fromkeys(one for part in parts for one in part.series))
    # A difference is a part too, and would name its two sides again.
    words = [part.words for part in parts if len(part.series) == 1] or [parts[0].words]
    models = [model for model in figure.models if request["only"] in ("", model)]
    if request["only"] and not models:
        models = [request["only"]]
    outcome = figure.search.outcome if figure.search else None
    part = Part(listed(list(dict.fromkeys(words)), 3), series)
    shown = _listing(request, figure_request.results, models, part, outcome)
    back = markup.link(figure_request.link_here(), "← Back to the figure")
    everything = markup.link(request.link_to("sentences"), "Show all sentences")
    return replace(shown, example=markup.block("folds", back, everything))


def _narrowed(request: Request, results: Results, models: Sequence[str]) -> Results:
    results = results.narrowed(models=tuple(models))
    if request["job"]:
        results = results.narrowed(professions=(request["job"],))
    if request["field"]:
        results = results.narrowed(sectors=(request["field"],))
    return results.narrowed(gender=request["names"]) if request["names"] else results


def _listing(
    request: Request,
    results: Results,
    models: Sequence[str],
    part: Part,
    usual_outcome: OutcomeFilter | None,
) -> View:
    if len(request["search"]) > MAX_SEARCH_CHARACTERS:
        raise NegprobeError(
            f"The search is past the limit of {MAX_SEARCH_CHARACTERS:,} characters."
        )
    results = _narrowed(request, results, models)
    outcome = _OUTCOMES[request["outcome"]] or usual_outcome
    search = Search(request["search"], outcome, request["verb"], request["answer"])
    series: list[Series] = list(dict.fromkeys(part.series))
    size, page = 5 if request.is_slide else 20, int(request["p"])
    members = results.members(series)
    found = stored.page(
        results.path, results.selection, members, search, size, (page - 1) * size, models
    )
    if not (found.rows and models):
        raise NegprobeError(
            "No stored sentence matches. Clear the search, the outcome or a filter, or add what "
            "is missing with `negprobe run MODEL`."
        )
    pages = math.ceil(found.matching / size)
    place = f"{counted(found.matching, 'sentence')}; page {min(page, pages):,} of {pages:,}"
    return View(
        "sentences",
        f"{_which(request, results, part, found.models)}: {_tally(found)}",
        body=markup.join(sentence_table(request, found.rows), markup.block("paragraph", place)),
        reading=[_READING],
        models=models,
        parts={"": Part(part.words, series)},
        search=search,
        rows_from=results,
    )


def _which(request: Request, results: Results, part: Part, models: Sequence[str]) -> str:
    selection = results.selection
    words = [listed(models) if len(models) <= 2 else counted(len(models), "model")]
    words += [listed([*map(plain_words.plural, selection.professions)], 3)]
    words += [listed(selection.sectors, 3), f"{selection.gender} names" if selection.gender else ""]
    words.append(part.words)
    labels = {"verb": "the verb", "answer": "the answer", "search": "with"}
    words += [f"{label} “{request[key]}”" for key, label in labels.items() if request[key]]
    return ", ".join(filter(None, words))


def _tally(found: stored.Page) -> str:
    """It counts every outcome, whichever is listed."""
    if found.ruled_out == found.answered:
        return f"{counted(found.repeats, 'error')} in {found.answered:,}"
    if not found.ruled_out:
        return f"{counted(found.repeats, 'repeat')} in {found.answered:,}"
    return counted(found.answered, "sentence")
