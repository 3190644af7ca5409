"""Layer views over people, and what they show."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..store.records import LayerViews
from . import stats, wording

A_DOUBLING = math.log(2)
"""An effect, in nats, that doubles or halves a probability."""
THE_VERB = "the verb"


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


def effects_in_words(frame: pd.DataFrame, model: str, word: str, words_shift: bool = False) -> str:
    """The first layer from which the gap holds over half of the final effect.

    If that effect is small, or the twin's words are at other positions, it gives only its size.
    """
    at_the_gap = frame["value"][frame["position"] == frame["position"].max()].to_numpy()
    whole, last = float(at_the_gap[-1]), len(at_the_gap)
    if abs(whole) < A_DOUBLING or words_shift:
        return f"Without the negation, {model} finds {word} {factor_in_words(whole)}"
    holds_half = at_the_gap / whole > 0.5
    first = last + 1 - len(list(itertools.takewhile(bool, holds_half[::-1])))
    return f"In {model}, most of the effect reaches the gap at layer {first}"


def lens_in_words(frame: pd.DataFrame, model: str, word: str) -> str:
    """Where the two lines end."""
    own, twins = (wording.percent(side["value"].iloc[-1]) for _, side in frame.groupby("side"))
    return f"{model} ends by giving {word} {own} when negated, {twins} when not"
