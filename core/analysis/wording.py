"""How numbers and models are put into words, alike on pages, in figures and in the terminal."""

from ..scoring import Standing
from ..scoring.kinds import kind_named
from ..store.naming import has_stray_token
from ..store.records import ModelRow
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
    nouns = {"sentence": sentences, "profession": professions, "name": names}
    return ", ".join(counted(number, noun) for noun, number in nouns.items())


def model_marks(model: ModelRow, incomplete: bool = False) -> dict[str, str]:
    """How it is not measured like the others, and what each mark means."""
    kind = kind_named(model["kind"])
    marks = [
        (kind.mark, kind.caveat, bool(kind.mark)),
        ("stand-in", "our own model, trained on far less than the paper's", model["stand_in"]),
        (
            "stray token",
            "scored wrongly by an earlier version: run it again",
            has_stray_token(model),
        ),
        ("incomplete", "lacks some templates, ranks or people", incomplete),
    ]
    return {mark: meaning for mark, meaning, applies in marks if applies}


def model_label(model: ModelRow, incomplete: bool = False) -> str:
    marks = ", ".join(model_marks(model, incomplete))
    return f"{model['name']} ({marks})" if marks else model["name"]


def probability_in_words(probability: float) -> str:
    return f"{probability:.3f}" if probability >= 0.01 else f"{probability:#.2g}"


def standing_in_words(word: str, standing: Standing) -> str:
    rank = f"rank {standing.rank:,}" + ("" if standing.exact else " or lower")
    return f"'{word}': probability {probability_in_words(standing.probability)}, {rank}"


def visible_token(token: str) -> str:
    """A token that is only space, or a control character, spelt out."""
    return token if token.strip() and token.isprintable() else repr(token)
