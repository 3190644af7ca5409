"""The main chart: a row per model, and a panel per series. Panels stack where they do not fit."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from ..analysis.results import DIFFERENCE, EstimateRow, rows_of
from ..scoring.kinds import kind_named
from . import marks
from .style import NEUTRAL, Look, Spec, axes_of, lines, placed, plain, shares


@dataclass(frozen=True)
class _Panel:
    title: str
    heading: str
    rows: list[EstimateRow]
    alike: list[EstimateRow]
    """The rows that share its scale."""
    least_width: float


class _Band:
    """Panels side by side, under their titles. A run of them may share a heading."""

    def __init__(self, panels: Sequence[_Panel], scale: float, look: Look) -> None:
        ends = list(itertools.accumulate((p.least_width * scale for p in panels), initial=0.0))
        self.panels, self.look = panels, look
        self.spans = [(start, end - look.font * 0.6) for start, end in itertools.pairwise(ends)]
        self.titles = [
            look.wrap(panel.title, end - start)
            for panel, (start, end) in zip(panels, self.spans, strict=True)
        ]
        self.headings = []
        for heading, run in itertools.groupby(
            zip(panels, self.spans, strict=True), lambda x: x[0].heading
        ):
            spans = [span for _, span in run]
            start, end = spans[0][0], spans[-1][1]
            self.headings.append((look.wrap(heading, (end - start) / 1.06), start, end))
        self.rule = max(map(len, self.titles)) * look.line + 6
        self.top = self.rule + max(len(parts) for parts, *_ in self.headings) * look.line + 6

    def notes(self, y: float, width: float) -> list[Spec]:
        look = self.look
        titles = zip(self.titles, self.spans, strict=True)
        return [look.note(lines(parts), start / width, y) for parts, (start, _) in titles] + [
            look.note(f"<b>{lines(parts)}</b>", start / width, y) | {"yshift": self.rule + 1}
            for parts, start, _ in self.headings
        ]

    def rules(self, y: float, width: float) -> list[Spec]:
        level = {
            "yref": "paper",
            "ysizemode": "pixel",
            "yanchor": y,
            "y0": self.rule,
            "y1": self.rule,
        }
        return [_rule(start / width, end / width) | level for _, start, end in self.headings]


def panels(
    frame: pd.DataFrame,
    look: Look,
    *,
    headings: Mapping[str, str] | None = None,
    baseline: str | None = None,
    key: Sequence[str] = (),
    link: marks.Link | None = None,
) -> go.Figure:
    """`headings` replace those of some series; `baseline`'s rate is ticked in the other panels."""
    labels, rows = look.labels(frame), rows_of(frame)
    y = _positions(list(labels), look)
    left = min(max(map(look.pixels, labels.values())) * 1.05 + look.font, look.width * 0.55)
    width = look.width - left
    bands = _bands(_panels(rows, look, headings or {}), width, look)
    ticked = [row for row in rows if row["series"] == baseline]
    key = [*marks.key(rows), *[f"▲ the model's rate under “{baseline}”"] * bool(ticked), *key]
    key += look.model_key(frame)

    depth, ticks = max(y.values()) + 1.1, look.small * 1.9
    fixed = sum(band.top + ticks for band in bands)
    pitch = (look.height - look.foot_height(key) - fixed) / len(bands) / depth
    body = min(max(pitch, look.font * 1.35), look.font * 4.5) * depth
    height, top = fixed + body * len(bands), 0.0
    traces: list[Spec] = []
    layout: Spec = {"annotations": [], "shapes": []}
    numbers = itertools.count()
    for band in bands:
        domain = shares(top + band.top, top + band.top + body, height, downwards=True)
        for panel, (start, end) in zip(band.panels, band.spans, strict=True):
            number = next(numbers)
            axes, suffix = axes_of(number)
            drawn = _traces(panel, y, look, link, ticked if panel.title != baseline else [])
            traces += [trace | axes for trace in drawn]
            names = {at: plain(labels[model]) for model, at in y.items()}
            layout |= placed(
                number,
                marks.value_axis(panel.alike, look, end - start)
                | {"domain": shares(start, end, width)},
                look.rows_axis(names, domain=domain, showticklabels=not start),
            )
        layout["annotations"] += band.notes(domain[1], width)
        layout["shapes"] += band.rules(domain[1], width) + _dividers(y, suffix)
        top += band.top + body + ticks
    return look.figure(traces, layout, key, left, height)


def _panels(rows: list[EstimateRow], look: Look, headings: Mapping[str, str]) -> list[_Panel]:
    found = []
    for series, expects in dict.fromkeys((row["series"], row["expects"]) for row in rows):
        own = [row for row in rows if (row["series"], row["expects"]) == (series, expects)]
        alike = [row for row in rows if (row["expects"] == DIFFERENCE) == (expects == DIFFERENCE)]
        least = marks.label_pixels(alike, look) + look.font * 3.4
        found.append(
            _Panel(series, headings.get(series) or look.heading(expects), own, alike, least)
        )
    return found


def _bands(panels: list[_Panel], width: float, look: Look) -> list[_Band]:
    for count in range(1, len(panels) + 1):
        size = math.ceil(len(panels) / count)
        groups = [panels[start : start + size] for start in range(0, len(panels), size)]
        widest = max(sum(panel.least_width for panel in group) for group in groups)
        if widest <= width:
            break
    return [_Band(g, width / (widest if size > 1 else g[0].least_width), look) for g in groups]


def _traces(
    panel: _Panel,
    y: dict[str, float],
    look: Look,
    link: marks.Link | None,
    ticked: list[EstimateRow],
) -> list[Spec]:
    drawn = marks.traces(panel.rows, [y[row["model"]] for row in panel.rows], look, link)
    present = {row["model"] for row in panel.rows}
    if absent := {at: model for model, at in y.items() if model not in present}:
        kinds = (kind_named(look.models[model]["kind"]) for model in absent.values())
        texts = [f"\u00a0<i>{'not run' if k.probabilities else 'no rate'}</i>" for k in kinds]
        drawn.append(marks.text_trace([0] * len(absent), list(absent), texts, look.small))
    if ticked:
        places = [row["value"] for row in ticked], [y[row["model"]] + 0.38 for row in ticked]
        marker = {"symbol": "triangle-up", "size": look.font * 0.7, "color": NEUTRAL}
        drawn.append(
            marks.text_trace(*places, [], look.font) | {"mode": "markers", "marker": marker}
        )
    return drawn


def _positions(models: Sequence[str], look: Look) -> dict[str, float]:
    """Top to bottom, with half a row between kinds that are ranked apart."""
    kinds = {model: kind_named(look.models[model]["kind"]).badge for model in models}
    groups = list(dict.fromkeys(kinds.values()))
    return {model: index + groups.index(kinds[model]) / 2 for index, model in enumerate(models)}


def _dividers(y: dict[str, float], suffix: str) -> list[Spec]:
    gaps = [(a + b) / 2 for a, b in itertools.pairwise(y.values()) if b - a > 1]
    return [_rule(0, 1, "dot") | {"yref": f"y{suffix}", "y0": at, "y1": at} for at in gaps]


def _rule(start: float, end: float, dash: str = "solid") -> Spec:
    line = {"color": NEUTRAL, "width": 1, "dash": dash}
    return {"type": "line", "xref": "paper", "x0": start, "x1": end, "line": line}
