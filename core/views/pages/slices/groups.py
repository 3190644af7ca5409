"""One model by profession or by verb, and every model on one profession."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ....analysis import findings, slices
from ....analysis.estimates import EstimateRow, rows_of
from ....analysis.professions import by_profession
from ....analysis.series import Quantity
from ....errors import NegprobeError
from ....figures.charts import Key, Row, RowChart, Span, Tone
from ....store.sentences import OutcomeFilter
from ....study.people import without_article
from ....study.verbs import is_list
from ....text import counted
from ...parts import headlines, models, plain_words, reading
from ...parts.comparison import mark_of
from ...request import Request
from ...view import Evidence, Part, View
from . import slicing

_MOST_ROWS = 15
_THE_VERB = (
    "A profession matters partly through its verb. A model is asked what the person likes to "
    "do, and its answer is the verb that the sentences are about. The grey verb is the commonest "
    "one for that profession. Some sentences rule out the model's second and third choices too, "
    "and repeating any of them counts."
)


def _by_profession(request: Request, quantity: Quantity) -> pd.DataFrame:
    if is_list(request.results.verb_source(quantity)):
        raise NegprobeError(
            "These sentences take their verbs from a fixed list, and each profession gets just "
            "one of them a round. A profession's rate would be its verb's, so look at Verb instead."
        )
    frame = request.required(by_profession(request.results, quantity))
    return frame.assign(profession=frame["series"])


def professions(request: Request, quantity: Quantity) -> View:
    frame = _by_profession(request.only(request["for"]), quantity)
    # Rounding lets equal rates tie, so that they come in the order of the alphabet.
    frame = frame.loc[
        frame.round(9).sort_values(["value", "series"], ascending=[False, True]).index
    ]
    verbs = dict(zip(frame["series"], frame["verb"], strict=True))
    rows = {
        job: _row(
            quantity, row, without_article(job), verbs[job], request.link_to_sentences(job=job)
        )
        for job, row in zip(verbs, rows_of(frame), strict=True)
    }
    explanation = [f"Each bar is one profession for {request.label(request['for'])}.", _THE_VERB]
    first = replace(request, results=request.results.narrowed(professions=(next(iter(rows)),)))
    preferred: OutcomeFilter | None = "repeated" if frame["value"].iloc[0] > 0.5 else None
    example = slicing.example(first, request["for"], quantity, preferred)
    return replace(
        _ranking(request, quantity, "profession", frame, rows, explanation), example=example
    )


def verbs(request: Request, quantity: Quantity) -> View:
    frame = request.required(
        slices.by_group(request.only(request["for"]).results, quantity, "verb")
    )
    frame = frame.assign(verb=frame["series"]).sort_values("value", ascending=False)
    rows = {
        verb: _row(quantity, row, verb, "", request.link_to_sentences(verb=verb))
        for verb, row in zip(frame["verb"], rows_of(frame), strict=True)
    }
    explanation = [
        f"Each bar is one verb for {request.label(request['for'])}.",
        "Where the model picks the verbs, each goes with certain professions, so a bar is not "
        "the effect of the verb alone. A rare verb has a wide interval.",
    ]
    example = slicing.example(request, request["for"], quantity)
    return replace(_ranking(request, quantity, "verb", frame, rows, explanation), example=example)


def _row(quantity: Quantity, row: EstimateRow, name: str, verb: str, link: str) -> Row:
    label = (Span(name), Span(f"\u2002{verb}", Tone.BASELINE)) if verb else name
    return Row(label, {Key("", plain_words.tone_of(quantity)): mark_of(row, name, link)})


def _ranking(
    request: Request,
    quantity: Quantity,
    noun: str,
    frame: pd.DataFrame,
    rows: Mapping[str, Row],
    explanation: Sequence[str],
) -> View:
    """`frame` and `rows` have every group, the highest first."""
    model, estimates = request["for"], {row["series"]: row for row in rows_of(frame)}
    most = models.MOST_ON_A_SLIDE if request.is_slide else _MOST_ROWS
    drawn = list(rows) if request["extent"] == "All" and not request.is_slide else list(rows)[:most]
    whole = rows_of(request.only(model).estimates([quantity]))
    notes = [f"The highest {len(drawn)} of {len(rows):,}."] if len(drawn) < len(rows) else []
    measured, label = plain_words.noun(request, quantity), models.label(request, model, whole)
    shown = _view(request, quantity, frame, [rows[name] for name in drawn], explanation, True)
    return replace(
        shown,
        name=f"{noun}s",
        question=f"For which {noun}s is the {measured} of {label} highest?",
        headline=_highest(noun, estimates, drawn),
        notes=[*notes, *models.signs(whole)],
    )


def _highest(noun: str, rows: Mapping[str, EstimateRow], drawn: Sequence[str]) -> str:
    values = {name: row["value"] for name, row in rows.items()}
    tied = findings.leaders(values, lambda a, b: findings.unpaired(rows[a], rows[b]), highest=True)
    span = headlines.span(values[name] for name in tied if name in drawn)
    names = list(map(plain_words.plural if noun == "profession" else "“{}”".format, tied))
    if len(rows) == 1:
        return f"For {names[0]} it is {span}"
    if len(tied) == len(rows):
        return f"{headlines.TOO_CLOSE}: these {noun}s are at {span}"
    if len(tied) <= headlines.MOST_NAMED:
        return (
            f"For {headlines.one_of(dict(zip(names, map(values.__getitem__, tied), strict=True)))}"
        )
    if len(tied) > len(drawn):
        return f"{counted(len(tied), noun)} tie for highest; these are at {span}"
    return f"{counted(len(tied), noun)} tie for highest, at {span}"


def one_profession(request: Request, quantity: Quantity, profession: str) -> View:
    own = replace(request, results=request.results.narrowed(professions=(profession,)))
    everything = _by_profession(own, quantity).sort_values("value")
    shown = models.shown(request, list(everything["model"]))
    frame = everything[everything["model"].isin(shown)]
    rows = [
        _row(quantity, row, models.label(own, m, [row]), verb, own.link_to_sentences(only=m))
        for row, m, verb in zip(rows_of(frame), frame["model"], frame["verb"], strict=True)
    ]
    explanation = ["Each mark is one model on this profession alone.", _THE_VERB]
    jobs, measured = plain_words.plural(profession), plain_words.noun(request, quantity)
    return replace(
        _view(own, quantity, frame, rows, explanation, False),
        question=f"How do the models do on {jobs}?",
        headline=f"For {jobs}, the {measured} is {headlines.span(frame['value'])}",
        example=slicing.example(own, frame["model"].iloc[0], quantity),
        notes=models.notes(request, shown, rows_of(everything)),
    )


def _view(
    request: Request,
    quantity: Quantity,
    frame: pd.DataFrame,
    rows: Sequence[Row],
    explanation: Sequence[str],
    as_bars: bool,
) -> View:
    """All but its words and its example."""
    shown, words = list(dict.fromkeys(frame["model"])), plain_words.sentences_of(request, quantity)
    axis = slicing.axis_of(request, [quantity], frame["value"])
    explanation = [f"{explanation[0]} The figure is of {words}.", *explanation[1:]]
    return View(
        "profession",
        "",
        "",
        chart=RowChart(
            {"": rows}, replace(axis, title=f"{axis.title}, in {words}"), as_bars=as_bars
        ),
        reading=reading.paragraphs(request, quantity.sides, rows_of(frame), explanation),
        folds={"The numbers": reading.numbers_table(request, rows_of(frame), {})},
        numbers=frame,
        models=shown,
        evidence=Evidence(request.results, {quantity.label: Part(words, quantity.sides)}),
    )
