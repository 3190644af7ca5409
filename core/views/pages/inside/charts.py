"""The two pictures of a model's layers. Each takes a frame from `analysis.layers` by model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ....analysis import layers, wording
from ....figures.charts import (
    Axis,
    Cells,
    HeatMap,
    Key,
    Line,
    LineChart,
    Mark,
    Span,
    Tone,
    counting_ticks,
    percent_axis,
)
from ....text import MASK
from ...parts import markup

_LAYERS = "layer: each is one step of the model's work"


def _titles(frames: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A lone panel needs no title, since the headline names its model."""
    return {model if len(frames) > 1 else "": frame for model, frame in frames.items()}


def curves(frames: Mapping[str, pd.DataFrame], word: str, keys: Sequence[Key]) -> LineChart:
    def line(side: pd.DataFrame, key: Key) -> Line:
        marks = [
            Mark(
                row["value"],
                interval=(row["low"], row["high"]),
                hover=f"Layer {row['layer']}: {wording.percent(row['value'], 1)}\n"
                f"Top word: {wording.visible_token(row['top'])}",
                x=row["layer"],
            )
            for row in side.to_dict("records")
        ]
        return Line(key, [*marks[:-1], replace(marks[-1], text=wording.percent(marks[-1].value))])

    panels = {
        title: [line(side, key) for (_, side), key in zip(frame.groupby("side"), keys, strict=True)]
        for title, frame in _titles(frames).items()
    }
    last = max(int(frame["layer"].max()) for frame in frames.values())
    ticks = {float(at): str(at) for at in counting_ticks(last)}
    highest = max(float(frame["high"].max()) for frame in frames.values())
    top = next(share for share in (0.25, 0.5, 0.75, 1) if highest <= share + 1e-9)
    y = percent_axis(f"probability of {word} in the gap", highest=top)
    return LineChart(panels, Axis(_LAYERS, ticks, (1, max(last, 2))), y)


def heat_map(frames: Mapping[str, pd.DataFrame], word: str) -> HeatMap:
    def cells(frame: pd.DataFrame) -> Cells:
        spans = [span for _, span in frame.groupby("position")]
        return Cells(
            [span["span"].iloc[0].replace(MASK, "___ (the gap)").lstrip("., ") for span in spans],
            [list(span["value"]) for span in spans],
            [list(map(hover, span["layer"], span["value"])) for span in spans],
        )

    def hover(layer: int, effect: float) -> str:
        return f"Layer {layer}: {layers.factor_in_words(effect)}"

    # A weak effect stays pale, even when it is the strongest that there is.
    strongest = max(
        2 * layers.A_DOUBLING, *(frame["value"].abs().max() for frame in frames.values())
    )
    panels = {title: cells(frame) for title, frame in _titles(frames).items()}
    key = (
        Span(f"Swapping in the second sentence makes {word}\u2003"),
        Span("■\u00a0more\u00a0probable", Tone.NEGATED, is_bold=True),
        Span("\u2003 "),
        Span("■\u00a0less", Tone.BASELINE, is_bold=True),
    )
    return HeatMap(panels, _LAYERS, key, strongest)


def numbers_table(frame: pd.DataFrame) -> Markup:
    """Probabilities by side, or effects by span."""
    of, unit = ("span", "Effect, in nats") if "span" in frame else ("side", "Probability")
    rows = [
        (
            model,
            name,
            layer,
            f"{value:.3f} ({low:.3f} to {high:.3f})" if low < high else f"{value:.3f}",
        )
        for model, name, layer, value, low, high in frame[
            ["model", of, "layer", "value", "low", "high"]
        ].itertuples(index=False)
    ]
    return markup.table(("Model", "Of", "Layer", f"{unit} (95% interval)"), rows)
