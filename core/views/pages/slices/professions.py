"""Professions: one model's worst and best, every model on one, and part of the reason."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import pandas as pd
from markupsafe import Markup

from ....analysis import wording
from ....analysis.professions import by_profession
from ....analysis.results import EstimateRow
from ....analysis.series import Quantity, Series
from ....errors import NegprobeError
from ....figures.charts import Line, LineChart, Mark, Row, RowChart, RowPanel, percent_axis
from ....store import sentences
from ....store.sentences import Search
from ....study.people import without_article
from ...parts import headlines, markup, models, plain_words, reading
from ...parts.comparison import mark_of
from ...parts.sentence_table import sentence_table
from ...request import Request
from ...view import View
from . import slicing

_HIGHEST, _LOWEST = 6, 3
_SENTENCES_SHOWN = 12
_FEWEST_TO_CORRELATE = 5
_THE_VERB = (
    "A profession matters partly through its verb. A model is asked what the person likes to "
    "do, and its answer is the verb that the sentences are about. The verb in italics is the "
    "commonest one for that profession. Some sentences rule out the model's second and third "
    "choices too, and repeating any of them counts."
)


class ProfessionRow(EstimateRow):
    verb: str
    verb_probability: float


def _rows(frame: pd.DataFrame) -> list[ProfessionRow]:
    return cast(list[ProfessionRow], frame.to_dict("records"))


def _of_the_chosen_model(request: Request, quantity: Quantity) -> pd.DataFrame:
    slicing.require_own_verbs(request, quantity)
    frame = by_profession(request.results.narrowed(models=(request["for"],)), quantity)
    frame = request.required(frame).assign(profession=frame["series"])
    return frame.sort_values(["value", "series"], ascending=[False, True])


def _about(request: Request, profession: str) -> Request:
    return replace(request, results=request.results.narrowed(professions=(profession,)))


def _numbers(request: Request, frame: pd.DataFrame) -> dict[str, Markup]:
    names = {row["series"]: f"{row['series']} ({row['verb']})" for row in _rows(frame)}
    return {"The numbers": reading.numbers_table(request, frame, names)}


def ranking(request: Request, quantity: Quantity) -> View:
    model, frame = request["for"], _of_the_chosen_model(request, quantity)
    ties = [_rows(own) for _, own in frame.groupby(frame["value"].round(9), sort=False)]
    if request["extent"] == "All" and not request.is_slide:
        rows = [_row(request, quantity, [row]) for row in _rows(frame)]
    else:
        rows = [_row(request, quantity, tie) for tie in ties]
        if len(ties) > _HIGHEST + _LOWEST + 1:
            hidden = sum(map(len, ties[_HIGHEST:-_LOWEST]))
            rows = [*rows[:_HIGHEST], Row(f"({hidden:,} in between)", {}), *rows[-_LOWEST:]]
    axis = slicing.axis_of(request, quantity, frame["value"])
    rows[0] = replace(rows[0], stands_out=True)
    chart = RowChart([RowPanel(rows, axis)], True, "profession, and its commonest verb")
    explanation = [
        f"Each bar is one profession for {model}, or several with the same value.",
        _THE_VERB,
    ]
    shown = slicing.slice_view(
        _about(request, ties[0][0]["series"]),
        quantity,
        "professions",
        "Do the profession and its verb matter?",
        _highest(request, quantity, ties[0]),
        chart,
        frame,
        explanation,
    )
    return replace(shown, folds=_numbers(request, frame))


def _highest(request: Request, quantity: Quantity, tie: Sequence[ProfessionRow]) -> str:
    first = tie[0]
    value, model = (
        wording.percent(first["value"]),
        models.label_for(request, first["model"], quantity),
    )
    where = f"{plain_words.plural(first['series'])} ({value}), with “{first['verb']}”"
    if len(tie) > 1:
        where = f"{len(tie):,} professions ({value})"
    is_error = isinstance(quantity, Series) and quantity.expects == "avoid"
    if is_error and first["value"] and not plain_words.is_graded(request):
        return f"{model} errs most on {where}"
    return f"{model} is highest on {where}"


def _row(request: Request, quantity: Quantity, tie: Sequence[ProfessionRow]) -> Row:
    """One profession, or several with the same value."""
    first, key = tie[0], slicing.key_of(quantity)
    names = [without_article(row["series"]) for row in tie]
    if len(tie) == 1:
        link = request.link_to_sentences(job=first["series"])
        return Row(names[0], {key: mark_of(first, names[0], link)}, first["verb"])
    # Each has an interval of its own, so none is drawn for the row.
    mark = mark_of(first, "", request.link_here(extent="All"))
    hover = "\n".join([*names[:10], "Click for every profession"])
    verbs = list(pd.Series([row["verb"] for row in tie]).value_counts(sort=len(tie) > 2).index)
    label = ", ".join(names) if len(tie) == 2 else f"{len(tie):,} tied"
    note = ", ".join(verbs if len(verbs) <= 2 else [*verbs[:2], "…"])
    return Row(label, {key: replace(mark, interval=None, hover=hover)}, note)


def one_profession(request: Request, quantity: Quantity, profession: str) -> View:
    slicing.require_own_verbs(request, quantity)
    own = _about(request, profession)
    everything = request.required(by_profession(own.results, quantity)).sort_values("value")
    shown = models.shown_models(request, list(everything["model"]))
    frame = everything[everything["model"].isin(shown)].assign(profession=profession)
    rows = []
    for row in _rows(frame):
        link = request.link_to_sentences(job=profession, only=row["model"])
        marks = {slicing.key_of(quantity): mark_of(row, row["model"], link)}
        rows.append(Row(models.row_label(request, row["model"], frame), marks, row["verb"]))
    axis = slicing.axis_of(request, quantity, frame["value"])
    subject = f"For {plain_words.plural(profession)}, {plain_words.noun(request, quantity)}"
    values = dict(zip(frame["model"], frame["value"], strict=True))
    view = slicing.slice_view(
        own,
        quantity,
        "profession",
        "How does each model do on one profession?",
        headlines.value_range(subject, values).text,
        RowChart(
            [RowPanel(rows, axis)], False, "model, and its commonest verb for this profession"
        ),
        frame,
        ["Each dot is one model on this profession alone.", _THE_VERB],
    )
    results = own.results.narrowed(models=tuple(shown))
    found = results.path, results.selection, results.members(quantity.sides), Search()
    first = sentences.page(*found, max(_SENTENCES_SHOWN, len(shown)), order=shown)
    link = markup.link(request.link_to_sentences(job=profession), f"All {first.matching:,} →")
    return replace(
        view,
        folds={"The numbers": reading.numbers_table(request, frame, {})},
        below=markup.join(
            markup.heading("The sentences"), sentence_table(request, first.rows), link
        ),
        other_models=len(everything) - len(shown),
        narrowing={"job": profession},
    )


def against_confidence(request: Request, quantity: Quantity) -> View:
    model = request["for"]
    frame = _of_the_chosen_model(request, quantity).dropna(subset="verb_probability")
    if frame.empty:
        raise NegprobeError(f"{model} gave no probabilities for its verbs. Pick another model.")
    marks: list[Mark] = []
    for row in _rows(frame):
        name = f"{without_article(row['series'])}: {row['verb']}"
        mark = mark_of(row, name, request.link_to_sentences(job=row["series"]))
        marks.append(replace(mark, x=row["verb_probability"], text="" if marks else name))
    noun, label = plain_words.noun(request, quantity), models.label_for(request, model, quantity)
    columns = frame[["value", "verb_probability"]].round(9)
    if len(frame) >= _FEWEST_TO_CORRELATE and columns.nunique().min() > 1:
        strength = f"{columns['value'].corr(columns['verb_probability']):.2f}".replace("-", "−")
        headline = f"For {label}, {noun} and the verb's likelihood correlate {strength}"
    else:
        headline = f"For {label}, {noun} is {headlines.span(frame['value'])}"
    widest = next(top for top in (0.25, 0.5, 0.75, 1) if frame["verb_probability"].max() <= top)
    x = percent_axis("likelihood of each profession's verb, before any negation", highest=widest)
    y = slicing.axis_of(request, quantity, frame["value"])
    explanation = [
        f"Each point is one profession for {model}. Across is the probability that the model gave "
        "its verb when first asked what the person likes to do.",
        "A correlation of 1 would put every point on a rising line, and 0 would mean no relation. "
        "It does not show that the one causes the other.",
    ]
    shown = slicing.slice_view(
        _about(request, frame["series"].iloc[0]),
        quantity,
        "confidence",
        "Is a verb harder to drop when the model was sure of it?",
        headline,
        LineChart({"": [Line(slicing.key_of(quantity), marks)]}, x, y, is_joined=False),
        frame,
        explanation,
    )
    return replace(shown, folds=_numbers(request, frame))
