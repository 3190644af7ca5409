"""Scoring with a model that sees both sides of the gap."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..text import Cloze
from . import TOP_STORED, Filler, Prediction, Profile, Standing
from .devices import Batcher
from .vocabulary import Vocabulary, check_finite

NEAR_TIE_NATS = 0.25
"""In reduced precision, a top word that leads by less than this is scored again in float32."""


class Encoded(NamedTuple):
    ids: list[int]
    gap: int


Forward = Callable[[Sequence[Encoded]], Tensor]
"""Logits at the gaps of a batch that is sorted by length."""


def by_equal_length(logits_at: Callable[[Tensor, Tensor], Tensor], device: str) -> Forward:
    """Call a stock model once per length, since padding can change its answers."""

    def forward(batch: Sequence[Encoded]) -> Tensor:
        logits = []
        for _, group in itertools.groupby(batch, key=lambda sentence: len(sentence.ids)):
            ids, gaps = zip(*group, strict=True)
            logits.append(
                logits_at(torch.tensor(ids, device=device), torch.tensor(gaps, device=device))
            )
        return torch.cat(logits)

    return forward


def stock_logits(model: Any, ids: Tensor, gaps: Tensor) -> Tensor:
    logits: Tensor = model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
    return logits[torch.arange(len(ids)), gaps]


class MaskedScorer:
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
        self, clozes: Sequence[Cloze], targets: Sequence[Sequence[int]]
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
        for row, wanted in zip(rows, targets, strict=True):
            values, ids = row.topk(TOP_STORED)
            ranked = zip(ids.tolist(), values.tolist(), strict=True)
            top = self._vocabulary.best(ranked, TOP_STORED, whole_words=False)
            predictions.append(Prediction(top, row[list(wanted)].sum().item()))
        return predictions

    def standing(self, cloze: Cloze, token_id: int) -> Standing:
        [row] = self._probabilities(self._encode([cloze]), self._exact)
        return Standing(row[token_id].item(), int((row > row[token_id]).sum()) + 1)

    def tokens_of(self, word: str, cloze: Cloze) -> list[int]:
        return self._vocabulary.tokens_of(word, cloze)

    def _encode(self, clozes: Sequence[Cloze]) -> list[Encoded]:
        tokenizer = self._vocabulary.tokenizer
        mask = tokenizer.mask_token
        # The space belongs to the hidden word, and not every mask token absorbs it.
        texts = [self._preamble + c.before.removesuffix(" ") + mask + c.after for c in clozes]
        encoded = []
        for cloze, ids in zip(clozes, tokenizer(texts, verbose=False)["input_ids"], strict=True):
            self._vocabulary.check_length(len(ids))
            # Under `published` any token can be a verb, even the mask token.
            mask_id = tokenizer.mask_token_id
            masks = [index for index, token_id in enumerate(ids) if token_id == mask_id]
            encoded.append(Encoded(ids, masks[cloze.before.count(mask)]))
        return encoded

    def _probabilities(self, encoded: Sequence[Encoded], forward: Forward) -> list[Tensor]:
        return self.batcher.map(partial(_in_length_order, forward), encoded)


def _in_length_order(forward: Forward, batch: Sequence[Encoded]) -> list[Tensor]:
    order = sorted(range(len(batch)), key=lambda index: len(batch[index].ids))
    rows = check_finite(forward([batch[index] for index in order]).float().softmax(-1).cpu())
    by_index = dict(zip(order, rows, strict=True))
    return [by_index[index] for index in range(len(batch))]
