"""The two grids: professions by model, and the paper's claims by model."""

import itertools
import textwrap

import pandas as pd
import plotly.graph_objects as go

from ..analysis import wording
from ..analysis.claims import Verdict
from ..study.people import without_article
from .style import NEUTRAL, SLIDE_WIDTH, Look, hover, lines, plain, shortened

MOST_NAMED_PROFESSIONS = 24
# Each stays light enough for black text.
_SCALES = {
    "avoid": ("#FFF5EB", "#FDB571", "#E0600F"),
    "repeat": ("#F2F7FD", "#9CC7E6", "#3585C7"),
    "unknown": ("#F6F4FB", "#C3B9E0", "#8E74CC"),
}
VERDICT_MARKS = {
    Verdict.HOLDS: ("✓", "#1F6FB5"),
    Verdict.FAILS: ("✗", "#C2500A"),
    Verdict.INCONCLUSIVE: ("?", "#F0DDA0"),
    Verdict.NOT_TESTABLE: ("–", "rgba(128, 132, 149, 0.14)"),
}
_INKS = {
    Verdict.HOLDS: "white",
    Verdict.FAILS: "white",
    Verdict.INCONCLUSIVE: "#222222",
    Verdict.NOT_TESTABLE: NEUTRAL,
}


def profession_heatmap(frame: pd.DataFrame, look: Look) -> go.Figure:
    labels = look.labels(frame)
    rows = frame.assign(sector=frame["sector"].fillna("No sector")).to_dict("records")
    listed = sorted(
        {(r["sector"], without_article(r["profession"]), r["profession"]) for r in rows}
    )
    named = len(listed) <= MOST_NAMED_PROFESSIONS
    x: dict[str, int] = {}
    ticks: dict[float, str] = {}
    for gaps, (sector, group) in enumerate(itertools.groupby(listed, key=lambda entry: entry[0])):
        members = list(group)
        start = len(x) + gaps  # an empty column parts the sectors
        x |= {profession: start + at for at, (_, _, profession) in enumerate(members)}
        if named:
            ticks |= {x[profession]: noun for _, noun, profession in members}
        else:
            ticks[start + (len(members) - 1) / 2] = sector
    y, width = {model: at for at, model in enumerate(labels)}, max(x.values()) + 1
    values: list[list[float | None]] = [[None] * width for _ in y]
    hovers, texts = ([[""] * width for _ in y] for _ in range(2))
    for row in rows:
        at, column = y[row["model"]], x[row["profession"]]
        values[at][column], hovers[at][column] = row["value"], hover(row, row["profession"], look)
        texts[at][column] = plain(wording.percent(row["value"])) + (" ✱" if row["marked"] else "")
    left, expects = max(map(look.pixels, labels.values())) + 16, rows[0]["expects"]
    has_room = (SLIDE_WIDTH - left - 90) / width > look.pixels("100% ✱")
    marked = [row for row in rows if row["marked"] and not has_room]
    cells = {
        **{"type": "heatmap", "z": values, "zmin": 0, "zmax": 1, "ygap": 3, "xgap": 2 * named},
        **{"hovertext": hovers, "hoverinfo": "text", "hoverongaps": False},
        **(
            {
                "text": texts,
                "texttemplate": "%{text}",
                "textfont": {"size": look.font - 1, "color": "black"},
            }
            if has_room
            else {}
        ),
        "colorscale": list(zip((0, 0.5, 1), _SCALES[expects], strict=True)),
        "colorbar": {
            "tickformat": ".0%",
            "thickness": 14,
            "dtick": 0.5,
            "tickfont": {"size": look.font - 2},
        },
    }
    dots = {
        **{"type": "scatter", "mode": "markers", "hoverinfo": "skip"},
        "x": [x[row["profession"]] for row in marked],
        "y": [y[row["model"]] for row in marked],
        "marker": {"color": "white", "size": 8, "line": {"color": "black", "width": 1.5}},
    }
    return look.figure(
        [cells, dots],
        xaxis=look.axis(
            tickvals=list(ticks),
            ticktext=[plain(shortened(text)) for text in ticks.values()],
            tickangle=-35 if len(ticks) > 3 else 0,
            range=[-0.5, width - 0.5],
            automargin=True,
        ),
        yaxis=_rows_axis(look, list(labels.values())),
        annotations=[look.note(f"<b>{look.heading(expects)}</b>", 0, 4, "left")],
        margin={"l": left, "r": 0, "t": look.font * 2, "b": 30},
        height=min(look.height, 170 + 70 * len(y)),
    )


def verdict_grid(frame: pd.DataFrame, look: Look) -> go.Figure:
    labels = look.labels(frame)
    titles = {row["claim"]: f"{row['claim']}. {row['title']}" for row in frame.to_dict("records")}
    cells = frame.set_index(["claim", "model"]).to_dict("index")
    grid = [[cells[claim, model] for model in labels] for claim in titles]
    left = max(map(look.pixels, titles.values()))
    column = (SLIDE_WIDTH - left) / len(labels)
    shades = [shade for _, shade in VERDICT_MARKS.values()]
    kinds = list(VERDICT_MARKS)
    flat = [cell for row in grid for cell in row]
    short = {} if column > look.pixels("✓ published") else {"published": "publ."}
    marks = {
        **{"type": "scatter", "mode": "text", "hoverinfo": "skip"},
        "x": list(range(len(labels))) * len(titles),
        "y": [y for y in range(len(titles)) for _ in labels],
        "text": [
            f"<b>{VERDICT_MARKS[cell['verdict']][0]}</b> "
            f"{short.get(cell['protocol'], cell['protocol'])}"
            for cell in flat
        ],
        "textfont": {"size": look.font - 2, "color": [_INKS[cell["verdict"]] for cell in flat]},
    }
    heatmap = {
        **{"type": "heatmap", "showscale": False, "xgap": 3, "ygap": 3, "hoverinfo": "text"},
        **{"zmin": -0.5, "zmax": len(kinds) - 0.5},
        "z": [[kinds.index(cell["verdict"]) for cell in row] for row in grid],
        "colorscale": [
            [(at + end) / len(shades), s] for at, s in enumerate(shades) for end in (0, 1)
        ],
        "hovertext": [
            [lines([cell["verdict"], *look.wrap(cell["evidence"], 460, 8)]) for cell in row]
            for row in grid
        ],
    }
    headers = [_narrow_label(label) for label in labels.values()]
    upright = all(look.pixels(part) * 0.9 < column for parts in headers for part in parts)
    return look.figure(
        [heatmap, marks],
        xaxis=look.axis(
            tickvals=list(range(len(labels))),
            ticktext=list(map(lines, headers) if upright else map(plain, labels.values())),
            tickangle=0 if upright else 25,
            tickfont={"size": look.font - 2},
            side="top",
            range=[-0.5, len(labels) - 0.5],
            automargin=True,
        ),
        yaxis=_rows_axis(look, list(titles.values())),
        margin={"l": left, "r": 4, "t": 20, "b": 4},
    )


def _narrow_label(label: str) -> list[str]:
    """A model's name broken at its hyphens, with any mark on a line of its own."""
    name, bracket, marks = label.partition(" (")
    return textwrap.wrap(name, 11) + (f"({marks}".split() if bracket else [])


def _rows_axis(look: Look, labels: list[str]) -> dict[str, object]:
    return look.axis(
        tickvals=list(range(len(labels))),
        ticktext=list(map(plain, labels)),
        range=[len(labels) - 0.5, -0.5],
        automargin=True,
        ticklabelstandoff=6,
    )
