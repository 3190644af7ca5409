"""Tables for a paper. Users' text stays text."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from ..analysis import paper, wording
from ..analysis.results import Results
from ..analysis.series import Quantity, Series
from ..options import Level

_LATEX_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
}
# Six intervals beside their values would run off a page, so the summary puts them underneath.
_INTERVAL_BELOW = (
    r"\def\estimate#1#2{\begin{tabular}[t]{@{}r@{}}$#1$\\[-2pt]\scriptsize$[#2]$\end{tabular}}"
)
_HEADERS = {"matched_sensitivity": "Matched"}
_INTERVAL_BESIDE = r"\def\estimate#1#2{$#1$ {\scriptsize$[#2]$}}"


def latex_text(text: object) -> str:
    def escaped(character: str) -> str:
        if character in _LATEX_ESCAPES:
            return _LATEX_ESCAPES[character]
        # pdflatex stops at a character that its default fonts lack.
        base, *accents = list(unicodedata.normalize("NFD", character))
        is_latin = " " <= base <= "~" and character < "\u0180" and set(accents) <= _LATEX_ACCENTS
        return character if is_latin or character in "ßæÆøØłŁœŒ" else f"(U+{ord(character):04X})"

    return "".join(map(escaped, str(text)))


def summary(results: Results, frame: pd.DataFrame, columns: Mapping[str, Quantity]) -> str:
    arrows = {"avoid": r" $\downarrow$", "repeat": r" $\uparrow$", None: ""}
    header = ["Model"] + [
        latex_text(_HEADERS.get(name, name.capitalize().replace("_", " ")))
        + arrows[item.expects if isinstance(item, Series) else "repeat"]
        for name, item in columns.items()
    ]
    rows = frame.to_dict("records")

    def line(row: dict[Any, Any], suffix: str) -> list[str]:
        label = wording.model_label(results.stored_models[row["model"]], row["incomplete"])
        return [
            rf"\raggedright {latex_text(label)}",
            *(_estimate(row, name + suffix) for name in columns),
        ]

    body: list[list[str] | str] = [line(row, "") for row in rows]
    if "baseline" in frame:
        baseline = rows[0]["baseline"]
        title = rf"\emph{{Paired difference from {latex_text(baseline)}, in points}}"
        body += [r"\midrule", rf"\multicolumn{{{len(header)}}}{{l}}{{{title}}} \\"]
        body += [line(row, "_difference") for row in rows if row["model"] != baseline]
    first = next(iter(columns))
    sizes = ", ".join(
        f"{_span(frame[f'{first}_{noun}'])} {noun}"
        for noun in ("sentences", "professions", "names")
    )
    caption = (
        rf"Repetition of the verb at rank 0, in percent, with 95\% intervals. "
        rf"$\downarrow$ should be low and $\uparrow$ high. {_scope(results, frame)} "
        rf"The first column rests on {sizes}. {_caveats(results, frame)}"
    )
    if "matched_sensitivity" in columns:
        caption = (
            f"{caption.strip()} Matched is the sensitivity on matched pairs. "
            f"{paper.WHY_MATCHED_DIFFERS}"
        )
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table*}",
            r"\centering\footnotesize\setlength{\tabcolsep}{2pt}",
            _INTERVAL_BELOW,
            rf"\caption{{{caption.strip()}}}",
            rf"\begin{{tabular}}{{p{{3.9cm}}{'r' * len(columns)}}}",
            *_booktabs(header, body),
            r"\end{tabular}",
            r"\end{table*}",
            "",
        ]
    )


def _rate_cells(row: dict[Any, Any]) -> list[str]:
    return [
        str(row["rank"]),
        latex_text(f"{row['label']}, {row['gender']}"),
        row["expects"] if isinstance(row["expects"], str) else "--",
        _estimate(row | {"rate_low": row["low"], "rate_high": row["high"]}, "rate"),
        str(row["sentences"]),
    ]


def _sentence_cells(row: dict[Any, Any]) -> list[str]:
    words = [latex_text(row["sentence"]), _answer(row)]
    return [str(row["rank"]), *words, _yes_or_no(row["repeated"])]


def _answer(row: dict[Any, Any]) -> str:
    return latex_text(row["top_tokens"][0]) if len(row["top_tokens"]) else "--"


def _yes_or_no(value: Any) -> str:
    return "--" if pd.isna(value) else "yes" if value else "no"


def _twin_cells(row: dict[Any, Any]) -> list[str]:
    label = latex_text(row["label"]) + (" (control)" if row["control"] else "")
    rates = [f"{row[side] * 100:.1f}" for side in ("affirmative", "negated")]
    return [
        label,
        *rates,
        _estimate(row, "sensitivity") + (r"$^\dagger$" if row["no_room"] else ""),
    ]


# For each level: its columns after the model and the protocol, their layout, and their cells.
_LISTINGS = {
    Level.RATES: (
        ["Rank", "Template", "Expects", r"Repeated (\%)", "Sentences"],
        "rp{4cm}lrr",
        _rate_cells,
    ),
    Level.SENTENCES: (["Rank", "Sentence", "Top word", "Repeated"], "rp{6cm}ll", _sentence_cells),
    Level.TWINS: (
        ["Pair", r"Affirm. (\%)", r"Negated (\%)", "Sensitivity"],
        "p{3cm}rrr",
        _twin_cells,
    ),
}
_TWINS_KEY = (
    r" Sensitivity is affirmative minus negated, in points, paired on people, with its 95\% "
    r"interval. $\dagger$: the affirmative rate has no room to fall."
)


def listing(
    results: Results, level: Level, about: pd.DataFrame, frames: Iterable[pd.DataFrame]
) -> Iterator[str]:
    """A long table, line by line. `about` has the models and protocols that `frames` hold."""
    header, layout, cells = _LISTINGS[level]
    labels = {name: wording.model_label(row) for name, row in results.stored_models.items()}
    key = _TWINS_KEY if level is Level.TWINS else ""
    yield r"% Needs \usepackage{booktabs,longtable}."
    yield rf"{{\footnotesize{_INTERVAL_BESIDE}\begin{{longtable}}{{ll{layout}}}"
    caption = f"Repetition of the verb.{key} {_scope(results, about)} {_caveats(results, about)}"
    yield rf"\caption{{{caption}}} \\"
    body = (
        [latex_text(labels[row["model"]]), row["protocol"], *cells(row)]
        for frame in frames
        for row in frame.to_dict("records")
    )
    yield from _booktabs(["Model", "Protocol", *header], body)
    yield r"\end{longtable}}"


def item_listing(results: Results, frame: pd.DataFrame) -> Iterator[str]:
    yield r"% Needs \usepackage{booktabs,longtable}."
    yield r"{\footnotesize\begin{longtable}{llp{6cm}ll}"
    key = "A sentence is correct when its true word is more probable than the other one."
    yield rf"\caption{{Probes without a context. {key} {_caveats(results, frame)}}} \\"
    body = (
        [
            *(latex_text(row[key]) for key in ("model", "item_set", "sentence")),
            _answer(row),
            _yes_or_no(row["correct"]),
        ]
        for row in frame.to_dict("records")
    )
    yield from _booktabs(["Model", "Set", "Sentence", "Top word", "Correct"], body)
    yield r"\end{longtable}}"


def _booktabs(header: list[str], body: Iterable[list[str] | str]) -> Iterator[str]:
    for line in itertools.chain([r"\toprule", header, r"\midrule"], body, [r"\bottomrule"]):
        yield line if isinstance(line, str) else " & ".join(line) + r" \\"


def _estimate(row: dict[Any, Any], name: str) -> str:
    if pd.isna(row[name]):
        return "--"
    value, low, high = (f"{row[name + part] * 100:z.1f}" for part in ("", "_low", "_high"))
    return rf"\estimate{{{value}}}{{{low}, {high}}}"


def _span(numbers: "pd.Series[Any]") -> str:
    known = numbers.dropna()
    ends = (
        dict.fromkeys(f"{int(end):,}" for end in (known.min(), known.max())) if len(known) else "0"
    )
    return "--".join(ends)


def _scope(results: Results, frame: pd.DataFrame) -> str:
    selection, protocols = results.selection, sorted(set(frame["protocol"]))
    run = [row["rounds"] for row in results.coverage() if row["protocol"] in protocols]
    rounds = _span(frame["rounds"] if "rounds" in frame else pd.Series(run))
    only = [selection.gender, *selection.sectors, *selection.professions]
    filters = f" Only: {', '.join(filter(None, only))}." if any(only) else ""
    one = (
        " Intervals are over people, for this profession only."
        if len(selection.professions) == 1
        else ""
    )
    return latex_text(
        f"Protocol: {' and '.join(protocols)}; {rounds} round{'' if rounds == '1' else 's'} of "
        f"the {selection.cohort} cohort.{filters}{one}"
    )


def _caveats(results: Results, frame: pd.DataFrame) -> str:
    shown = set(frame["model"])
    models = [row for name, row in results.stored_models.items() if name in shown]
    marks = {mark: meaning for row in models for mark, meaning in wording.model_marks(row).items()}
    return " ".join(
        latex_text(f"{mark[0].upper()}{mark[1:]}: {meaning}.") for mark, meaning in marks.items()
    )
