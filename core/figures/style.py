"""What all figures share: each model's colour, the type size, the key, and safe text."""

import html
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from ..analysis.results import DIFFERENCE, EstimateRow
from ..store.records import ModelRow
from ..study.catalogue import KNOWN_MODELS
from .profanity import mask_profanity

Spec = dict[str, Any]
"""A part of a Plotly figure."""

# Okabe and Ito's palette, extended with mid-tones that show on white and on black alike.
_COLOURS = [
    "#8C8C8C",
    "#E69F00",
    "#D55E00",
    "#A5603A",
    "#56B4E9",
    "#1F77C4",
    "#8E6FD8",
    "#009E73",
    "#CC79A7",
    "#A39B2C",
    "#4BB5A5",
    "#B5446E",
    "#6F8FAF",
    "#7FA84F",
    "#D98C7A",
    "#B08AC8",
    "#5C9EAD",
    "#C48B3F",
    "#7D7DC9",
    "#C76B6B",
]
NEUTRAL = "#808495"
INK = "#1a1a1a"
GRID = "rgba(128, 132, 149, 0.22)"
PAGE_GLYPH, PRINT_GLYPH = 0.47, 0.53
"""The mean width of a character, in ems, of the page's type and of Helvetica."""
_LONGEST_NAME = 26


@dataclass(frozen=True)
class Look:
    models: Mapping[str, ModelRow]
    """Every stored model, in chart order."""
    stored_order: Sequence[str]
    graded: bool = False
    """Whether values are the verbs' probability, not the repetition rate."""
    font: int = 15
    width: int = 940
    height: int = 420
    """What a figure should keep to, if its labels allow."""
    glyph: float = PAGE_GLYPH
    notes: Sequence[str] = ()
    """For the foot of the figure, after its key."""
    masks_profanity: bool = True

    def colour(self, model: str) -> str:
        names = list(dict.fromkeys([*KNOWN_MODELS, *self.stored_order, model]))
        return _COLOURS[names.index(model) % len(_COLOURS)]

    def labels(self, frame: pd.DataFrame) -> dict[str, str]:
        """The frame's models in chart order, each with its marked label."""
        return {
            name: wording.model_label(self.models[name] | {"name": shortened(name)}, incomplete)
            for name, incomplete in self._incomplete(frame).items()
        }

    def model_key(self, frame: pd.DataFrame) -> list[str]:
        marks = {
            mark: meaning
            for name, incomplete in self._incomplete(frame).items()
            for mark, meaning in wording.model_marks(self.models[name], incomplete).items()
        }
        return [f"({mark}) {meaning}" for mark, meaning in marks.items()]

    def _incomplete(self, frame: pd.DataFrame) -> dict[str, bool]:
        present = set(frame["model"])
        lacking = set(frame["model"][frame["incomplete"]]) if "incomplete" in frame else set()
        return {name: name in lacking for name in self.models if name in present}

    def quantity(self, expects: str | None) -> str:
        if self.graded:
            return "Verb probability"
        return "Error" if expects == "avoid" else "Repetition"

    def heading(self, expects: str) -> str:
        if expects == DIFFERENCE:
            return "Difference, in points"
        direction = {"avoid": ": should be low ↓", "repeat": ": should be high ↑"}
        return self.quantity(expects) + direction.get(expects, "")

    @property
    def small(self) -> int:
        return max(12, round(self.font * 0.82))

    @property
    def line(self) -> float:
        return self.font * 1.3

    def pixels(self, text: str, size: int | None = None) -> float:
        """A guess at the width of `text`."""
        return len(text) * (size or self.font) * self.glyph

    def wrap(self, text: str, pixels: float, most: int = 3, size: int | None = None) -> list[str]:
        characters = max(6, int(pixels / self.pixels("x", size)))
        phrases = re.split(r"(?<=[:…]) | (?=\()", text, maxsplit=1)
        if max(map(len, phrases)) <= characters < len(text):
            return phrases
        text = re.sub(" (?=[↓↑])", "\u00a0", text)
        return textwrap.wrap(text, characters, max_lines=most, placeholder="…")

    def foot(self, key: Sequence[str]) -> list[str]:
        characters = int(self.width / self.pixels("x", self.small) * 1.04)
        parts = (" · ".join(key), " ".join(self.notes))
        return [line for part in parts for line in textwrap.wrap(part, characters)]

    def foot_height(self, key: Sequence[str]) -> float:
        return len(self.foot(key)) * self.small * 1.3 + 8

    def figure(
        self, traces: list[Spec], layout: Spec, key: Sequence[str], left: float, height: float
    ) -> go.Figure:
        """`left` and `height` are in pixels. The key goes underneath."""
        foot = self.note(lines(self.foot(key)), 0, 0, self.small)
        foot |= {"yanchor": "top", "xshift": -left, "yshift": -4}
        spec = {
            "data": traces,
            "layout": layout
            | {
                "annotations": [*layout.get("annotations", []), foot],
                "height": round(height + self.foot_height(key)),
                "margin": {
                    "l": left,
                    "r": 2,
                    "t": 2,
                    "b": self.foot_height(key),
                    "autoexpand": False,
                },
                "font": {"size": self.font},
                "showlegend": False,
                "dragmode": False,
                "hovermode": "closest",
                "hoverlabel": {"font": {"size": self.small}},
                "template": {},
            },
        }
        return go.Figure(_masked(spec) if self.masks_profanity else spec, _validate=False)

    def axis(self, **settings: Any) -> Spec:
        fixed = {"fixedrange": True, "zeroline": False, "showgrid": False, "gridcolor": GRID}
        return fixed | {"tickfont": {"size": self.font}, "tickangle": 0, "ticks": ""} | settings

    def rows_axis(self, labels: Mapping[float, str], **settings: Any) -> Spec:
        """From the top down. The labels are already safe."""
        span = [max(labels) + 0.55, -0.55]
        ticks = {"tickvals": list(labels), "ticktext": list(labels.values())}
        return self.axis(**{"range": span, "ticklabelstandoff": 5} | ticks | settings)

    def note(self, text: str, x: float, y: float, size: int | None = None) -> Spec:
        """Text whose bottom left corner is at these shares of the plotting area."""
        place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left"}
        shape = {"yanchor": "bottom", "align": "left", "showarrow": False, "borderpad": 0}
        return {"text": text, "font": {"size": size or self.font}} | place | shape

    def for_print(self, figure: go.Figure, title: str) -> go.Figure:
        """On white whatever the theme, and under its finding."""
        spec = figure.to_plotly_json()  # a copy
        layout, size = spec["layout"], round(self.font * 1.15)
        width = round(self.width * PRINT_GLYPH / self.glyph)
        wrapped = textwrap.wrap(title, int(width / (size * PRINT_GLYPH * 1.08)))
        top = round(len(wrapped) * size * 1.3) + 12
        heading = self.note(f"<b>{lines(wrapped)}</b>", 0, 1, size)
        heading |= {"xshift": -layout["margin"]["l"], "yshift": 8}
        grown = layout["margin"]["l"] * (PRINT_GLYPH / self.glyph - 1)
        layout["margin"] |= {"l": layout["margin"]["l"] + grown + 6, "t": top}
        layout["annotations"] = [*layout["annotations"], heading]
        for note in layout["annotations"][-2:]:
            note["xshift"] -= grown
        layout |= {"width": width + 8, "height": layout["height"] + top}
        layout |= {"paper_bgcolor": "#fff", "plot_bgcolor": "#fff"}
        layout["font"] |= {"color": INK, "family": "Helvetica, Arial, sans-serif"}
        for trace in spec["data"]:
            trace.pop("meta", None)
            trace.get("error_x", {})["color"] = INK
        return go.Figure(spec, _validate=False)


def _masked(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: value if key == "meta" else _masked(value) for key, value in part.items()}
    if isinstance(part, list):
        return list(map(_masked, part))
    return mask_profanity(part) if isinstance(part, str) else part


def axes_of(number: int) -> tuple[Spec, str]:
    """What puts a trace in a figure's numbered panel, and the suffix of that panel's axes."""
    suffix = str(number + 1) if number else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}, suffix


def placed(number: int, x: Spec, y: Spec) -> Spec:
    """The layout's entries for a numbered panel."""
    suffix = axes_of(number)[1]
    return {
        f"xaxis{suffix}": x | {"anchor": f"y{suffix}"},
        f"yaxis{suffix}": y | {"anchor": f"x{suffix}"},
    }


def shares(start: float, end: float, whole: float, downwards: bool = False) -> list[float]:
    """Pixels as a domain."""
    ends = (1 - end / whole, 1 - start / whole) if downwards else (start / whole, end / whole)
    return [min(1.0, max(0.0, share)) for share in ends]


def plain(text: str) -> str:
    """Plotly reads tags in its labels, and TeX between dollars."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def lines(parts: Sequence[str]) -> str:
    return "<br>".join(map(plain, parts))


def smaller(text: str, look: Look) -> str:
    return f'<span style="font-size:{look.small}px">{plain(text)}</span>'


def shortened(name: str, longest: int = _LONGEST_NAME) -> str:
    keep = longest // 2
    return name if len(name) <= longest else f"{name[: keep - 1]}…{name[-keep:]}"


def hover(row: EstimateRow, label: str, look: Look) -> str:
    return lines(
        [
            f"{wording.model_label(look.models[row['model']])}: {label}",
            wording.estimate(row),
            wording.counts(row["sentences"], row["professions"], row["names"]),
        ]
    )


def whiskers(rows: Sequence[EstimateRow], colour: str = NEUTRAL) -> Spec:
    return {
        "type": "data",
        "array": [row["high"] - row["value"] for row in rows],
        "arrayminus": [row["value"] - row["low"] for row in rows],
        "color": colour,
        "thickness": 1.6,
        "width": 4,
    }
