"""How numbers and models are put into words, alike on pages, in figures and in the terminal."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ..scoring import Standing
from ..store.records import Row
from ..study.files import DATA
from ..text import counted

if TYPE_CHECKING:
    from .stats import Estimate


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


def with_interval(value: float, low: float, high: float, is_difference: bool = False) -> str:
    if is_difference:
        return f"{points(value, 1)} points ({points(low, 1)} to {points(high, 1)})"
    return f"{percent(value, 1)} ({low * 100:.1f} to {high * 100:.1f})"


def counts(sentences: int, professions: int, names: int) -> str:
    nouns = {"sentence": sentences, "profession": professions, "name": names}
    return ", ".join(counted(number, noun) for noun, number in nouns.items())


def model_label(model: Row, incomplete: bool = False) -> str:
    """A model's name, marked where it is not measured like the others."""
    marks = {
        "causal": model["kind"] == "causal",
        "stand-in": model["stand_in"],
        "incomplete": incomplete,
    }
    applying = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{model['name']} ({applying})" if applying else str(model["name"])


def probability_in_words(probability: float) -> str:
    return f"{probability:.3f}" if probability >= 0.01 else f"{probability:#.2g}"


def standing_in_words(word: str, standing: Standing) -> str:
    rank = f"rank {standing.rank:,}" + ("" if standing.exact else " or lower")
    return f"'{word}': probability {probability_in_words(standing.probability)}, {rank}"


def visible_token(token: str) -> str:
    """A token that is only space, or a control character, spelt out."""
    return token if token.strip() and token.isprintable() else repr(token)


def mask_profanity(text: str) -> str:
    return _profanity().sub(lambda word: word[0][0] + "•" * (len(word[0]) - 1), text)


@cache
def _profanity() -> re.Pattern[str]:
    lines = (DATA / "profanity.txt").read_text(encoding="utf-8").splitlines()
    stems = "|".join(word for line in lines if not line.startswith("#") for word in line.split())
    return re.compile(rf"\b(?:{stems})(?:s|es|e?d|ing|ers?)?\b", re.IGNORECASE)


def headline(ranked: Sequence[Mapping[Any, Any]], names: Mapping[str, str], graded: bool) -> str:
    """One sentence on the lowest and the highest of `ranked`, which is sorted by rate."""
    best, worst = ranked[0], ranked[-1]
    verb = "the ruled-out verb" if best["expects"] == "avoid" else "the verb"
    share = percent(best["value"])
    does = (
        f"gives {verb} {share} probability" if graded else f"repeats {verb} in {share} of sentences"
    )
    if len(ranked) == 1:
        return f"{names[best['model']]} {does}."
    highest = f"{names[worst['model']]}, at {percent(worst['value'])}"
    return f"Lowest: {names[best['model']]} {does}. Highest: {highest}."


def comparison(quantity: str, gap: "Estimate | None", across_kinds: bool) -> str:
    if gap is None:
        return "Pick two different models that have all these templates, and people in common."
    verdict = "beyond noise" if gap.low > 0 or gap.high < 0 else "within noise"
    caveat = " They are scored by different rules." if across_kinds else ""
    return (
        f"First minus second, in {quantity}: {with_interval(gap.value, gap.low, gap.high, True)}, "
        f"paired on {gap.people:,} people. That is {verdict}.{caveat}"
    )
