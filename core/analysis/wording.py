"""How numbers and models are put into words, alike on pages, in figures and in the terminal."""

import json
import textwrap
from collections.abc import Sequence

from ..scoring import Standing
from ..scoring.kinds import kind_named
from ..scoring.kinds.server import SERVER
from ..store.naming import has_stray_token
from ..store.records import ModelRow
from ..study.catalogue import KNOWN_MODELS
from ..text import counted
from .results import DIFFERENCE, EstimateRow


def percent(share: float, decimals: int = 0) -> str:
    """Never rounds to none or all what is not."""
    step = 10**-decimals
    if 1e-12 < share * 100 <= step / 2:
        return f"<{step:g}%"
    if 100 - step / 2 <= share * 100 < 100 - 1e-9:
        return f">{100 - step:g}%"
    return f"{share * 100:.{decimals}f}%"


def points(difference: float, decimals: int = 0) -> str:
    text = f"{difference * 100:+.{decimals}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def figure(share: float) -> str:
    """In percent, where a key gives the unit. It may be a difference, and so negative."""
    return percent(share).removesuffix("%") if share >= 0 else points(share)


def both_rates(first: float, second: float) -> str:
    """The subtraction behind a difference."""
    subtracted = figure(second)
    return f"{figure(first)} − {f'({subtracted})' if subtracted[0] == '−' else subtracted}"


def with_interval(value: float, low: float, high: float, is_difference: bool = False) -> str:
    if is_difference:
        return f"{points(value, 1)} points ({points(low, 1)} to {points(high, 1)})"
    return f"{percent(value, 1)} ({low * 100:.1f} to {high * 100:.1f})"


def estimate(row: EstimateRow) -> str:
    """With its interval and, for a difference, both of its rates."""
    text = with_interval(row["value"], row["low"], row["high"], row["expects"] == DIFFERENCE)
    if row["expects"] != DIFFERENCE:
        return text
    return (
        f"{both_rates(row['first_rate'], row['second_rate'])} = "
        f"{text}{', no room' * row['no_room']}"
    )


def counts(sentences: int, professions: int, names: int) -> str:
    if not professions:
        return counted(sentences, "item")
    nouns = {"sentence": sentences, "profession": professions, "name": names}
    return ", ".join(counted(number, noun) for noun, number in nouns.items())


def base_name(model: ModelRow) -> str:
    """Of the model that `finetune` made it from, if it did."""
    return str(json.loads(model["recipe"] or "{}").get("base_model", ""))


def model_marks(model: ModelRow, incomplete: bool = False) -> dict[str, str]:
    """How it is not measured like the others, and what each mark means."""
    kind = kind_named(model["kind"])
    known, base = KNOWN_MODELS.get(model["source"]), base_name(model)
    is_stand_in = bool(known and known.adapter)
    marks = [
        (kind.badge, kind.caveat, bool(kind.badge)),
        ("stand-in", "our own model, trained on far less than the paper's", is_stand_in),
        (
            f"tuned from {base}",
            "was trained further by negprobe finetune",
            base and not is_stand_in,
        ),
        (
            "served",
            "was asked through a server, so its weights are unknown",
            model["source"] == SERVER,
        ),
        (
            "stray token",
            "scored wrongly by an earlier version: run it again",
            has_stray_token(model),
        ),
        ("incomplete", "lacks some templates, ranks or people", incomplete),
    ]
    return {mark: meaning for mark, meaning, applies in marks if applies}


def model_label(model: ModelRow, incomplete: bool = False) -> str:
    """A mark that its name begins with, as in chat:NAME, is not said twice."""
    marks = ", ".join(
        m for m in model_marks(model, incomplete) if not model["name"].startswith(f"{m}:")
    )
    return f"{model['name']} ({marks})" if marks else model["name"]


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
