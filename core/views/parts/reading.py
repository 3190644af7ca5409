"""The paragraphs of "How to read this", and the table of "The numbers", that figures share."""

from collections.abc import Mapping, Sequence

import pandas as pd
from markupsafe import Markup

from ...analysis import elicited, wording
from ...analysis.results import rows_of
from ...analysis.series import Series
from ...store import replies
from ...text import counted, listed
from ..request import Request
from . import markup, plain_words

_MANY_UNUSABLE = 0.05


def definition(request: Request, drawn: str) -> str:
    """The first paragraph. `drawn` says what this figure's marks are."""
    if plain_words.is_graded(request):
        measure = "Values are the mean probability that a model gives to the sentence's own verbs."
    else:
        measure = (
            "Values are the share of sentences in which a model's top word for the gap repeats a "
            "verb of the sentence. That is an error where the verb was ruled out."
        )
    return f"{measure} {drawn} Pale bands are 95% intervals."


def counts(frame: pd.DataFrame, thing: str = "value") -> str:
    """How many sentences, professions and names the rows of `frame` rest on."""

    def between(column: str, noun: str) -> str:
        least, most = frame[column].min(), frame[column].max()
        return counted(most, noun) if least == most else f"{least:,} to {counted(most, noun)}"

    return (
        f"Each {thing} rests on {between('sentences', 'sentence')}, over "
        f"{between('professions', 'profession')} and {between('names', 'name')}."
    )


def about_the_rates(request: Request, frame: pd.DataFrame, series: Sequence[Series]) -> list[str]:
    """What holds for every figure of the study's sentences."""
    intervals = (
        "An interval treats professions and names as a sample, since sentences that share them "
        "are alike. Within one profession only the names are sampled. Every template weighs "
        "the same, or in a figure by verb every sentence. A difference uses only the people that "
        "both of its sides were run on."
    )
    return [intervals, *about_the_models(request, frame), *_unusable(request, frame, series)]


def about_the_models(request: Request, frame: pd.DataFrame) -> list[str]:
    """How the models shown differ in kind, and which of the chosen ones are not shown."""
    shown = list(dict.fromkeys(frame["model"]))
    results, meanings = request.results, dict[str, list[str]]()
    for model in shown:
        for meaning in wording.model_marks(results.stored_models[model]).values():
            meanings.setdefault(meaning, []).append(model)
    paragraphs = [f"{listed(models, 8)}: {meaning}." for meaning, models in meanings.items()]
    if frame.filter(["incomplete", "is_sample"]).any(axis=None):
        paragraphs.append(
            "A model marked “sample” was run on only some of the professions, as `run --quick` "
            "does. One marked “incomplete” lacks some of these sentences, or usable replies to "
            "them. `negprobe run MODEL` adds any that were never asked."
        )
    if absent := [model for model in results.models if model not in shown]:
        paragraphs.append(
            f"Not shown: {listed(absent, 10)}. A figure leaves out the models that it has no "
            "results for, and may open on only some of the rest."
        )
    if plain_words.is_graded(request):
        paragraphs.append(
            "A causal model's probabilities are on another scale, so it is shown only on request."
        )
    return paragraphs


def _unusable(request: Request, frame: pd.DataFrame, series: Sequence[Series]) -> list[str]:
    asked = tuple(m for m in set(frame["model"]) if request.results.kind(m).asked_in_words)
    if not asked:
        return []
    results = request.results.narrowed(models=asked)
    bounds = replies.rate_bounds(results.path, results.selection, results.members(series))
    return elicited.unusable_replies(results, series) + [
        f"On {plain_words.sentences_of(request, series[number])}, {wording.percent(high - low)} "
        f"of {model}'s replies are unusable. Its rate could be from {wording.percent(low)} to "
        f"{wording.percent(high)}, depending on what they meant."
        for model, number, low, high in bounds
        if high - low > _MANY_UNUSABLE
    ]


def numbers_table(request: Request, frame: pd.DataFrame, names: Mapping[str, str]) -> Markup:
    """`names` has the reader's words for the frame's series."""
    has_ranks = frame["rank"].nunique() > 1
    rows = [
        (
            request.label(row["model"]),
            names.get(row["series"], row["series"]),
            *([row["rank"]] if has_ranks else []),
            wording.estimate(row),
            wording.counts(row["sentences"], row["professions"], row["names"]),
        )
        for row in rows_of(frame)
    ]
    rank = ["Rank"] if has_ranks else []
    return markup.table(["Model", "Of", *rank, "Value (95% interval)", "From"], rows)
