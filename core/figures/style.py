"""What all figures share: each model's colour, the type size, and safe text."""

import html
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from ..analysis.results import DIFFERENCE
from ..store.records import Row
from ..study.catalogue import KNOWN_MODELS

# Okabe and Ito's palette, extended with mid-tones that show on white and on black alike.
# In a line chart the marker's shape tells the models apart too.
_COLOURS = (
    *("#8C8C8C", "#E69F00", "#D55E00", "#56B4E9", "#1F77C4", "#8E6FD8", "#009E73", "#CC79A7"),
    *("#A39B2C", "#A5603A", "#4BB5A5", "#B5446E", "#6F8FAF", "#7FA84F", "#D98C7A", "#B08AC8"),
)
_SYMBOLS = (
    *("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "hexagon"),
    *("cross", "x", "pentagon", "bowtie"),
)
NEUTRAL = "#808495"
GRID = "rgba(128, 132, 149, 0.22)"
SLIDE_WIDTH = 940
"""Pixels that a figure gets on a 1280-pixel screen. Labels are laid out to fit that."""
_LONGEST_NAME = 24


@dataclass(frozen=True)
class Look:
    models: Mapping[str, Row]
    """Every stored model, in chart order."""
    stored_order: Sequence[str]
    graded: bool = False
    """Whether values are the verbs' probability, not the repetition rate."""
    font: int = 15
    height: int = 400

    def colour(self, model: str) -> str:
        return _COLOURS[self._index(model) % len(_COLOURS)]

    def symbol(self, model: str) -> str:
        return _SYMBOLS[self._index(model) % len(_SYMBOLS)]

    def _index(self, model: str) -> int:
        names = list(dict.fromkeys([*KNOWN_MODELS, *self.stored_order, model]))
        return names.index(model)

    def labels(self, frame: pd.DataFrame) -> dict[str, str]:
        """The frame's models in chart order, each with its marked label."""
        present = set(frame["model"])
        incomplete = set(frame["model"][frame["incomplete"]]) if "incomplete" in frame else set()
        return {
            name: wording.model_label(row | {"name": shortened(name)}, name in incomplete)
            for name, row in self.models.items()
            if name in present
        }

    def quantity(self, expects: str) -> str:
        if self.graded:
            return "Verb probability"
        return "Error" if expects == "avoid" else "Repetition"

    def heading(self, expects: str) -> str:
        if expects == DIFFERENCE:
            return "Difference, in points"
        direction = {"avoid": ": should be low ↓", "repeat": ": should be high ↑"}
        return self.quantity(expects) + direction.get(expects, "")

    def pixels(self, text: str) -> float:
        """A guess at the width of `text`."""
        return len(text) * self.font * 0.47

    def wrap(self, text: str, pixels: float, most_lines: int = 3) -> list[str]:
        characters = max(8, int(pixels / self.pixels("x")))
        phrases = re.split(r"(?<=[:…]) | (?=\()", text, maxsplit=1)
        if max(map(len, phrases)) <= characters < len(text):
            return phrases
        text = re.sub(" (?=[↓↑])", "\u00a0", text)
        return textwrap.wrap(text, characters, max_lines=most_lines, placeholder="…")

    def figure(self, traces: list[Any], **layout: Any) -> go.Figure:
        shared = {
            "height": self.height,
            "font": {"size": self.font},
            "showlegend": False,
            "dragmode": False,
            "hoverlabel": {"font": {"size": self.font - 1}},
        }
        return go.Figure({"data": traces, "layout": shared | layout}, _validate=False)

    def axis(self, **settings: Any) -> dict[str, Any]:
        fixed = {"fixedrange": True, "zeroline": False, "showgrid": False, "gridcolor": GRID}
        return fixed | {"tickfont": {"size": self.font}, "tickangle": 0, "ticks": ""} | settings

    def note(self, text: str, x: float, shift: float, anchor: str = "center") -> dict[str, Any]:
        """Text that sits `shift` pixels above the plotting area."""
        return {
            **{"text": text, "x": x, "y": 1, "xref": "paper", "yref": "paper", "yshift": shift},
            **{"xanchor": anchor, "yanchor": "bottom", "showarrow": False},
            "font": {"size": self.font},
        }


def plain(text: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(text, quote=False)


def lines(parts: Sequence[str]) -> str:
    return "<br>".join(map(plain, parts))


def shortened(name: str, longest: int = _LONGEST_NAME) -> str:
    keep = longest // 2
    return name if len(name) <= longest else f"{name[: keep - 1]}…{name[-keep:]}"


def hover(row: Mapping[Any, Any], label: str, look: Look) -> str:
    is_difference = row["expects"] == DIFFERENCE
    return lines(
        [
            f"{wording.model_label(look.models[row['model']])}: {label}",
            wording.with_interval(row["value"], row["low"], row["high"], is_difference),
            wording.counts(row["sentences"], row["professions"], row["names"]),
        ]
    )


def whiskers(rows: Sequence[Mapping[Any, Any]], colour: str = NEUTRAL) -> dict[str, Any]:
    return {
        "type": "data",
        "array": [row["high"] - row["value"] for row in rows],
        "arrayminus": [row["value"] - row["low"] for row in rows],
        **{"color": colour, "thickness": 1.6, "width": 4},
    }


def row_positions(models: Sequence[str], look: Look) -> dict[str, float]:
    """Top to bottom, with the causal models set apart."""
    apart = any(look.models[model]["kind"] != "causal" for model in models)
    return {
        model: index + (0.5 if apart and look.models[model]["kind"] == "causal" else 0)
        for index, model in enumerate(models)
    }
