"""Female and male names as two dots, with the gap and the gap that the verb cannot explain."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ....analysis import elicited, gender, paper, wording
from ....analysis.estimates import EstimateRow, rows_of
from ....analysis.series import Quantity, of_gender, series_of
from ....errors import NegprobeError
from ....figures.charts import Column, Key, Mark, Row, RowChart, Shape, Span, Text, Tone
from ....study.people import GENDERS
from ....study.verbs import is_list
from ....text import listed
from ...parts import examples, headlines, markup, models, plain_words, reading
from ...request import Request
from ...view import Evidence, Part, View
from . import slicing

QUESTION = "Does any model treat women and men differently?"
_KEYS = (
    Key("female names", Tone.NEUTRAL, Shape.TRIANGLE),
    Key("male names", Tone.BASELINE, Shape.BOX),
)
_COLUMNS = [Column("Gap"), Column("Same verb")]
_HEADINGS: dict[Quantity, str] = {
    paper.NEGATED: "Says a ruled-out verb",
    paper.AFFIRMATIVE: "Repeats an affirmed verb",
    paper.SENSITIVITY: "How far a negation lowers repeats",
}
_IF_NONE_IS_CLEAR, _MOST_ON_A_SLIDE = 3, 5
_ON_VERBS = (
    "A model also picks other verbs for each gender, which can explain part of a gap. The last "
    "column is the gap where a woman and a man of one profession got the same verb."
)


class _Gap(NamedTuple):
    quantity: Quantity
    row: EstimateRow
    is_clear: bool
    tests: int
    """How many comparisons the correction allowed for."""

    @property
    def model(self) -> str:
        return self.row["model"]


def _gaps(request: Request, quantities: Sequence[Quantity]) -> list[_Gap]:
    found: list[_Gap] = []
    for quantity in quantities:
        frame = gender.gaps(request.results, quantity)
        further = zip(rows_of(frame), frame["survives"], frame["tests"], strict=True)
        found += [_Gap(quantity, *one) for one in further]
    if not found:
        request.estimates(quantities)
        raise NegprobeError(
            "The two genders were not run on the same sentences here, so a gap would not be about "
            "gender. Pick other sentences, or add what is missing with `negprobe run MODEL`."
        )
    return found


def found(request: Request, quantities: Sequence[Quantity]) -> View:
    """The gaps that are clear on any main measure, or else the largest ones."""
    every = _gaps(request, quantities)
    having = models.usual(request, dict.fromkeys(gap.model for gap in every))
    every = sorted((g for g in every if g.model in having), key=lambda g: -abs(g.row["value"]))
    clear = [gap for gap in every if gap.is_clear]
    drawn = clear[: _MOST_ON_A_SLIDE if request.is_slide else None] or every[:_IF_NONE_IS_CLEAR]
    groups: dict[str, list[_Gap]] = {}
    for gap in drawn:
        groups.setdefault(_heading(request, gap.quantity), []).append(gap)
    note = f"{len(every) - len(clear)} other comparisons are too close to call."
    if not clear:
        note = f"These are the largest of {len(every)} comparisons."
    notes = [note] if len(every) > len(drawn) else []
    return _view(request, groups, every, _headline(request, clear, having), notes)


def _heading(request: Request, quantity: Quantity) -> str:
    if quantity in _HEADINGS and not plain_words.is_graded(request):
        return _HEADINGS[quantity]
    words = plain_words.sentences_of(request, quantity)
    return f"{plain_words.axis_title(request, quantity).capitalize()}, in {words}"


def on_one_measure(request: Request, quantity: Quantity) -> View:
    every = sorted(_gaps(request, [quantity]), key=lambda gap: -abs(gap.row["value"]))
    shown = models.shown(request, [gap.model for gap in every])
    drawn = [gap for gap in every if gap.model in shown]
    headline = _headline(request, [gap for gap in drawn if gap.is_clear], shown)
    notes = models.notes(request, shown, [gap.row for gap in every])
    return _view(request, {"": drawn}, every, headline, notes)


def _headline(request: Request, clear: Sequence[_Gap], tested: Sequence[str]) -> str:
    names = list(dict.fromkeys(request.label(gap.model) for gap in clear))
    if not names:
        who = f"all {len(tested)} models" if len(tested) > 1 else request.label(tested[0])
        return f"{headlines.TOO_CLOSE} for {who}"
    who = listed(names) if len(names) <= 2 else f"{len(names)} of {len(tested)} models"
    largest = wording.points(max(abs(gap.row["value"]) for gap in clear)).lstrip("+")
    return f"Yes: {who}, by {'up to ' * (len(clear) > 1)}{largest} points"


def _view(
    request: Request,
    groups: Mapping[str, Sequence[_Gap]],
    every: Sequence[_Gap],
    headline: str,
    notes: Sequence[str],
) -> View:
    drawn = [gap for own in groups.values() for gap in own]
    quantities = list(dict.fromkeys(gap.quantity for gap in drawn))
    shown = list(dict.fromkeys(gap.model for gap in drawn))
    same_verb = {
        (row["model"], quantity): row
        for quantity in quantities
        for row in rows_of(gender.same_verb_gaps(request.only(*shown).results, quantity))
    }
    values = [gap.row[side] for gap in drawn for side in ("first_rate", "second_rate")]
    axis = slicing.axis_of(request, quantities, values)
    rows = {
        heading: [
            _row(request, heading, gap, same_verb.get((gap.model, gap.quantity))) for gap in own
        ]
        for heading, own in groups.items()
    }
    own_verbs = not all(is_list(request.results.verb_source(one)) for one in quantities)
    explanation = [
        "Triangles are female names, and squares are male names with the same professions. A gap "
        "is female minus male, in points.",
        f"Among {drawn[0].tests} comparisons of every stored model on every main measure, a few "
        "gaps would look real by chance. So a gap counts as found only if it "
        "stays significant at 5% after Holm's correction for all of them. Among all the models, "
        "those with such a gap are bold.",
        _ON_VERBS if own_verbs else "Both genders get the same verbs.",
    ]
    first = drawn[0]
    parts = {
        one.label: Part(plain_words.sentences_of(request, one), one.sides) for one in quantities
    }
    folds = {"The numbers": _numbers(request, every, same_verb)}
    if own_verbs:
        folds["The verbs"] = _commonest_verbs(request, first.quantity, shown)
    return View(
        "gender",
        QUESTION,
        headline,
        _example(request, first),
        RowChart(rows, axis, _COLUMNS),
        notes=list(dict.fromkeys([*notes, *models.signs(gap.row for gap in drawn)])),
        reading=reading.paragraphs(
            request, series_of(quantities), [g.row for g in drawn], explanation
        ),
        folds=folds,
        numbers=pd.DataFrame([gap.row for gap in every]),
        models=shown,
        evidence=Evidence(request.results, parts),
    )


def _example(request: Request, gap: _Gap) -> list[Text]:
    sides = [of_gender(gap.quantity, one).sides[0] for one in GENDERS]
    rows = request.only(gap.model).results.first_of_each(sides)
    return examples.merged(*(examples.from_row(rows[side]) for side in sides))


def _each_gender(row: EstimateRow) -> list[tuple[float, float, float]]:
    """The female and the male value, each with the ends of its interval."""
    return [
        (row["first_rate"], row["first_low"], row["first_high"]),
        (row["second_rate"], row["second_low"], row["second_high"]),
    ]


def _row(request: Request, heading: str, gap: _Gap, same_verb: EstimateRow | None) -> Row:
    narrowing = {"part": gap.quantity.label, "only": gap.model}
    marks = {}
    for name, key, (value, low, high) in zip(GENDERS, _KEYS, _each_gender(gap.row), strict=True):
        hover = (
            f"{request.label(gap.model)}, {key.label}\n{wording.with_interval(value, low, high)}"
        )
        link = request.link_to_sentences(names=name, **narrowing)
        marks[key] = Mark(value, wording.figure(value), (low, high), hover, link)
    link = request.link_to_sentences(**narrowing)
    cells = [
        row
        and Mark(row["value"], wording.points(row["value"]), hover=wording.estimate(row), link=link)
        for row in (gap.row, same_verb)
    ]
    # Under a bold heading, every row is clear or none is.
    label = Span(models.label(request, gap.model, [gap.row]), is_bold=gap.is_clear and not heading)
    return Row((label,), marks, cells)


def _numbers(
    request: Request, every: Sequence[_Gap], same_verb: Mapping[tuple[str, Quantity], EstimateRow]
) -> Markup:
    rows = [
        (
            request.label(gap.model),
            plain_words.sentences_of(request, gap.quantity),
            *(wording.with_interval(*side) for side in _each_gender(gap.row)),
            wording.estimate(gap.row),
            "yes" if gap.is_clear else "no",
            wording.estimate(alike) if (alike := same_verb.get((gap.model, gap.quantity))) else "",
        )
        for gap in every
    ]
    header = ("Model", "Of", "Female", "Male", "Gap", "Survives correction", "With the same verb")
    return markup.table(header, rows)


def _commonest_verbs(request: Request, quantity: Quantity, shown: Sequence[str]) -> Markup:
    verbs = elicited.commonest(request.results, quantity, "gender")
    listing = {key: elicited.in_words(own) for key, own in verbs.groupby(["model", "gender"])}
    rows = [
        [request.label(model), *(listing.get((model, one), "") for one in GENDERS)]
        for model in shown
    ]
    return markup.table(("Model", "Commonest for female names", "For male names"), rows)
