"""The probe's chart: a bar per prediction, in rank order, for one or two answers."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from .marks import text_trace
from .style import Look, Spec, axes_of, lines, placed, plain, shares, shortened


def prediction_bars(frame: pd.DataFrame, look: Look, titles: Sequence[str]) -> go.Figure:
    """Takes the columns side, model, kind, sentence, rank, token, probability and tracked."""
    sides = [side for _, side in frame.groupby("side", sort=False)]
    key = ["A bar is the model's probability for that word in the gap"]
    key += ["bold: the tracked word"] * bool(frame["tracked"].any())
    key += ["the two sides are scored by different rules, so each has its own scale"] * (
        frame["kind"].nunique() > 1
    )
    across = len(sides) if look.width > look.font * 36 else 1
    pitch, depth = look.width / across, int(frame["rank"].max())
    words = {token: shortened(wording.visible_token(token), 16) for token in frame["token"]}
    indent = max(map(look.pixels, words.values())) * 1.15 + look.font
    sentences = [
        look.wrap(side["sentence"].iloc[0].replace("\n", "↵"), pitch - look.font * 2, 8)
        for side in sides
    ]
    top = (max(map(len, sentences)) + 1) * look.line + 10
    tiers = len(sides) // across
    body = min(
        max((look.height - look.foot_height(key)) / tiers - top, depth * look.font * 1.4),
        depth * look.font * 3,
    )
    height = (top + body) * tiers

    traces: list[Spec] = []
    layout: Spec = {"annotations": []}
    for number, side in enumerate(sides):
        tier, column = divmod(number, across)
        x = shares(column * pitch + indent, (column + 1) * pitch - look.font, look.width)
        y = shares(tier * (top + body) + top, (tier + 1) * (top + body), height, downwards=True)
        longest = frame["probability"][frame["kind"] == side["kind"].iloc[0]].max()
        spare = look.pixels("0.00012 ") / (pitch - indent - look.font - look.pixels("0.00012 "))
        names = [
            f"<b>{plain(words[t])}</b>" if bold else plain(words[t])
            for t, bold in zip(side["token"], side["tracked"], strict=True)
        ]
        traces += [
            trace | axes_of(number)[0] for trace in _bars(side, look, bool(frame["tracked"].any()))
        ]
        layout |= placed(
            number,
            look.axis(domain=x, range=[0, longest * (1 + spare)], showticklabels=False),
            look.rows_axis(
                dict(zip(side["rank"], names, strict=True)), domain=y, range=[depth + 0.5, 0.5]
            ),
        )
        name = shortened(titles[number], int(pitch / look.pixels("x") / 1.1))
        title = f"<b>{plain(name)}</b><br>{lines(sentences[number])}"
        layout["annotations"].append(
            look.note(title, column / across, y[1]) | {"yanchor": "top", "yshift": top - 4}
        )
    return look.figure(traces, layout, key, 0, height)


def _bars(side: pd.DataFrame, look: Look, tracking: bool) -> list[Spec]:
    # Positions, not words, place the bars: "18" and "twenty" must both get one.
    x, y = side["probability"].tolist(), side["rank"].tolist()
    opacity = [0.55 if tracking and not tracked else 1 for tracked in side["tracked"]]
    marker = {"color": look.colour(side["model"].iloc[0]), "opacity": opacity}
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": x,
        "y": y,
        "marker": marker,
        "hoverinfo": "skip",
    }
    texts = [f"\u00a0{wording.probability_in_words(probability)}" for probability in x]
    return [bars, text_trace(x, y, texts, look.font)]
