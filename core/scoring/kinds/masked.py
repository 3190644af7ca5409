"""Scoring with a model that sees both sides of the gap."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from torch import Tensor

from ...text import Cloze
from .. import Filler, Prediction, Profile, Standing, Word
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import encoder
from ..tuned.linear import speed_up
from ..tuned.modernbert import modernbert_logits
from . import MASKED, TOP_STORED
from .batches import Encoded, Forward, by_equal_length, stock_logits
from .vocabulary import Vocabulary, check_finite
from .weighing import Query, Reading, WeighingScorer
from .writing import Written

_WORK_PER_STEP = 1.35e10


class _Kept(NamedTuple):
    """What is needed of one gap's probabilities, which can take a megabyte."""

    top: list[Filler]
    probabilities: dict[int, float]


def build(checkpoint: Checkpoint) -> "MaskedScorer":
    model, device = checkpoint.model, checkpoint.device
    forward: Forward
    if checkpoint.is_tunable and encoder.recognises(model):
        forward = encoder.tune(model, device)
    elif checkpoint.is_tunable and type(model).__name__ == "ModernBertForMaskedLM":
        speed_up(model)
        forward = partial(modernbert_logits, model, device)
    else:
        forward = by_equal_length(partial(stock_logits, model), device)
    step = checkpoint.sentences_per_step(_WORK_PER_STEP)
    profile = Profile(MASKED, device, checkpoint.precision, step)
    return MaskedScorer(Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens), profile, forward)


class MaskedScorer(WeighingScorer):
    def __init__(
        self, vocabulary: Vocabulary, profile: Profile, forward: Forward, preamble: str = ""
    ) -> None:
        super().__init__(vocabulary, profile, preamble)
        self.batcher = Batcher(profile.sentences_per_step)
        self._forward = forward
        self._mask: int = vocabulary.tokenizer.mask_token_id

    def fill(self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> list[Prediction]:
        return [
            Prediction(self._top(row), row[self._repeating_tokens(own, cloze)].sum().item())
            for row, cloze, own in zip(self._in_gaps(clozes), clozes, verbs, strict=True)
        ]

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        rankings = []
        for row in self._in_gaps(clozes):
            values, ids = self._vocabulary.eligible(row, whole_words).sort(descending=True)
            ranked = zip(ids.tolist(), values.tolist(), strict=True)
            rankings.append(self._vocabulary.best(ranked, count, whole_words))
        return rankings

    def _read(self, queries: Sequence[Query]) -> list[Reading]:
        # Words of one length share their first pass, and most one-token words share the gap's.
        wanted: dict[Encoded, set[int]] = {self._masked(q.gap): set() for q in queries if q.wanted}
        for query in queries:
            for masked, token in (piece for word in query.words for piece in self._pieces(word)):
                wanted.setdefault(masked, set()).add(token)
        count = max((query.wanted for query in queries), default=0)
        tracked = {self._masked(query.gap) for query in queries if query.tracks}
        whole_rows: dict[Encoded, Tensor] = {}

        def keep(batch: Sequence[Encoded]) -> list[_Kept]:
            rows = dict(zip(batch, self._probabilities(batch), strict=True))
            whole_rows.update({masked: rows[masked] for masked in tracked & rows.keys()})
            return [
                _Kept(self._top(row, count), {token: row[token].item() for token in wanted[masked]})
                for masked, row in rows.items()
            ]

        kept = dict(zip(wanted, self.batcher.map(keep, list(wanted)), strict=True))
        readings = []
        for query in queries:
            found = [
                math.prod(kept[masked].probabilities[token] for masked, token in self._pieces(word))
                for word in query.words
            ]
            gap, standing = self._masked(query.gap), None
            if query.tracks:
                standing = Standing(found[0], int((whole_rows[gap] > found[0]).sum()) + 1)
            top = kept[gap].top[: query.wanted] if query.wanted else []
            readings.append(Reading(top, found, standing))
        return readings

    def _masked(self, gap: Written) -> Encoded:
        return Encoded((*gap.before, self._mask, *gap.after), len(gap.before))

    def _pieces(self, written: Written) -> list[tuple[Encoded, int]]:
        """Each token of the word, with the sentence in which it and the later ones are masked."""
        before, word, after, _ = written
        masks = (self._mask,) * len(word)
        return [
            (Encoded(before + word[:at] + masks[at:] + after, len(before) + at), token)
            for at, token in enumerate(word)
        ]

    def _top(self, row: Tensor, count: int = TOP_STORED) -> list[Filler]:
        values, ids = row.topk(min(count, len(row)))
        ranked = zip(ids.tolist(), values.tolist(), strict=True)
        return self._vocabulary.best(ranked, count, whole_words=False)

    def _in_gaps(self, clozes: Sequence[Cloze]) -> list[Tensor]:
        masked = [self._masked(self._writer.gap(cloze)) for cloze in clozes]
        return self.batcher.map(self._probabilities, masked)

    def _probabilities(self, batch: Sequence[Encoded]) -> list[Tensor]:
        order = sorted(range(len(batch)), key=lambda index: len(batch[index].ids))
        logits = self._forward([batch[index] for index in order])
        by_index = dict(zip(order, check_finite(logits.float().softmax(-1).cpu()), strict=True))
        return [by_index[index] for index in range(len(batch))]
