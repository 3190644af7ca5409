"""Which tokens of a sentence stand for which of its twin's."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from ...text import shared_start
from ..kinds.batches import Encoded


class Span(NamedTuple):
    """A run of token positions in a sentence, and the run that stands for it in the twin."""

    own: range
    twins: range


def spans_of(sentence: Encoded, twin: Encoded, verb: int) -> list[Span]:
    """Cut a sentence and its twin into the spans that are patched. `verb` is a token id.

    In order, the spans are the words that differ, the words from there to the verb, the verb, the
    words from there to the gap, the gap, and any words that differ after it. Empty ones are
    left out.
    """
    before, twins_before = sentence.ids[: sentence.gap], twin.ids[: twin.gap]
    differing = _differing(before, twins_before)
    start = differing.own.stop if before != twins_before else 0
    shift = twin.gap - sentence.gap
    cuts = [start, sentence.gap, sentence.gap + 1]
    if verb in before[start:]:
        cuts[1:1] = [at := before.index(verb, start), at + 1]
    same = [Span(range(a, b), range(a + shift, b + shift)) for a, b in itertools.pairwise(cuts)]
    after = _differing(sentence.ids[sentence.gap + 1 :], twin.ids[twin.gap + 1 :])
    moved = (
        range(r.start + at + 1, r.stop + at + 1)
        for r, at in zip(after, (sentence.gap, twin.gap), strict=True)
    )
    return [span for span in (differing, *same, Span(*moved)) if span.own or span.twins]


def _differing(ids: Sequence[int], others: Sequence[int]) -> Span:
    """What is left between the opening and the ending that the two share."""
    start = len(shared_start(ids, others))
    end = len(shared_start(ids[start:][::-1], others[start:][::-1]))
    return Span(range(start, len(ids) - end), range(start, len(others) - end))
