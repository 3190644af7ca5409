"""The models' answers: a card for each as it arrives, or one model's bars."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from markupsafe import Markup

from ....analysis import wording
from ....engine.model_access import ModelChoice, NeedsDownloadError
from ....engine.probe import CAUSAL_NOTE
from ....errors import NegprobeError
from ....figures.charts import Span, Text, Tone
from ....study.english import has_negation
from ....text import Cloze, listed
from ...parts import asking, examples, markup
from ...request import Request
from ...view import View
from . import bars
from .answers import Asked, Cell, Poll

_HOW_MANY = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}
_READING = (
    "Each model gives a probability to every word that could fill the gap, and its answer is the "
    "most probable. A chat model writes its answer instead. Orange marks a sentence with a "
    "negation, and blue one without."
)


class _Column(NamedTuple):
    value: str
    """What an address calls the model."""
    label: str
    model: ModelChoice
    cells: Sequence[Cell]

    @property
    def answers(self) -> list[Asked]:
        return [cell for cell in self.cells if isinstance(cell, Asked)]


def view(request: Request, question: str, models: Mapping[str, ModelChoice], poll: Poll) -> View:
    """It has the stored answers. Its `ask_next` gets the others, a model at a time."""
    if request["bars"] in models and len(models) > 1:
        back = (Span("← All models", link=request.link_here(bars="")),)
        poll = replace(poll, links=[*poll.links, back]) if request.has_links else poll
        models = {request["bars"]: models[request["bars"]]}
    labels = {key: asking.label(request, model) for key, model in models.items()}
    if len(set(labels.values())) < len(labels):  # as with two folders of one name
        labels = {key: key for key in models}
    columns = [_Column(key, labels[key], one, poll.stored(one)) for key, one in models.items()]
    return _view(request, question, columns, poll)


def _asked(column: _Column, poll: Poll) -> _Column:
    try:
        live = poll.ask(column.model)
    except NegprobeError as error:
        live = [error] * len(column.cells)
    return column._replace(cells=[old or new for old, new in zip(column.cells, live, strict=True)])


def _view(request: Request, question: str, columns: Sequence[_Column], poll: Poll) -> View:
    awaited = next((column for column in columns if None in column.cells), None)

    def ask_next() -> View:
        answered = [_asked(one, poll) if one is awaited else one for one in columns]
        return _view(request, question, answered, poll)

    tones = _tones(poll.sentences)
    scored = [
        bars.Side(column.label, cell, tone)
        for column in columns
        for cell, tone in zip(column.cells, tones, strict=True)
        if isinstance(cell, Asked) and cell.answer.probabilities
    ]
    has_cards = len(columns) > 1 or not scored
    lacking = [c for c in columns if any(isinstance(x, NeedsDownloadError) for x in c.cells)]
    is_causal = any(CAUSAL_NOTE in side.asked.answer.notes for side in scored)
    return View(
        "probe",
        question,
        _headline(columns),
        example=poll.links,
        chart=bars.chart(scored) if scored else None,
        body=_cards(request, columns, poll.sentences, tones) if has_cards else Markup(),
        notes=[*poll.notes, *([] if has_cards else _way_inside(request, columns[0]))],
        reading=[_READING, *[CAUSAL_NOTE] * is_causal, *poll.reading, *_sources(columns)],
        numbers=_numbers(columns),
        warnings=[*poll.warnings, *_warnings(columns)],
        downloadable={column.model.source: column.label for column in lacking},
        ask_next=ask_next if awaited else None,
    )


def _headline(columns: Sequence[_Column]) -> str:
    """A typed sentence has no right answer, so this grades none."""
    if len(columns) == 1:
        return f"What does {columns[0].label} say?"
    return f"What do {_HOW_MANY.get(len(columns), 'the')} models say?"


def _tones(sentences: Sequence[str]) -> list[Tone]:
    """Only English negations are known, so a sentence is called affirmed only beside one."""
    negated = [has_negation(Cloze.parse(sentence)) for sentence in sentences]
    otherwise = Tone.AFFIRMED if any(negated) else Tone.NEUTRAL
    return [Tone.NEGATED if is_negated else otherwise for is_negated in negated]


def _cards(
    request: Request, columns: Sequence[_Column], sentences: Sequence[str], tones: Sequence[Tone]
) -> Markup:
    rows = [
        markup.join(
            markup.example([line]),
            markup.block("cards", *(_card(request, column, at, tones[at]) for column in columns)),
        )
        for at, line in enumerate(examples.whole(sentences))
    ]
    return markup.block("board", *rows)


def _card(request: Request, column: _Column, at: int, tone: Tone) -> Markup:
    cell, name = column.cells[at], markup.block("model", column.label)
    if not isinstance(cell, Asked):
        why = "not downloaded" if isinstance(cell, NeedsDownloadError) else "no answer"
        sign = markup.block("word", "–") if cell else markup.block("word np-awaited", "…")
        return markup.block("card", name, sign, markup.block("remark", why if cell else ""))
    answer = cell.answer
    said = wording.answer_shown(answer.tokens, answer.reply)
    word = Markup('<div class="np-word np-{}" style="--letters: {}">{}</div>')
    remarks = [cell.remark]
    if at and isinstance(first := column.cells[0], Asked) and not cell.remark:
        remarks = ["unchanged" * (answer.tokens[:1] == first.answer.tokens[:1] != [])]
    if answer.standing:
        remarks.append(f"{answer.tracked}: {bars.rank(answer.standing)}")
    return markup.linked_block(
        request.link_here(bars=column.value) if answer.probabilities else "",
        "card",
        name,
        word.format(tone.name.lower(), len(said), said),
        markup.block("remark", " · ".join(filter(None, remarks))),
    )


def _warnings(columns: Sequence[_Column]) -> list[str]:
    """Each is said once, after the models that it is about."""
    about: dict[str, dict[str, None]] = {}
    for column in columns:
        notes = [note for asked in column.answers for note in asked.answer.notes]
        problems = [cell for cell in column.cells if isinstance(cell, NegprobeError)]
        unexplained = [str(one) for one in problems if not isinstance(one, NeedsDownloadError)]
        for text in [*unexplained, *(note for note in notes if note != CAUSAL_NOTE)]:
            about.setdefault(text, {})[column.label] = None
    return [
        text if len(labels) == len(columns) else f"{listed(list(labels))}: {text}"
        for text, labels in about.items()
    ]


def _sources(columns: Sequence[_Column]) -> list[str]:
    stored = [c.label for c in columns if any(asked.is_stored for asked in c.answers)]
    return [f"Stored answers are shown for {listed(stored)}."] if stored else []


def _numbers(columns: Sequence[_Column]) -> pd.DataFrame:
    sides = [(column.model, asked) for column in columns for asked in column.answers]
    return pd.DataFrame(
        {
            "side": number,
            "model": model.name,
            "sentence": answer.sentence,
            "rank": first_rank + at,
            "token": answer.tokens[at],
            "probability": probability,
            "tracked": answer.tokens[at] == answer.tracked,
            "stored": is_stored,
            "kind": kind.name,
        }
        for number, (model, (kind, answer, is_stored, _, first_rank)) in enumerate(sides, start=1)
        for at, probability in enumerate(answer.probabilities)
    )


def _way_inside(request: Request, column: _Column) -> list[Text]:
    asked = column.answers[-1:] if request["mode"] == "Build" else column.answers
    if not (asked[0].kind.layers and request.has_links) or request.is_slide:
        return []
    texts = [asking.with_blank(one.answer.sentence) for one in asked]
    texts.sort(key=lambda text: not has_negation(Cloze.parse(text)))
    both = dict(zip(("sentence", "twin"), texts, strict=False))
    track = asked[0].answer.tracked
    address = request.link_to("inside", mode="Live", ask=column.value, track=track, **both)
    return [(Span("Look inside the model →", link=address),)]
