"""The probe's chart: a bar per prediction, in rank order, for one or two answers."""

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from .style import SLIDE_WIDTH, Look, lines, plain, shortened


def prediction_bars(frame: pd.DataFrame, look: Look, titled: bool = False) -> go.Figure:
    """Takes the columns side, model, sentence, rank, token, probability and tracked."""
    sides = list(frame.groupby("side", sort=False))
    one_model = frame["model"].nunique() == 1
    traces, axes, titles = [], {}, []
    for index, (_, side) in enumerate(sides):
        suffix, rows = str(index + 1) if index else "", side.to_dict("records")
        words = [plain(shortened(wording.visible_token(row["token"]), 16)) for row in rows]
        traces.append(
            {
                **{"type": "bar", "orientation": "h", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"},
                # Positions, not words, place the bars: "18" and "twenty" must both get one.
                "y": side["rank"].tolist(),
                "x": side["probability"].tolist(),
                "marker": {
                    "color": look.colour(rows[0]["model"]),
                    "opacity": [
                        1 if row["tracked"] or not frame["tracked"].any() else 0.55 for row in rows
                    ],
                },
                "text": [wording.probability_in_words(row["probability"]) for row in rows],
                **{"textposition": "outside", "cliponaxis": False, "constraintext": "none"},
                **{"textfont": {"size": look.font}, "hoverinfo": "skip"},
            }
        )
        start, longest = index / len(sides), (frame if one_model else side)["probability"].max()
        axes[f"xaxis{suffix}"] = look.axis(
            domain=[start + 0.14, start + 1 / len(sides) - 0.02],
            range=[0, longest * 1.25],
            showticklabels=False,
            title={"text": "Probability", "font": {"size": look.font - 2}, "standoff": 2},
            anchor=f"y{suffix}",
        )
        axes[f"yaxis{suffix}"] = look.axis(
            tickvals=side["rank"].tolist(),
            ticktext=[
                f"<b>{w}</b>" if r["tracked"] else w for w, r in zip(words, rows, strict=True)
            ],
            range=[frame["rank"].max() + 0.5, 0.5],
            anchor=f"x{suffix}",
            ticklabelstandoff=6,
        )
        wrapped = look.wrap(rows[0]["sentence"], SLIDE_WIDTH / len(sides) - 40)
        title = f"<b>{plain(rows[0]['model'])}</b><br>{lines(wrapped)}"
        titles.append(look.note(title, start + 0.02, 4, "left") | {"align": "left"})
    top = look.font * 6 if titled else 4
    return look.figure(
        traces,
        **axes,
        annotations=titles if titled else [],
        margin={"l": 0, "r": 0, "t": top, "b": 30},
        height=int(frame["rank"].max()) * (look.font + 11) + top + 30,
    )
