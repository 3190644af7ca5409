"""The paper's recipe: a model goes on with its own objective, on sentences with a negation."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from ..scoring.kinds import XLNET
from ..scoring.loading.checkpoints import Checkpoint
from .corpus import NEGATION

KEEPS = "those of 6 to 40 words with a negation"
NO_LABEL = -100
_MAX_TOKENS = 96

Example = dict[str, Any]
Batch = dict[str, torch.Tensor]


def usable(sentence: str) -> bool:
    return 6 <= len(sentence.split()) <= 40 and bool(NEGATION.search(sentence))


@dataclass(frozen=True)
class Lesson:
    """How sentences become examples, examples a batch, and a batch a loss."""

    checkpoint: Checkpoint
    corpus: Sequence[str]
    """Every sentence that was read, whether or not it is `usable`."""
    seed: int

    def examples(self, sentences: Sequence[str], chance: random.Random) -> list[Example]:
        tokenizer = self.checkpoint.tokenizer
        limit = min(_MAX_TOKENS, tokenizer.model_max_length)
        encoded = tokenizer(list(sentences), truncation=True, max_length=limit)["input_ids"]
        if self.checkpoint.kind is XLNET:  # its collator needs an even length
            encoded = [[tokenizer.pad_token_id] * (len(ids) % 2) + ids for ids in encoded]
        return [{"input_ids": ids} for ids in encoded]

    def batch(self, examples: Sequence[Example]) -> Batch:
        """The examples, with the tokens hidden that the model is to predict."""
        hide: Any = (
            transformers.DataCollatorForPermutationLanguageModeling
            if self.checkpoint.kind is XLNET
            else transformers.DataCollatorForLanguageModeling
        )(self.checkpoint.tokenizer)
        # Masks depend on the batch alone, so that a resumed run draws the same ones.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(zlib.crc32(repr((self.seed, examples)).encode()))
            # A small batch may draw no mask at all, and its loss would be NaN.
            while True:
                batch = dict(hide(list(examples)))
                if (batch["labels"] != NO_LABEL).any():
                    return batch

    def loss(self, model: Any, batch: Batch) -> torch.Tensor:
        loss: torch.Tensor = model(**batch).loss
        return loss
