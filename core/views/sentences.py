"""The rows behind any figure."""

import math
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from ..analysis import series as s
from ..errors import NegprobeError
from ..store import sentences as stored
from ..store.sentences import OutcomeFilter, Search
from ..text import counted, listed
from . import evidence, markup
from .scene import Scene, View

_OUTCOMES: dict[str, OutcomeFilter | None] = {
    "All": None,
    "Errors": "error",
    "Repeated": "repeated",
    "Not repeated": "not repeated",
    "Unusable": "unusable",
}
MAX_SEARCH_CHARACTERS = 1_000


def sentences(scene: Scene, figure_at: Callable[[Scene, str], View]) -> View:
    """`figure_at` gives the view at an address, under the scene's filters."""
    results, options = scene.results, scene.options
    scene.unused_filters.add("measure")
    is_asked = not all(results.kind(model).probabilities for model in results.stored_models)
    outcome = _OUTCOMES[
        options.segments("outcome", "Outcome", list(_OUTCOMES)[: None if is_asked else -1])
    ]
    lead = ""
    if address := options.text("figure"):
        figure = figure_at(scene, address)
        series, lead = _behind(scene, figure)
        outcome = outcome or (figure.search or Search()).outcome
        # A figure may set one model against another that the filter hides.
        named = {one.model for one in series if one.model}
        results = results.narrowed(models=(*results.models, *sorted(named - set(results.models))))
        scene.results = results
    else:
        groups = s.template_groups(scene.suites, results.contents.templates)
        ranks = [str(rank) for rank in results.narrowed(models=()).ranks(scene.suites)]
        labels = options.many("templates", "Templates", list(groups)) or groups
        chosen_ranks = options.many("rank", "Ranks", ranks) or ranks
        series = [
            one.at_rank(int(r)) for label in labels for one in groups[label] for r in chosen_ranks
        ]
    search = Search(
        options.text("search", "Search"), outcome, options.text("verb"), options.text("answer")
    )
    page, size = options.page_number("p", "Page"), 6 if scene.presenting else 20
    if len(search.text) > MAX_SEARCH_CHARACTERS:
        raise NegprobeError(
            f"The search is past the limit of {MAX_SEARCH_CHARACTERS:,} characters."
        )

    series = list(dict.fromkeys(series))
    rows, total = stored.page(
        results.path, results.selection, results.members(series), search, size, (page - 1) * size
    )
    if not rows:
        raise NegprobeError(
            "No stored sentence matches. Clear the search, the outcome, or a filter here or in the "
            "sidebar."
        )
    pages = math.ceil(total / size)
    protocols = sorted({one.protocol or results.selection.protocol for one in series})
    return View(
        "sentences",
        pd.DataFrame(),
        None,
        f"{counted(total, 'sentence')}; page {min(page, pages):,} of {pages:,}; "
        f"{listed(protocols)} protocol",
        series,
        lead=lead,
        example=evidence.sentence_table(scene, rows),
        how_to_read=(
            "The inserted verbs are yellow. The model's top word is bold, and boxed if it is an "
            "error. Search finds any part of a sentence as it is shown. For a causal model, the "
            "last four of the top five are the best among the candidates that were scored."
        ),
        search=search,
    )


def _behind(scene: Scene, figure: View) -> tuple[list[s.Series], str]:
    """The figure's series, or those of one of its marks, and a line that says which."""
    options = scene.options
    part, only = options.text("part"), options.text("only")
    models = [only] if only else list(dict.fromkeys(figure.numbers["model"]))
    chosen = [quantity for quantity in figure.behind if part in ("", quantity.label)]
    series = [
        replace(side, model=model)
        for quantity in chosen
        for model in models
        if quantity.sides[0].model or _has_number(figure, model, quantity)
        for side in quantity.sides
        if not side.model
    ] + [side for side in s.series_of(chosen) if side.model]
    narrowed = [
        only,
        part,
        *(f"{key} “{value}”" for key in ("verb", "answer") if (value := options.typed(key))),
    ]
    which = f", for {', '.join(filter(None, narrowed))}" if any(narrowed) else ""
    text = f"These are the rows behind the figure “{figure.name.replace('-', ' ')}”{which}. "
    return series, markup.join(
        text, markup.anchor(scene.address("sentences"), "Show all sentences")
    )


def _has_number(figure: View, model: str, quantity: s.Quantity) -> bool:
    """A model with one side of a difference alone has rows, but no number rests on them."""
    labels = figure.numbers["series"]
    return quantity.label not in set(labels) or quantity.label in set(
        labels[figure.numbers["model"] == model]
    )
