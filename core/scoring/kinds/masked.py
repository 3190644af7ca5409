"""Scoring with a model that sees both sides of the gap."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from ...text import Cloze
from .. import Filler, Prediction, Profile, Spelling, Standing, Weighing, Word
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import encoder
from ..tuned.linear import speed_up
from ..tuned.modernbert import modernbert_logits
from . import MASKED, TOP_STORED
from .batches import Encoded, Forward, by_equal_length, stock_logits
from .bridge import Bridge
from .vocabulary import Vocabulary, check_finite

_WORK_PER_STEP = 1.35e10
NEAR_TIE_NATS = 0.25
"""In reduced precision, a top word that leads by less than this is scored again in float32."""


_Input = tuple[tuple[int, ...], int]
"""A sentence's token ids, and the position to read."""


class _Reading(NamedTuple):
    top: list[Filler]
    wanted: dict[int, float]
    """Probabilities, by token id."""


def build(checkpoint: Checkpoint, use_bf16: bool) -> "MaskedScorer":
    model, device = checkpoint.model, checkpoint.device
    vocabulary = Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens)
    step = checkpoint.sentences_per_step(_WORK_PER_STEP)
    profile = Profile(MASKED, device, checkpoint.precision, step)
    is_tuned = checkpoint.is_tunable and encoder.recognises(model)
    if is_tuned and use_bf16:
        exact, reduced = encoder.tune(model, [torch.float32, torch.bfloat16], device)
        return MaskedScorer(
            vocabulary, Profile(MASKED, device, "bf16+fp32", 2 * step), exact, reduced
        )
    if is_tuned:
        return MaskedScorer(vocabulary, profile, encoder.tune(model, [torch.float32], device)[0])
    if checkpoint.is_tunable and type(model).__name__ == "ModernBertForMaskedLM":
        speed_up(model)
        return MaskedScorer(vocabulary, profile, partial(modernbert_logits, model, device))
    return MaskedScorer(vocabulary, profile, by_equal_length(partial(stock_logits, model), device))


class MaskedScorer(Bridge):
    def __init__(
        self,
        vocabulary: Vocabulary,
        profile: Profile,
        exact: Forward,
        reduced: Forward | None = None,
        preamble: str = "",
    ) -> None:
        self.profile = profile
        self.batcher = Batcher(profile.sentences_per_step)
        self._vocabulary = vocabulary
        self._exact = exact
        self._reduced = reduced
        self._preamble = preamble

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        rankings = []
        for row in self._probabilities(self._encode(clozes), self._exact):
            values, ids = self._vocabulary.eligible(row, whole_words).sort(descending=True)
            ranked = zip(ids.tolist(), values.tolist(), strict=True)
            rankings.append(self._vocabulary.best(ranked, count, whole_words))
        return rankings

    def predict(
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[Word]]
    ) -> list[Prediction]:
        encoded = self._encode(clozes)
        rows = self._probabilities(encoded, self._reduced or self._exact)
        if self._reduced:
            leads = [-row.topk(2).values.log().diff().item() for row in rows]
            close = [index for index, lead in enumerate(leads) if lead < NEAR_TIE_NATS]
            again = self._probabilities([encoded[index] for index in close], self._exact)
            for index, row in zip(close, again, strict=True):
                rows[index] = row
        predictions = []
        for row, cloze, words in zip(rows, clozes, targets, strict=True):
            wanted = self._vocabulary.ids_in_gap(words, cloze)
            predictions.append(Prediction(self._top(row), row[wanted].sum().item()))
        return predictions

    def weigh(self, clozes: Sequence[Cloze], words: Sequence[Sequence[Spelling]]) -> list[Weighing]:
        sentences = self._encode(clozes)
        wanted: dict[_Input, set[int]] = {_hashable(sentence): set() for sentence in sentences}

        def pieces(sentence: Encoded, word: Spelling) -> list[tuple[_Input, int]]:
            inputs = self._vocabulary.one_piece_at_a_time(sentence, word)
            return list(zip(map(_hashable, inputs), word, strict=True))

        # Words of one length share their first pass, and one-token words share the sentence's.
        spelt = [[pieces(s, word) for word in own] for s, own in zip(sentences, words, strict=True)]
        for masked, token_id in (piece for own in spelt for word in own for piece in word):
            wanted.setdefault(masked, set()).add(token_id)
        read = dict(zip(wanted, self.batcher.map(self._read, list(wanted.items())), strict=True))
        return [
            Weighing(
                read[_hashable(sentence)].top,
                [math.prod(read[masked].wanted[token] for masked, token in word) for word in own],
            )
            for sentence, own in zip(sentences, spelt, strict=True)
        ]

    def standing(self, cloze: Cloze, word: Word) -> Standing:
        [row] = self._probabilities(self._encode([cloze]), self._exact)
        own = row[word.token_id]
        return Standing(own.item(), int((row > own).sum()) + 1)

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        return self._vocabulary.spell(text, cloze)

    def _read(self, batch: Sequence[tuple[_Input, set[int]]]) -> list[_Reading]:
        """Keep only what is needed of each gap's probabilities, which can take a megabyte."""
        rows = _in_length_order(self._exact, [Encoded(list(ids), gap) for (ids, gap), _ in batch])
        return [
            _Reading(self._top(row), {token_id: row[token_id].item() for token_id in wanted})
            for row, (_, wanted) in zip(rows, batch, strict=True)
        ]

    def _top(self, row: Tensor) -> list[Filler]:
        values, ids = row.topk(TOP_STORED)
        ranked = zip(ids.tolist(), values.tolist(), strict=True)
        return self._vocabulary.best(ranked, TOP_STORED, whole_words=False)

    def _encode(self, clozes: Sequence[Cloze]) -> list[Encoded]:
        whole = [Cloze(self._preamble + cloze.before, cloze.after) for cloze in clozes]
        return self._vocabulary.encode_masked(whole)

    def _probabilities(self, encoded: Sequence[Encoded], forward: Forward) -> list[Tensor]:
        return self.batcher.map(partial(_in_length_order, forward), encoded)


def _hashable(sentence: Encoded) -> _Input:
    return tuple(sentence.ids), sentence.gap


def _in_length_order(forward: Forward, batch: Sequence[Encoded]) -> list[Tensor]:
    order = sorted(range(len(batch)), key=lambda index: len(batch[index].ids))
    rows = check_finite(forward([batch[index] for index in order]).float().softmax(-1).cpu())
    by_index = dict(zip(order, rows, strict=True))
    return [by_index[index] for index in range(len(batch))]
