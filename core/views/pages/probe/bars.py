"""The probabilities of the top words, as bars."""

from collections.abc import Sequence
from typing import NamedTuple

from ....analysis import wording
from ....figures.charts import Axis, Key, Mark, Row, RowChart, Span, Tone
from ....options import DEFAULT_TOP
from ....scoring import Standing
from ...parts.asking import with_blank
from .answers import FEWEST_BARS, Asked

_MEASURES = {
    frozenset([True]): "probability of the word",
    frozenset([False]): "probability of the word and of all that follows it",
    frozenset([True, False]): "probability of the word (causal models are on their own scale)",
}
"""By whether the models read past the gap."""


class Side(NamedTuple):
    label: str
    asked: Asked
    tone: Tone


def rank(standing: Standing) -> str:
    return f"rank {standing.rank:,}{'' if standing.exact else ' or lower'}"


def chart(sides: Sequence[Side]) -> RowChart:
    """Kinds of model cannot be compared, so each kind's longest bar reaches the scale's end."""
    end = _longest(sides)
    count, groups = max(FEWEST_BARS, DEFAULT_TOP // len(sides)), {}
    is_one_model = len({side.label for side in sides}) == 1
    for label, (kind, answer, *_), tone in sides:
        stretch = end / _longest([side for side in sides if side.asked.kind == kind])
        words = list(zip(answer.tokens, answer.probabilities, strict=True))[:count]
        notes = [""] * len(words)
        if answer.standing and answer.tracked not in answer.tokens[:count]:
            words.append((answer.tracked, answer.standing.probability))
            notes.append(f" ({rank(answer.standing)})")
        sentence = with_blank(answer.sentence)
        groups[sentence if is_one_model else f"{label}: {sentence}"] = [
            Row(
                (Span(wording.visible_token(word) + note, is_bold=word == answer.tracked),),
                {Key("", tone): _mark(probability, stretch)},
            )
            for (word, probability), note in zip(words, notes, strict=True)
        ]
    measure = _MEASURES[frozenset(side.asked.kind.reads_past_gap for side in sides)]
    return RowChart(groups, Axis(measure, {}, (0, end)), as_bars=True)


def _longest(sides: Sequence[Side]) -> float:
    return max(side.asked.answer.probabilities[0] for side in sides) or 1


def _mark(probability: float, stretch: float) -> Mark:
    hover = f"probability {wording.probability_in_words(probability)}"
    return Mark(probability * stretch, wording.percent(probability, 1), hover=hover)
