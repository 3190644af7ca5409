"""One or two answers to the probe, side by side."""

from collections.abc import Callable, Sequence

import pandas as pd
from markupsafe import Markup

from ....analysis import wording
from ....engine.model_access import ModelChoice, NeedsDownloadError
from ....errors import NegprobeError
from ....figures.charts import Axis, Key, Mark, Row, RowChart, Span, Tone
from ....study.english import has_negation
from ....text import MASK, Cloze
from ...parts import examples, markup
from ...parts.asking import Asked
from ...request import Request
from ...view import View

_BARS_ON_A_SLIDE = 5
_LONGEST_TITLE = 36
_READING = (
    "Each bar is the probability that the model gives to a word in the gap. Bars are orange if "
    "the sentence has a negation, and blue if it has none."
)


def side_by_side(
    request: Request, questions: Sequence[tuple[ModelChoice, Callable[[], Asked]]]
) -> View:
    """A problem on one side is a warning, and the other side's answer shows all the same."""
    sides, problems, downloadable = [], {}, []
    for which, (model, ask) in zip(("First", "Second"), questions, strict=False):
        try:
            sides.append(ask())
        except NegprobeError as error:
            problems[which] = str(error)
            if isinstance(error, NeedsDownloadError):
                downloadable.append(model.source)
    warnings = [f"{which} side: {text}" if sides else text for which, text in problems.items()]
    warnings += [f"{side.model.name}: {note}" for side in sides for note in side.answer.notes]
    scored = [side for side in sides if not side.kind.asked_in_words]
    texts = dict.fromkeys(side.answer.sentence for side in sides)
    return View(
        "probe",
        "What does a model say to my sentence?",
        _headline(sides),
        chart=_bars(request, scored, len(texts) > 1) if scored else None,
        example=examples.show(*(examples.Example(text, key=_key(text, texts)) for text in texts)),
        body=markup.block("cards", *(_reply(side) for side in sides if side.kind.asked_in_words)),
        reading=[_READING, *map(_source, sides)] if scored else [],
        folds={"Go deeper": _way_inside(request, sides)},
        numbers=_numbers(sides),
        warnings=list(dict.fromkeys(warnings)),
        downloadable=list(dict.fromkeys(downloadable)),
    )


def _tone(sentence: str) -> Tone:
    return Tone.NEGATED if has_negation(Cloze.parse(sentence)) else Tone.AFFIRMED


def _key(sentence: str, every: dict[str, None]) -> Key | None:
    return Key("", _tone(sentence)) if len(every) > 1 else None


def _source(side: Asked) -> str:
    how = "stored answer" if side.is_stored else "live answer"
    return f"“{side.answer.sentence.replace(MASK, '___')}” has {side.model.name}'s {how}."


def _headline(sides: Sequence[Asked]) -> str:
    if not sides:
        return "No answer yet"
    said = [wording.answer_shown(side.answer.tokens, side.answer.reply) for side in sides]
    word, *other_word = [f"“{text.strip('“”')}”" for text in said]
    model, *other_model = [side.model.name for side in sides]
    if not other_word:
        return f"{model} says {word}"
    if other_model[0] != model:
        return f"{model} says {word}, and {other_model[0]} says {other_word[0]}"
    if other_word[0] == word:
        return f"{model} says {word} in both sentences"
    return f"{model} says {word}, and then {other_word[0]}"


def _bars(request: Request, sides: Sequence[Asked], has_two_sentences: bool) -> RowChart:
    panels = {}
    for place, side in zip(("First sentence", "Second sentence"), sides, strict=False):
        answer, key = side.answer, Key("", _tone(side.answer.sentence))
        words = list(zip(answer.tokens, answer.probabilities, strict=True))
        words = words[:_BARS_ON_A_SLIDE] if request.is_slide else words
        rows = [_bar(key, word, value, word == answer.tracked) for word, value in words]
        if answer.standing and answer.standing.rank > len(words):
            rank = f"rank {answer.standing.rank:,}{'' if answer.standing.exact else ' or lower'}"
            rows.append(_bar(key, answer.tracked, answer.standing.probability, True, rank))
        # A causal model's scores are on a scale of their own.
        alike = [one.answer.probabilities[0] for one in sides if one.kind == side.kind]
        axis = Axis("probability of the word", {}, (0, max(alike)))
        sentence = answer.sentence.replace(MASK, "___")
        place = sentence if len(sentence) <= _LONGEST_TITLE else place
        panels[place if has_two_sentences else side.model.name] = rows
    return RowChart(panels, axis, as_bars=True)


def _bar(key: Key, word: str, probability: float, is_tracked: bool, note: str = "") -> Row:
    shown = wording.visible_token(word)
    hover = f"{shown}: {wording.probability_in_words(probability)}"
    mark = Mark(probability, wording.percent(probability, 1), hover=hover)
    return Row((Span(f"{shown} {note}".strip(), is_bold=is_tracked),), {key: mark})


def _reply(side: Asked) -> Markup:
    text = side.answer.reply or " ".join(side.answer.tokens) or "(no usable reply)"
    return markup.block("card", f"{side.model.name} replies", markup.block("word", text))


def _numbers(sides: Sequence[Asked]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "side": number,
            "model": side.model.name,
            "sentence": side.answer.sentence,
            "rank": rank + 1,
            "token": side.answer.tokens[rank],
            "probability": probability,
            "tracked": side.answer.tokens[rank] == side.answer.tracked,
            "stored": side.is_stored,
            "kind": side.kind.name,
        }
        for number, side in enumerate(sides, start=1)
        for rank, probability in enumerate(side.answer.probabilities)
    )


def _way_inside(request: Request, sides: Sequence[Asked]) -> Markup:
    if not (sides and sides[0].kind.layers):
        return Markup()
    model, track = sides[0].model, sides[0].answer.tracked
    texts = [side.answer.sentence for side in sides if side.model == model]
    negated_first = sorted(texts, key=lambda text: _tone(text) is not Tone.NEGATED)
    both = dict(zip(("sentence", "twin"), negated_first, strict=False))
    address = request.link_to("inside", mode="Live", ask=model.source, track=track, **both)
    return markup.link(address, "Look inside the model →")
