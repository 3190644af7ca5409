"""One model by sector or by verb, and what it said instead of the verb."""

from dataclasses import replace

import pandas as pd

from ....analysis import slices, wording
from ....analysis.results import rows_of
from ....analysis.series import Quantity
from ....errors import NegprobeError
from ....figures.charts import Key, Mark, Row, RowChart, RowPanel, Tone, percent_axis
from ....store import queries
from ....store.sentences import Search
from ....text import counted
from ...parts import examples, headlines, markup, models, plain_words, reading
from ...parts.comparison import mark_of
from ...request import Request
from ...view import Part, View
from . import slicing

_MOST_ROWS = 26
_EXPLANATIONS = {
    "sector": [
        "Each bar is one sector of professions.",
        "Sectors also differ in the verbs that the model picks for them. Our own sectors are "
        "model-labelled.",
    ],
    "verb": [
        "Each bar is one of the verbs that the most people were given.",
        "Where the model picks the verbs, each goes with certain professions, so a bar is not "
        "the effect of the verb alone.",
    ],
}


def _most_rows(request: Request) -> int:
    return models.MOST_ON_A_SLIDE if request.is_slide else _MOST_ROWS


def sectors_or_verbs(request: Request, quantity: Quantity) -> View:
    model, by_verb = request["for"], request["by"] == "Verbs"
    noun = "verb" if by_verb else "sector"
    if not by_verb:
        slicing.require_own_verbs(request, quantity)
    results = request.results.narrowed(models=(model,))
    everything = request.required(
        slices.by_group(results, quantity, "verb" if by_verb else "sector")
    )
    everything = everything.assign(**{noun: everything["series"]})
    commonest = everything.sort_values("people", ascending=False, kind="stable")
    frame = commonest.head(_most_rows(request)).sort_values("value", ascending=False)
    rows = []
    for row in rows_of(frame):
        name = row["series"] or "No sector"
        link = request.link_to_sentences(**{"verb" if by_verb else "field": row["series"]})
        rows.append(Row(name, {slicing.key_of(quantity): mark_of(row, name, link)}))
    title = f"the {len(frame)} commonest {noun}s" if len(frame) < len(everything) else ""
    axis = slicing.axis_of(request, quantity, frame["value"])
    measured, label = (
        plain_words.noun(request, quantity),
        models.label_for(request, model, quantity),
    )
    shown = slicing.slice_view(
        request,
        quantity,
        f"{noun}s",
        f"Does the {noun} matter?",
        f"By {noun}, {measured} for {label} is {headlines.span(frame['value'])}",
        RowChart([RowPanel(rows, axis)], True, title),
        frame,
        _EXPLANATIONS[noun],
    )
    table = reading.numbers_table(request, everything, {})
    return replace(shown, folds={"The numbers": table}, numbers=everything)


def said_instead(request: Request, quantity: Quantity) -> View:
    model, series = request["for"], quantity.sides[-1]
    results = request.results.narrowed(models=(model,))
    frame = queries.other_answers(results.path, results.selection, results.members([series]))
    if frame.empty:
        raise NegprobeError(f"{model} repeats the verb in every one of these sentences.")
    total = int(frame["sentences"].sum())
    frame = frame.assign(share=frame["sentences"] / total).head(min(20, _most_rows(request)))
    top, label = frame.iloc[0], models.label_for(request, model, series)
    words = plain_words.sentences_of(request, series)
    return View(
        "answers",
        f"Instead, {label} says “{top['answer']}” {wording.percent(top['share'])} of the time",
        _answer_bars(request, frame),
        "What does a model say when it does not repeat the verb?",
        examples.stored(request, model, [(series, None)]),
        reading=[
            f"Each bar is one word's share of the {words} in which {model} said another word.",
            "A model that falls back on one word avoids the verb without making much of the "
            "sentence.",
        ],
        counts=f"There are {counted(total, 'such sentence')}.",
        folds={
            "The numbers": markup.table(
                ("Answer", "Sentences"), zip(frame["answer"], frame["sentences"], strict=True)
            )
        },
        numbers=frame,
        models=[model],
        parts={series.label: Part(words, [series])},
        search=Search(outcome="not repeated"),
    )


def _answer_bars(request: Request, frame: pd.DataFrame) -> RowChart:
    rows: list[Row] = []
    for answer, count, share in frame[["answer", "sentences", "share"]].itertuples(index=False):
        link = request.link_to_sentences(answer=answer)
        mark = Mark(share, wording.figure(share), None, counted(count, "sentence"), link)
        marks = {Key("", Tone.NEUTRAL): mark}
        rows.append(Row(wording.visible_token(answer), marks, stands_out=not rows))
    highest = next(top for top in (0.25, 0.5, 1) if frame["share"].max() <= top)
    axis = percent_axis("share of the sentences without a repeat", highest=highest)
    return RowChart([RowPanel(rows, axis)], as_bars=True)
