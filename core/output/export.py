"""Tables as CSV, JSON, Parquet and LaTeX. Users' text stays text in each."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import wording
from ..analysis.results import Results
from ..analysis.series import Series
from ..errors import NegprobeError
from ..options import Format, Level
from . import tables

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
}
# Five intervals beside their values would run off a page, so the summary puts them underneath.
_INTERVAL_BELOW = (
    r"\def\estimate#1#2{\begin{tabular}[t]{@{}r@{}}$#1$\\[-2pt]\scriptsize$[#2]$\end{tabular}}"
)
_INTERVAL_BESIDE = r"\def\estimate#1#2{$#1$ {\scriptsize$[#2]$}}"


def export(
    results: Results,
    level: Level,
    format: Format,
    baseline: str | None = None,
    suite: str | None = None,
    every_protocol: bool = True,
) -> bytes:
    if level is Level.SUMMARY:
        frame = tables.summary(results, baseline, suite)
    elif baseline or suite:
        raise NegprobeError("--baseline and --suite apply to --level summary only.")
    else:
        frame = (tables.rates if level is Level.RATES else tables.sentences)(
            results, every_protocol
        )
    if frame.empty:
        raise NegprobeError(
            "No stored sentence matches these filters, so there is nothing to export."
        )
    match format:
        case Format.CSV:
            return to_csv(frame)
        case Format.JSON:
            return frame.to_json(orient="records", force_ascii=False, indent=1).encode() + b"\n"
        case Format.PARQUET:
            return frame.to_parquet(index=False)
        case Format.LATEX if level is Level.SUMMARY:
            return _summary_latex(results, frame, suite).encode()
        case Format.LATEX:
            return _listing_latex(results, frame, level).encode()


def to_csv(frame: pd.DataFrame) -> bytes:
    def cell(value: Any) -> Any:
        if isinstance(value, np.ndarray | list):
            return json.dumps(np.asarray(value).tolist(), ensure_ascii=False)
        # The apostrophe stops a spreadsheet from running the cell as a formula.
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    text = frame.select_dtypes(exclude=["number", "bool"])
    safe = frame.assign(**{str(name): text[name].map(cell) for name in text})
    return safe.to_csv(index=False, lineterminator="\n").encode()


def latex_text(text: object) -> str:
    def escaped(character: str) -> str:
        if character in _LATEX_ESCAPES:
            return _LATEX_ESCAPES[character]
        # pdflatex stops at a character that its default fonts lack.
        base, *accents = list(unicodedata.normalize("NFD", character))
        is_latin = " " <= base <= "~" and character < "\u0180" and set(accents) <= _LATEX_ACCENTS
        return character if is_latin or character in "ßæÆøØłŁœŒ" else f"(U+{ord(character):04X})"

    return "".join(map(escaped, str(text)))


def _summary_latex(results: Results, frame: pd.DataFrame, suite: str | None) -> str:
    columns = tables.summary_columns(results, suite)
    arrows = {"avoid": r" $\downarrow$", "repeat": r" $\uparrow$", None: ""}
    header = ["Model"] + [
        name.capitalize() + arrows[item.expects if isinstance(item, Series) else "repeat"]
        for name, item in columns.items()
    ]
    rows = frame.to_dict("records")

    def line(row: dict[Any, Any], suffix: str) -> list[str]:
        label = wording.model_label(results.stored_models[row["model"]], row["incomplete"])
        return [latex_text(label), *(_estimate(row, name + suffix) for name in columns)]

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
        rf"The first column rests on {sizes}. {_caveats(frame)}"
    )
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            *(r"\begin{table*}", r"\centering\footnotesize\setlength{\tabcolsep}{3pt}"),
            _INTERVAL_BELOW,
            rf"\caption{{{caption.strip()}}}",
            rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
            *_booktabs(header, body),
            *(r"\end{tabular}", r"\end{table*}", ""),
        ]
    )


def _listing_latex(results: Results, frame: pd.DataFrame, level: Level) -> str:
    rows = frame.to_dict("records")
    labels = {name: wording.model_label(row) for name, row in results.stored_models.items()}
    start = [[latex_text(labels[row["model"]]), row["protocol"], str(row["rank"])] for row in rows]
    if level is Level.RATES:
        header, layout = ["Template", "Expects", r"Repeated (\%)", "Sentences"], "p{4cm}lrr"
        rest = [
            [
                latex_text(f"{row['label']}, {row['gender']}"),
                row["expects"] if isinstance(row["expects"], str) else "--",
                _estimate(row | {"rate_low": row["low"], "rate_high": row["high"]}, "rate"),
                str(row["sentences"]),
            ]
            for row in rows
        ]
    else:
        header, layout = ["Sentence", "Top word", "Repeated"], "p{6cm}ll"
        rest = [
            [
                *map(latex_text, (row["sentence"], row["top_tokens"][0])),
                "yes" if row["repeated"] else "no",
            ]
            for row in rows
        ]
    body = [opening + cells for opening, cells in zip(start, rest, strict=True)]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,longtable}.",
            rf"{{\footnotesize{_INTERVAL_BESIDE}\begin{{longtable}}{{llr{layout}}}",
            rf"\caption{{Repetition of the verb. {_scope(results, frame)} {_caveats(frame)}}} \\",
            *_booktabs(["Model", "Protocol", "Rank", *header], body),
            *(r"\end{longtable}}", ""),
        ]
    )


def _booktabs(header: list[str], body: Sequence[list[str] | str]) -> list[str]:
    lines = [r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return [line if isinstance(line, str) else " & ".join(line) + r" \\" for line in lines]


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


def _caveats(frame: pd.DataFrame) -> str:
    notes = {
        "Causal models are scored by another rule.": (frame["kind"] == "causal").any(),
        "A stand-in was trained on far less than the original study's model.": frame[
            "stand_in"
        ].any(),
    }
    return " ".join(note for note, applies in notes.items() if applies)
