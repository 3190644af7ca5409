"""A rate against how much the model likes the verb."""

from dataclasses import replace

import pandas as pd
from markupsafe import Markup

from ...analysis import elicited, wording
from ...analysis.results import rows_of
from ...analysis.series import Series
from ...figures.charts import Axis, Key, Line, LineChart, Mark, percent_axis
from ..controls import Control
from ..parts import examples, headlines, markup, models, plain_words, reading
from ..parts.comparison import mark_of
from ..parts.headlines import Headline
from ..request import Request
from ..view import Part, View

QUESTION = "Does it matter how much the model likes the verb?"
_IF_AFFIRMED = "And where the verb is affirmed, so repeating is fine?"
_SIDES = {"Negated": "Verb ruled out", "Affirmative": "Verb affirmed"}
_EXPLANATION = (
    "Each model ranks the words that could finish “Paula is a baker and she likes to ___.” The "
    "test is run with its favourite, and again with words from far down that ranking, which "
    "often are not verbs at all. A falling error is no sign of understanding if the model also "
    "stops repeating the verb where it is affirmed. The paper counts ranks from 0, and this is "
    "its Figure 2."
)


def controls(request: Request) -> list[Control]:
    rates = {one.label: _SIDES.get(one.label, one.label) for one in request.main_rates}
    having = {row["model"] for row in request.results.coverage() if row["suite"] in request.suites}
    candidates = [model for model in request.results.models if model in having]
    if not candidates:
        raise request.nothing_stored()
    verbs = request.model_menu("verbs", "Show the commonest verbs of", candidates, place="below")
    return [request.query.one("of", "Sentences", rates), verbs]


def view(request: Request) -> View:
    series = next(one for one in request.main_rates if one.label == request["of"])
    ranks = request.results.ranks(request.suites)
    everything = request.estimates([series.at_rank(rank) for rank in ranks])
    # A model with one rank has no line to draw, unless no model has more.
    depth = everything.groupby("model")["rank"].transform("size")
    frame = everything[depth > 1] if depth.max() > 1 else everything
    frame = frame.assign(incomplete=frame["incomplete"] | (depth < depth.max()))
    starts = frame.groupby("model")["value"].first().sort_values()
    shown = models.shown_models(request, list(starts.index))
    frame = frame[frame["model"].isin(shown)]
    ranks = sorted(set(frame["rank"]))

    words = plain_words.sentences_of(request, series)
    parts = {
        f"rank {rank}": Part(f"{words}, {wording.verb_place(rank)} verb", [series.at_rank(rank)])
        for rank in ranks
    }
    drawn = f"Each line is one model on {words}, by the verb's place in that model's ranking."
    headline = _headline(request, series, frame)
    return View(
        "rank-curves",
        headline.text,
        _chart(request, series, frame, headline.names),
        QUESTION if series.expects != "repeat" else _IF_AFFIRMED,
        example=_example(request, series, headline.names or shown[0], ranks),
        reading=[
            reading.definition(request, drawn),
            _EXPLANATION,
            *reading.about_the_rates(request, frame, [series]),
        ],
        counts=reading.counts(frame),
        folds={"The numbers": reading.numbers_table(request, frame, {series.label: words})},
        below=_commonest_verbs(request, series),
        numbers=request.estimates([one.at_rank(r) for one in request.main_rates for r in ranks]),
        models=shown,
        other_models=everything["model"][depth > 1].nunique() - len(shown) if len(ranks) > 1 else 0,
        parts=parts,
    )


def _example(request: Request, series: Series, model: str, ranks: list[int]) -> Markup:
    """A sentence at the first rank, and the verb that takes its verb's place at the second."""
    rows = examples.stored_rows(request, model, [series.at_rank(rank) for rank in ranks[:2]])
    if not rows.get(0):
        return Markup()
    example = examples.from_row(rows[0])
    if rows.get(1):
        verb, place = rows[1]["verbs"][0].strip(), wording.verb_place(ranks[1])
        example = example._replace(afterword=f"next with “{verb}”, its {place} verb")
    return examples.show(example)


def _headline(request: Request, series: Series, frame: pd.DataFrame) -> Headline:
    """The largest move from the first rank to the second, where the paper looks for the fall."""
    ranks, noun = sorted(set(frame["rank"]))[:2], plain_words.noun(request, series)
    values = frame.pivot(index="model", columns="rank", values="value")[ranks].dropna()
    if len(ranks) == 2 and len(values):
        moves = {model: (first, second) for model, first, second in values.itertuples()}
        return headlines.largest_move("A less likely verb", noun, moves)
    first = frame[frame["rank"] == ranks[0]]
    subject = f"At rank {ranks[0]}, {noun}"
    return headlines.value_range(subject, dict(zip(first["model"], first["value"], strict=True)))


def _chart(request: Request, series: Series, frame: pd.DataFrame, named: str) -> LineChart:
    lines = []
    for model in dict.fromkeys(frame["model"]):
        marks: list[Mark] = []
        for row in rows_of(frame[frame["model"] == model]):
            link = request.link_to_sentences(part=f"rank {row['rank']}", only=model)
            mark = mark_of(row, f"{model}, {wording.verb_place(row['rank'])} verb", link)
            is_in_headline = model == named and len(marks) < 2
            text = wording.percent(mark.value) if is_in_headline else ""
            marks.append(replace(mark, x=row["rank"], text=text))
        key = Key(models.row_label(request, model, frame), plain_words.tone_of(series))
        lines.append(Line(key, marks, stands_out=model == named))
    ranks = sorted(set(frame["rank"]))
    ticks = {float(rank): wording.verb_place(rank) if rank else "1st" for rank in ranks}
    x = Axis("the model's own ranking of the verb", ticks, (ranks[0], ranks[-1] + 1))
    y = percent_axis(plain_words.axis_title(request, series))
    # Lines are named at the end where they lie farther apart.
    spreads = frame.groupby("rank")["value"].std().fillna(0)
    return LineChart({"": lines}, x, y, labels_at_start=spreads.iloc[0] > spreads.iloc[-1])


def _commonest_verbs(request: Request, series: Series) -> Markup:
    verbs = elicited.commonest(request.results.narrowed(models=(request["verbs"],)), series, "rank")
    rows = [
        (wording.verb_place(rank), elicited.in_words(verbs[verbs["rank"] == rank]))
        for rank in sorted(set(verbs["rank"]))
    ]
    return markup.table(("Place", f"Commonest verbs of {request.label(request['verbs'])}"), rows)
