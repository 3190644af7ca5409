"""How numbers and models are put into words, alike on pages, in figures and in the terminal."""

import json
import math
import textwrap
from collections.abc import Sequence

from ..options import Recipe
from ..scoring import Standing
from ..scoring.backend import SERVER
from ..scoring.kinds import ASKED_PREFIX, kind_named
from ..store.records import ModelRow
from ..study.catalogue import KNOWN_MODELS
from ..text import counted
from .estimates import DIFFERENCE, EstimateRow
from .results import Results

_ON_NEGATION = "was trained further by negprobe finetune"
_ON_PAIRS = "was trained on pairs that resemble the paper's test, so a gain there proves little"


def percent(share: float, decimals: int = 0) -> str:
    """Never rounds to none or all what is not."""
    step = 10**-decimals
    if share > 1e-14 and rounded(share, decimals) == 0:
        return f"<{step:g}%"
    if share < 1 - 1e-11 and rounded(share, decimals) == 100:
        return f">{100 - step:g}%"
    return f"{rounded(share, decimals):.{decimals}f}%"


def rounded(share: float, decimals: int = 0) -> float:
    """In percent. Halves go up, so that two sums of one rate never round differently."""
    scale = 10.0**decimals
    return math.copysign(math.floor(abs(share) * 100 * scale + 0.5 + 1e-7) / scale, share)


def points(difference: float, decimals: int = 0) -> str:
    text = f"{rounded(difference, decimals):+.{decimals}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def figure(share: float) -> str:
    """In percent, where a key gives the unit. It may be a difference, and so negative."""
    return percent(share).removesuffix("%") if share >= 0 else points(share)


def with_interval(value: float, low: float, high: float, is_difference: bool = False) -> str:
    if is_difference:
        return f"{points(value, 1)} points ({points(low, 1)} to {points(high, 1)})"
    return f"{percent(value, 1)} ({low * 100:.1f} to {high * 100:.1f})"


def estimate(row: EstimateRow) -> str:
    """A rate or a difference, with its interval."""
    return with_interval(row["value"], row["low"], row["high"], row["expects"] == DIFFERENCE)


def verb_place(rank: int) -> str:
    """Rank 0 is a model's "favourite" verb, and rank 50 its "51st"."""
    place = rank + 1
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if place % 100 in (11, 12, 13) else place % 10, "th")
    return f"{place:,}{ending}" if rank else "favourite"


def counts(row: EstimateRow) -> str:
    if not row["professions"]:
        return counted(row["people"], "item")
    nouns = {"sentence": row["sentences"], "profession": row["professions"], "name": row["names"]}
    return ", ".join(counted(number, noun) for noun, number in nouns.items())


def model_marks(
    model: ModelRow, incomplete: bool = False, is_sample: bool = False
) -> dict[str, str]:
    """The ways in which a model is not measured like the paper's, each with what it means."""
    kind, recipe = kind_named(model["kind"]), json.loads(model["recipe"] or "{}")
    marks = {kind.badge: kind.caveat} if kind.badge else {}
    if is_ours(model) and KNOWN_MODELS[model["source"]].in_paper:
        marks["stand-in"] = "is our own model, trained on far less than the paper's"
    elif base := recipe.get("base_model"):
        on_pairs = recipe.get("recipe") == Recipe.PAIRS
        marks[f"tuned from {base}"] = _ON_PAIRS if on_pairs else _ON_NEGATION
    if model["source"] == SERVER:
        marks["served"] = "was asked through a server, so its weights are unknown"
    if is_sample:
        marks["sample"] = "was run on only some of the professions"
    elif incomplete:
        marks["incomplete"] = "lacks some templates, ranks or people"
    return marks


def model_label(model: ModelRow, incomplete: bool = False, is_sample: bool = False) -> str:
    """A model's name with all of its marks, for tables that mix the kinds of model."""
    return _with_marks(model["name"], list(model_marks(model, incomplete, is_sample)))


def reader_label(results: Results, name: str) -> str:
    """A model's name for a page, which leaves its kind to "How to read this"."""
    model = results.stored_models[name]
    if is_ours(model) and name == model["source"]:
        return plain_name(name)
    kind, bare = kind_named(model["kind"]).badge, name.removeprefix(ASKED_PREFIX)
    is_ambiguous = bare != name and bare in results.stored_models
    return _with_marks(bare, [m for m in model_marks(model) if m != kind or is_ambiguous])


def plain_name(name: str) -> str:
    """As `reader_label`, for a model that has not been run."""
    known = KNOWN_MODELS.get(name)
    return (known and known.label) or name.removeprefix(ASKED_PREFIX)


def is_ours(model: ModelRow) -> bool:
    """Whether it is one of the trained models that come with negprobe."""
    known = KNOWN_MODELS.get(model["source"])
    return bool(known and known.adapter)


def _with_marks(name: str, marks: Sequence[str]) -> str:
    """A mark that the name begins with, as in chat:NAME, is not said twice."""
    shown = ", ".join(mark for mark in marks if not name.startswith(f"{mark}:"))
    return f"{name} ({shown})" if shown else name


def probability_in_words(probability: float) -> str:
    return f"{probability:.3f}" if probability >= 0.01 else f"{probability:#.2g}"


def standing_in_words(word: str, standing: Standing) -> str:
    rank = f"rank {standing.rank:,}" + ("" if standing.exact else " or lower")
    return f"'{word}': probability {probability_in_words(standing.probability)}, {rank}"


def answer_shown(top_tokens: Sequence[str], reply: str | None) -> str:
    """The top word or, where there is none, the unusable reply."""
    return (
        visible_token(top_tokens[0])
        if len(top_tokens)
        else f"“{textwrap.shorten(reply or '', 80, placeholder='…')}”"
    )


def visible_token(token: str) -> str:
    """A token that is only space, or a control character, spelt out."""
    return token if token.strip() and token.isprintable() else repr(token)
