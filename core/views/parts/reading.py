"""The paragraphs of "How to read this", and the table of "The numbers", that figures share."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from ...analysis import items, replies, wording
from ...analysis.estimates import DIFFERENCE, EstimateRow
from ...analysis.series import Series
from ...text import counted, listed
from ..request import Request
from . import markup, plain_words

_HEADLINES = (
    "A headline names a change, or a best, only if the paired 95% interval supports it, after "
    "Holm's correction for the rows that are drawn. “Too close to call” does not mean that there "
    "is no difference."
)
_ON_TEMPLATES = (
    "An interval treats professions and names as a sample, since sentences that share them are "
    "alike. Within one profession only the names are sampled. Every template weighs the same, or "
    "in a figure by verb every sentence. A difference uses only the people that both of its sides "
    "were run on."
)
_ON_ITEMS = (
    "An item's sentence is right when the model finds its true word more probable than the other "
    "one. A chat model is shown both words and asked to choose, and any other reply counts as "
    "wrong. An interval treats the groups of items that share their material as a sample."
)


def paragraphs(
    request: Request,
    series: Sequence[Series],
    rows: Sequence[EstimateRow],
    explanation: Sequence[str],
    defines: bool = True,
) -> list[str]:
    """All of "How to read this". The first paragraph of `explanation` says what the marks are.

    With `defines`, the usual definition of a value comes before it.
    """
    of_templates = [one for one in series if not one.item_set]
    item_sets = list(dict.fromkeys(one.item_set for one in series if one.item_set))
    results = request.only(*dict.fromkeys(row["model"] for row in rows)).results
    definition = _definition(request, series[0]) if defines else ""
    caption = f"{definition} {explanation[0]} Pale bands are 95% intervals. {counts(rows)}"
    found = [caption.strip(), *filter(None, explanation[1:]), _HEADLINES]
    if of_templates:
        found += [_ON_TEMPLATES, *replies.caveats(results, of_templates)]
    if item_sets:
        found += [_ON_ITEMS, *(text for one in item_sets for text in items.caveats(results, one))]
    return [*found, *about_the_models(request, rows)]


def _definition(request: Request, series: Series) -> str:
    if series.same_top:
        return "Values are the share of items whose top word stays the same when they are negated."
    if series.item_set:
        return (
            "Values are the share of sentences in which a model picks the right one of two words. "
            "Guessing scores 50%."
        )
    if plain_words.is_graded(request):
        return "Values are the mean probability that a model gives to the sentence's own verbs."
    return (
        "Values are the share of sentences in which a model's top word for the gap repeats a verb "
        "of the sentence. That is wrong where the verb was ruled out."
    )


def counts(rows: Sequence[EstimateRow]) -> str:
    """How many sentences, professions and names the rates rest on."""

    def between(numbers: Sequence[int], noun: str) -> str:
        least, most = min(numbers), max(numbers)
        return counted(most, noun) if least == most else f"{least:,} to {counted(most, noun)}"

    rates = [row for row in rows if row["expects"] != DIFFERENCE] or rows
    text = f"Each value rests on {between([row['sentences'] for row in rates], 'sentence')}"
    if not all(row["professions"] for row in rates):
        return f"{text}."
    professions = between([row["professions"] for row in rates], "profession")
    return f"{text}, over {professions} and {between([row['names'] for row in rates], 'name')}."


def about_the_models(request: Request, rows: Sequence[EstimateRow]) -> list[str]:
    """How the models shown differ in kind, and which of the chosen ones are not shown."""
    shown = list(dict.fromkeys(row["model"] for row in rows))
    results, meanings = request.results, dict[str, list[str]]()
    for model in shown:
        for meaning in wording.model_marks(results.stored_models[model]).values():
            meanings.setdefault(meaning, []).append(request.label(model))
    found = [f"{listed(models, 8)}: {meaning}." for meaning, models in meanings.items()]
    if any(row["incomplete"] for row in rows):
        found.append(
            "A model marked * was run on only some of the professions, as `run --quick` does. One "
            "marked † lacks some of these sentences, or usable replies to them. `negprobe run "
            "MODEL` adds any that were never asked."
        )
    return found


def numbers_table(
    request: Request, rows: Sequence[EstimateRow], names: Mapping[str, str]
) -> Markup:
    """`names` has the reader's words for the rows' series."""
    cells = [
        (
            request.label(row["model"]),
            names.get(row["series"], row["series"]),
            wording.estimate(row),
            wording.counts(row),
        )
        for row in rows
    ]
    return markup.table(["Model", "Of", "Value (95% interval)", "From"], cells)
