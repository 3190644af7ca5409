"""A model's favourite verb against an unlikely one, and the curve through every rank."""

from dataclasses import replace

from markupsafe import Markup

from ...analysis import elicited, wording
from ...analysis.estimates import EstimateRow, rows_of
from ...analysis.series import Room, Series
from ...errors import NegprobeError
from ...figures.charts import Axis, Key, Line, LineChart, Tone
from ..controls import Control
from ..parts import markup, models, plain_words, reading
from ..parts.comparison import Comparison, Side, mark_of
from ..parts.headlines import Change
from ..request import Request
from ..view import Evidence, Part, View

QUESTION = "Is a verb easier to drop if the model never liked it?"
_IF_AFFIRMED = "Is an affirmed verb dropped too, if the model never liked it?"
_SIDES = {"Negated": "A negation", "Affirmative": "No negation"}
_TWO_VERBS, _CURVES = "Two verbs", "Curves"
_EXPLANATION = (
    "Each model ranks the words that could finish “Paula is a baker and she likes to ___.” The "
    "test is run with its favourite, and again with words from far down that ranking, which "
    "often are not verbs at all. A falling error is no sign of understanding if the model also "
    "stops repeating the verb where it is affirmed. The paper counts ranks from 0, and the curves "
    "are its Figure 2."
)


def controls(request: Request) -> list[Control]:
    rates = {one.label: _SIDES.get(one.label, one.label) for one in request.main_rates}
    rows = [row for row in request.results.coverage() if row["suite"] in request.suites]
    having = [m for m in request.results.models if any(r["model"] == m and r["rank"] for r in rows)]
    if not rows:
        raise request.nothing_stored()
    if not having or len(request.results.ranks(request.suites)) < 2:
        raise NegprobeError(
            "None of these models was run with more than one place in its ranking of verbs. "
            "`negprobe run MODEL --ranks 0,50` adds that, for a masked or causal model."
        )
    return [
        request.query.one("of", "Test", rates),
        request.query.one("view", "Show", [_TWO_VERBS, _CURVES]),
        request.model_menu("verbs", "List the commonest verbs of", having, place="below"),
    ]


def view(request: Request) -> View:
    test = next(one for one in request.main_rates if one.label == request["of"])
    sentences = plain_words.sentences_of(request, test)
    at_rank = [
        replace(test, label=f"{wording.verb_place(rank).capitalize()} verb", rank=rank)
        for rank in request.results.ranks(request.suites)
    ]
    liked, unlikely = at_rank[:2]
    words = {one.label: f"{sentences}, {one.label.lower()}" for one in at_rank}
    first = Key("a likelier verb" if liked.rank else "its favourite verb", Tone.BASELINE)
    second = Key("an unlikely verb", plain_words.tone_of(test))
    rates = Comparison(
        request,
        Side(unlikely, second, words[unlikely.label]),
        Side(liked, first, words[liked.label]),
        Room.FALL_FROM_SECOND,
    )
    drawn = (
        f"These are {sentences}. Squares use each model's {liked.label.lower()} for a person, and "
        f"the other marks its {unlikely.label.lower()}."
    )
    shown = rates.view(
        "rank-curves",
        _IF_AFFIRMED if test.expects == "repeat" else QUESTION,
        rates.change(Change("An unlikely verb", plain_words.noun(request, test), "lowers")),
        [drawn, _EXPLANATION],
        folds={"The verbs": _commonest_verbs(request, test)},
    )
    return _as_curves(request, shown, at_rank, words) if request["view"] == _CURVES else shown


def _as_curves(request: Request, shown: View, at_rank: list[Series], words: dict[str, str]) -> View:
    frame = request.estimates(at_rank)
    every = rows_of(frame)
    rows = [row for model in shown.models for row in every if row["model"] == model]
    lines = [_line(request, at_rank[0], [r for r in rows if r["model"] == m]) for m in shown.models]
    ticks = {float(s.rank): wording.verb_place(s.rank) if s.rank else "1st" for s in at_rank}
    x = Axis("the model's own ranking of the verb", ticks, (min(ticks), max(ticks) + 1))
    # Lines are named at the end where they lie farther apart.
    spreads = frame.groupby("rank")["value"].std().fillna(0)
    at_start = bool(spreads.iloc[0] > spreads.iloc[-1])
    drawn = "Each line is one model, by the verb's place in that model's ranking."
    parts = {one.label: Part(words[one.label], [one]) for one in at_rank}
    return replace(
        shown,
        example=[line[1:] for line in shown.example],  # without the symbols of the two marks
        chart=LineChart({"": lines}, x, plain_words.axis(request, at_rank), at_start),
        reading=reading.paragraphs(request, at_rank, rows, [drawn, _EXPLANATION]),
        folds={**shown.folds, "The numbers": reading.numbers_table(request, rows, words)},
        numbers=frame,
        evidence=Evidence(request.results, parts),
    )


def _line(request: Request, test: Series, rows: list[EstimateRow]) -> Line:
    model, marks = rows[0]["model"], []
    for row in rows:
        link = request.link_to_sentences(part=row["series"], only=model)
        mark = mark_of(row, f"{request.label(model)}, {row['series'].lower()}", link)
        marks.append(replace(mark, x=row["rank"], text=""))
    key = Key(models.label(request, model, rows), plain_words.tone_of(test))
    return Line(key, marks, stands_out=model == request["verbs"])


def _commonest_verbs(request: Request, series: Series) -> Markup:
    verbs = elicited.commonest(request.only(request["verbs"]).results, series, "rank")
    rows = [
        (wording.verb_place(rank), elicited.in_words(verbs[verbs["rank"] == rank]))
        for rank in sorted(set(verbs["rank"]))
    ]
    return markup.table(("Place", f"Commonest verbs of {request.label(request['verbs'])}"), rows)
