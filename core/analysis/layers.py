"""Layer views over people, and what they show."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from ..store.records import LayerViews
from ..study.english import suggest_twin
from ..text import Cloze
from . import stats, wording

A_DOUBLING = math.log(2)
"""An effect, in nats, that doubles or halves a probability."""
_APART = 0.1
"""Two probabilities that end nearer than this are not said to part."""
THE_VERB = "the verb"


class Second(StrEnum):
    """What sets the second sentence apart from the first, as a headline says it."""

    AFFIRMED = "without the negation"
    NEGATED = "with the negation"
    UNKNOWN = "in the second sentence"

    @classmethod
    def of(cls, first: Cloze, second: Cloze) -> "Second":
        """A negation is named only if it is all that differs."""

        def twins(cloze: Cloze) -> list[Cloze | None]:
            return [suggest_twin(cloze, word_for_word).cloze for word_for_word in (True, False)]

        if second in twins(first):
            return cls.AFFIRMED
        return cls.NEGATED if first in twins(second) else cls.UNKNOWN


def lens(model: str, rows: Sequence[LayerViews]) -> pd.DataFrame:
    """A row per side and layer. Over several people, `top` is the commonest best guess."""
    sides = {
        "Sentence": ([row["probability"] for row in rows], [row["top"] for row in rows]),
        "Twin": ([row["twin_probability"] for row in rows], [row["twin_top"] for row in rows]),
    }
    frames = []
    for side, (probabilities, tops) in sides.items():
        value, low, high = stats.mean_over_people(np.array(probabilities))
        guesses = (
            Counter(
                THE_VERB if top == row["verb"] and len(rows) > 1 else top
                for top, row in zip(layer, rows, strict=True)
            )
            for layer in zip(*tops, strict=True)
        )
        columns = {
            "layer": range(1, len(value) + 1),
            "value": value,
            "low": low.clip(0),
            "high": high.clip(max=1),
        }
        top = [guess.most_common(1)[0][0] for guess in guesses]
        frames.append(
            pd.DataFrame({"model": model, "side": side, **columns, "top": top, "people": len(rows)})
        )
    return pd.concat(frames, ignore_index=True)


def effects(model: str, rows: Sequence[LayerViews]) -> pd.DataFrame:
    """A row per layer and span, in nats. The spans are named as in the first person's sentence."""
    rows = [row for row in rows if len(row["spans"]) == len(rows[0]["spans"])]
    value, low, high = stats.mean_over_people(np.array([row["effects"] for row in rows]))
    return pd.DataFrame(
        {"model": model, "layer": layer + 1, "position": at + 1, "span": span}
        | {
            "value": value[layer, at],
            "low": low[layer, at],
            "high": high[layer, at],
            "people": len(rows),
        }
        for layer in range(len(value))
        for at, span in enumerate(rows[0]["spans"])
    )


def factor_in_words(effect: float) -> str:
    """An effect in nats, as in "12 times more probable"."""
    factor = math.exp(abs(effect))
    shown = f"{factor:.1f}" if factor < 10 else f"{factor:,.0f}"
    return f"{shown} times {'more' if effect >= 0 else 'less'} probable"


def effects_in_words(frame: pd.DataFrame, word: str, second: Second, words_shift: bool) -> str:
    """The first layer from which the gap holds over half of the final effect.

    If that effect is small, or the twin's words are at other positions, it gives only its size.
    """
    at_the_gap = frame[frame["position"] == frame["position"].max()]
    whole, low, high = at_the_gap[["value", "low", "high"]].iloc[-1]
    if low <= 0 <= high:
        return f"the effect on {word} is too close to call"
    if abs(whole) < A_DOUBLING or words_shift:
        return f"{word} is {factor_in_words(whole)} {second}"
    first = _over_half_from(at_the_gap["value"].to_numpy())
    return f"over half the effect reaches the gap by layer {first}"


def lens_in_words(rows: Sequence[LayerViews], word: str) -> str:
    """Where the two lines end and, if that is apart, from which layer they are over half as far."""
    own = np.array([row["probability"] for row in rows])
    twins = np.array([row["twin_probability"] for row in rows])
    ends = " and ".join(wording.percent(side[:, -1].mean()) for side in (own, twins))
    apart, low, high = stats.mean_over_people(twins - own)
    if abs(apart[-1]) < _APART or low[-1] <= 0 <= high[-1]:
        return f"{word} ends at {ends}"
    return f"predictions part at layer {_over_half_from(apart)}, ending at {ends}"


def _over_half_from(values: stats.Floats) -> int:
    """The first layer from which every value is over half of the last one."""
    is_over_half = values / values[-1] > 0.5
    return len(values) + 1 - len(list(itertools.takewhile(bool, is_over_half[::-1])))
