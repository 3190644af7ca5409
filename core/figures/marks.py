"""One panel of estimates, a row each.

A rate that should be low is a solid bar, one that should be high is hatched, and one with no
expectation is dotted. A difference is a diamond beside a zero line, with both of its rates.
"""

from collections.abc import Callable, Sequence

from ..analysis import wording
from ..analysis.results import DIFFERENCE, EstimateRow
from .style import NEUTRAL, Look, Spec, hover, plain, smaller, whiskers

Link = Callable[[EstimateRow], str]
"""The address that a click on a row's mark leads to."""

NO_ROOM_KEY = "† no room: a rate was already within 10 points of the end, so this is no evidence"
_PATTERNS = {"avoid": "", "repeat": "/", "unknown": "."}


def key(rows: Sequence[EstimateRow]) -> list[str]:
    entries = {
        "Whiskers: 95% intervals": True,
        NO_ROOM_KEY: any(row["no_room"] for row in rows),
        "✱ survives Holm's correction": any(row.get("marked") for row in rows),
    }
    return [entry for entry, applies in entries.items() if applies]


def value_text(row: EstimateRow) -> tuple[str, str]:
    """The value with its marks and, for a difference, the subtraction."""
    marks = "†" * row["no_room"] + " ✱" * row.get("marked", False)
    if row["expects"] != DIFFERENCE:
        return wording.percent(row["value"]) + marks, ""
    return wording.points(row["value"]) + marks, wording.both_rates(
        row["first_rate"], row["second_rate"]
    )


def label_pixels(rows: Sequence[EstimateRow], look: Look) -> float:
    return look.font * 0.9 + max(
        look.pixels(value) * 1.25 + look.pixels(rates and f" ({rates})", look.small)
        for value, rates in map(value_text, rows)
    )


def traces(
    rows: Sequence[EstimateRow], positions: Sequence[float], look: Look, link: Link | None
) -> list[Spec]:
    expects, colours = rows[0]["expects"], [look.colour(row["model"]) for row in rows]
    at: Spec = {"x": [row["value"] for row in rows], "y": list(positions)}
    marks = at | {
        "name": rows[0]["series"],
        "customdata": [row["model"] for row in rows],
        "hovertext": [hover(row, row["series"], look) for row in rows],
        "hoverinfo": "text",
        "meta": {"links": [link(row) if link else "" for row in rows]},
    }
    marker: Spec = {"color": colours, "line": {"color": colours, "width": 1.5}}
    if expects == DIFFERENCE:
        marker |= {"symbol": "diamond", "size": look.font * 0.7}
        marks |= {"type": "scatter", "mode": "markers"}
    else:
        if shape := _PATTERNS[expects]:
            pattern = {"shape": shape, "bgcolor": "rgba(0,0,0,0)", "fgcolor": colours}
            marker["pattern"] = pattern | {"size": look.font / 2, "solidity": 0.3}
        marks |= {"type": "bar", "orientation": "h", "width": 0.62}
    texts = [
        "\u00a0" * (3 if rates else 2)
        + plain(value)
        + (smaller(f" ({rates})", look) if rates else "")
        for value, rates in map(value_text, rows)
    ]
    ends = [max(row["high"], 0) for row in rows]
    # A trace of their own, so that a diamond cannot hide a short interval.
    intervals = {"type": "scatter", "mode": "none", "hoverinfo": "skip", "error_x": whiskers(rows)}
    return [
        marks | {"marker": marker},
        intervals | at,
        text_trace(ends, positions, texts, look.font),
    ]


def text_trace(x: Sequence[float], y: Sequence[float], texts: Sequence[str], size: int) -> Spec:
    return {
        "type": "scatter",
        "mode": "text",
        "hoverinfo": "skip",
        "cliponaxis": False,
        "x": list(x),
        "y": list(y),
        "text": list(texts),
        "textposition": "middle right",
        "textfont": {"size": size},
    }


def value_axis(alike: Sequence[EstimateRow], look: Look, pixels: float) -> Spec:
    """`alike` are all the figure's rates, or all its differences, so that they share a scale."""
    usable = max(pixels - label_pixels(alike, look), pixels / 4)
    if alike[0]["expects"] == DIFFERENCE:
        low = min(-0.02, *(row["low"] for row in alike))
        high = max(0.02, *(row["high"] for row in alike))
        per_pixel = (high - low) / (usable - look.font / 2)
        apart = look.pixels("+100  ", look.small) * per_pixel * 100
        step = next((step for step in (5, 10, 20, 25, 50, 100) if step > apart), 200)
        ticks = [tick / 100 for tick in range(-200, 201, step) if low <= tick / 100 <= high]
        texts, low = list(map(wording.points, ticks)), low - per_pixel * look.font / 2
    else:
        low, high, per_pixel = 0, 1, 1 / usable
        ticks = [0, 0.5, 1] if usable > look.pixels("0  50  100%  ") else [0, 1]
        texts = [f"{tick * 100:.0f}{'%' if tick == 1 else ''}" for tick in ticks]
    return look.axis(
        range=[low, high + per_pixel * (pixels - usable)],
        tickvals=ticks,
        ticktext=texts,
        tickfont={"size": look.small},
        showgrid=True,
        zeroline=True,
        zerolinecolor=NEUTRAL,
    )
