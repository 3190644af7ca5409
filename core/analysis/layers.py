"""Layer views over people, and what they show."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..store.records import LayerViews
from ..text import listed
from . import stats, wording

CARRIED_NATS = math.log(2)
"""The negation has reached the gap if it at least halves the word's probability there."""
APART, APART_IF_DOUBLE = 0.1, 0.02
"""Two probabilities have parted once they differ by this much."""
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


def at_the_gap(frame: pd.DataFrame) -> float:
    """The twin's whole effect. At the last layer every other span's is 0."""
    return float(frame["value"][frame["layer"] == frame["layer"].max()].sum())


def route(frame: pd.DataFrame, model: str, word: str) -> str:
    """Which span has the largest effect, from layer to layer."""
    whole = at_the_gap(frame)
    # Over people this is a geometric mean, which is not the ratio of their mean probabilities.
    typically = "typically " * bool(frame["people"].max() > 1)
    factor = math.exp(abs(whole))
    change = (
        f"{typically}{factor:,.{int(factor < 10)}f} times {'less' if whole > 0 else 'more'} "
        "probable"
    )
    if abs(whole) < CARRIED_NATS:
        return f"In {model} little of the difference reaches the gap: it makes {word} {change}"
    strongest = frame.loc[(frame["value"] * np.sign(whole)).groupby(frame["layer"]).idxmax()]
    runs = [
        list(run) for _, run in itertools.groupby(strongest.itertuples(), lambda row: row.position)
    ]
    *before, arrival = runs
    steps = (
        [f"is strongest on “{before[0][0].span}” up to layer {before[0][-1].layer}"]
        if before
        else []
    )
    between = dict.fromkeys(
        f"“{str(run[0].span).lstrip('., ')}”"
        for run in before[1:]
        if run[0].position != arrival[0].position
    )
    steps += [f"passes through {listed(list(between))}"] if between else []
    steps.append(f"peaks at the gap from layer {arrival[0].layer}")
    return f"In {model} the difference {listed(steps)}, where it makes {word} {change}"


def parting(frame: pd.DataFrame, model: str, word: str) -> str:
    own, twins = (side["value"].to_numpy() for _, side in frame.groupby("side"))
    ends = (
        f"{word} ends at {wording.probability_in_words(own[-1])}, against the twin's "
        f"{wording.probability_in_words(twins[-1])}"
    )
    is_double = np.maximum(own, twins) >= 2 * np.minimum(own, twins)
    apart = abs(own - twins) >= np.where(is_double, APART_IF_DOUBLE, APART)
    if not apart[-1]:
        return f"In {model} the two sentences end close together: {ends}"
    first = len(apart) - len(list(itertools.takewhile(bool, apart[::-1]))) + 1
    return f"In {model} the two sentences part at layer {first} of {len(apart)}: {ends}"
