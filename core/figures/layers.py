"""The two pictures of a model's inside. Layers go upwards, and models stand side by side."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from .grids import DIVERGING
from .marks import text_trace
from .style import INK, Look, Spec, axes_of, lines, placed, plain, shares, shortened

_NEGATED, _TWIN = "#D55E00", "#1F77C4"


class _Panel(NamedTuple):
    traces: list[Spec]
    axis: Spec
    captions: list[tuple[float, list[str]]]
    """Under the panel: where each is centred, as a share of its width, and its lines."""


Draw = Callable[[pd.DataFrame, float, list[int]], _Panel]
"""One model's rows, a width in pixels and the layers that have room for text, to its panel."""


def effect_maps(
    frame: pd.DataFrame, look: Look, labels: dict[str, str], key: Sequence[str]
) -> go.Figure:
    full = max(1.0, frame["value"].abs().max())

    def draw(rows: pd.DataFrame, pixels: float, labelled: list[int]) -> _Panel:
        spans = list(rows["span"][rows["layer"] == 1])
        hovers = rows.assign(
            text=[_hover(row, f"“{row['span']}”", "{:+.2f}") for _, row in rows.iterrows()]
        )
        z, texts = (
            hovers.pivot(index="layer", columns="position", values=v).to_numpy().tolist()
            for v in ("value", "text")
        )
        cells = {
            "type": "heatmap",
            "z": z,
            "x0": 1,
            "y0": 1,
            "zmin": -full,
            "zmax": full,
            "xgap": 3,
            "ygap": 1,
        }
        cells |= {"colorscale": list(zip((0, 0.5, 1), DIVERGING, strict=True)), "showscale": False}
        shown = rows[rows["layer"].isin(labelled) & (rows["value"].abs() >= 0.05)]
        figures = [f"{value:+.1f}".replace("-", "−") for value in shown["value"]]
        values = text_trace(list(shown["position"]), list(shown["layer"]), figures, look.small)
        values |= {"textposition": "middle center", "textfont": {"size": look.small, "color": INK}}
        captions = [
            ((at + 0.5) / len(spans), look.wrap(span, pixels / len(spans) - 2, 4))
            for at, span in enumerate(spans)
        ]
        axis = look.axis(range=[0.5, len(spans) + 0.5], showticklabels=False)
        return _Panel([cells | {"hovertext": texts, "hoverinfo": "text"}, values], axis, captions)

    scale = (
        f"one scale for all: blue raises it, up to +{full:.1f}; orange lowers it; +0.7 doubles it"
    )
    return _side_by_side(frame, look, labels, [*key, scale], draw)


def lens_curves(
    frame: pd.DataFrame, look: Look, labels: dict[str, str], key: Sequence[str]
) -> go.Figure:
    reach = min(1.0, max(0.01, frame["high"].max() * 1.08))

    def draw(rows: pd.DataFrame, pixels: float, labelled: list[int]) -> _Panel:
        column = min(look.pixels("x" * 11, look.small), pixels / 4)
        share, traces, captions = 1 - 2 * column / pixels, [], []
        for at, ((side, own), colour) in enumerate(
            zip(rows.groupby("side"), (_NEGATED, _TWIN), strict=True)
        ):
            start = share + (at + 0.08) * column / pixels
            shown = own[own["layer"].isin(labelled)]
            words = [
                plain(
                    shortened(
                        wording.visible_token(top), int(column / look.pixels("x", look.small))
                    )
                )
                for top in shown["top"]
            ]
            traces += [*_curve(own, colour, dashed=bool(at), look=look)]
            traces.append(
                text_trace(
                    [start / share * reach] * len(shown), list(shown["layer"]), words, look.small
                )
            )
            captions.append((start + 0.4 * column / pixels, ["Guess:", str(side).lower()]))
        step = next(
            (
                s
                for s in (0.002, 0.01, 0.05, 0.1, 0.25)
                if s / reach * share * pixels > look.font * 3
            ),
            0.5,
        )
        ticks = [n * step for n in range(int(reach / step) + 1)]
        axis = look.axis(
            range=[-0.02 * reach, reach / share],
            tickvals=ticks,
            showgrid=True,
            tickfont={"size": look.small},
        )
        return _Panel(traces, axis, [(share / 2, ["", "Probability"]), *captions])

    marks = [
        "━●━ orange: the sentence",
        "╌□╌ blue: its twin",
        "guess: the top word after that layer",
    ]
    return _side_by_side(frame, look, labels, [*marks, *key], draw)


def _curve(rows: pd.DataFrame, colour: str, dashed: bool, look: Look) -> list[Spec]:
    layers = list(rows["layer"])
    band: Spec = {
        "x": [*rows["low"], *rows["high"][::-1]],
        "y": [*layers, *layers[::-1]],
        "hoverinfo": "skip",
    }
    band |= {
        "type": "scatter",
        "mode": "none",
        "fill": "toself",
        "fillcolor": colour,
        "opacity": 0.22,
    }
    curve = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": rows["side"].iloc[0],
        "x": list(rows["value"]),
        "y": layers,
        "line": {"color": colour, "dash": "dash" if dashed else "solid", "width": look.font / 6},
        "marker": {"symbol": "square-open" if dashed else "circle", "size": look.font / 2.2},
        "hovertext": [
            _hover(row, f"best guess “{row['top']}”", "{:.3f}") for _, row in rows.iterrows()
        ],
        "hoverinfo": "text",
    }
    return [band, curve]


def _hover(row: "pd.Series[float]", about: str, number: str) -> str:
    value, low, high = (number.format(row[part]) for part in ("value", "low", "high"))
    return lines(
        [f"Layer {row['layer']}, {about}", value + f" ({low} to {high})" * (row["people"] > 1)]
    )


def _side_by_side(
    frame: pd.DataFrame, look: Look, labels: dict[str, str], key: Sequence[str], draw: Draw
) -> go.Figure:
    across = len(labels) if look.width > look.font * 44 else 1
    tiers, left = len(labels) // across, look.pixels("Layer 30", look.small) + 10
    pitch = look.width / across
    pixels, top = pitch - left - look.font, look.line + 6
    captions = (c for _, rows in frame.groupby("model") for c in draw(rows, pixels, []).captions)
    bottom = look.line * max(len(parts) for _, parts in captions) + 14
    body = max((look.height - look.foot_height(key)) / tiers - top - bottom, look.font * 13)
    height = (top + body + bottom) * tiers
    traces: list[Spec] = []
    layout: Spec = {"annotations": []}
    for number, (model, label) in enumerate(labels.items()):
        rows, (tier, column) = frame[frame["model"] == model], divmod(number, across)
        last = int(rows["layer"].max())
        labelled = list(range(last, 0, -math.ceil(last * look.small * 1.25 / body)))
        panel = draw(rows, pixels, labelled)
        x = shares(column * pitch + left, column * pitch + left + pixels, look.width)
        start = tier * (top + body + bottom) + top
        y = shares(start, start + body, height, downwards=True)
        names = [f"Layer {layer}" if layer == last else str(layer) for layer in labelled]
        layers = look.axis(
            domain=y,
            range=[0.5, last + 0.5],
            tickvals=labelled,
            ticktext=names,
            tickfont={"size": look.small},
        )
        traces += [trace | axes_of(number)[0] for trace in panel.traces]
        layout |= placed(number, panel.axis | {"domain": x}, layers)
        layout["annotations"].append(look.note(f"<b>{plain(shortened(label, 44))}</b>", x[0], y[1]))
        for at, parts in panel.captions:
            caption = look.note(lines(list(filter(None, parts))), x[0] + at * (x[1] - x[0]), y[0])
            layout["annotations"].append(
                caption
                | {
                    "xanchor": "center",
                    "align": "center",
                    "yanchor": "top",
                    "yshift": -2 - (look.line + 5) * parts.count(""),
                }
            )
    return look.figure(traces, layout, key, 0, height)
