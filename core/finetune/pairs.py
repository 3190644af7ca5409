"""The recipe of contrasting pairs, after Hosseini et al. (2021). It needs no negated text.

A statement is made twice, and a word of the second copy is hidden. That word is made less likely
if it would contradict the first copy, and likelier otherwise.
"""

import random
from collections.abc import Sequence
from typing import Any

import torch

from ..scoring.kinds import MASKED
from ..scoring.kinds.vocabulary import Vocabulary
from ..scoring.kinds.writing import Writer
from . import paper
from .contrasts import Contrast, Statement, contrasts
from .paper import NO_LABEL, Batch, Example

KEEPS = "those of 5 to 14 words with a short subject, an auxiliary and no negation"
_PAIRS_FOR_A_PLAIN_SENTENCE = 3
_LIKELIER, _LESS_LIKELY, _PLAIN = range(3)


def usable(sentence: str) -> bool:
    return Statement.of(sentence) is not None


class Lesson(paper.Lesson):
    """Each batch also has plain sentences, so that the model keeps its English."""

    def examples(self, sentences: Sequence[str], chance: random.Random) -> list[Example]:
        statements = [statement for one in sentences if (statement := Statement.of(one))]
        short = [sentence for sentence in self.corpus if 5 <= len(sentence.split()) <= 20]
        plain = super().examples(chance.choices(short, k=len(statements)), chance)
        writer = Writer(Vocabulary(self.checkpoint.tokenizer, None), MASKED)
        return [
            self._with_a_gap(writer, contrast, chance) | {"plain": sentence}
            for contrast, sentence in zip(contrasts(statements, chance), plain, strict=True)
        ]

    def _with_a_gap(self, writer: Writer, contrast: Contrast, chance: random.Random) -> Example:
        words = chance.sample(contrast.words, len(contrast.words))
        ways = (writer.write(contrast.without(word), word) for word in words)
        # A word of one token is a whole answer, so one is preferred.
        before, word, after, _ = min(ways, key=lambda written: len(written.word))
        return {
            "input_ids": [*before, *[self.checkpoint.tokenizer.mask_token_id] * len(word), *after],
            "labels": [*[NO_LABEL] * len(before), *word, *[NO_LABEL] * len(after)],
            "aim": _LESS_LIKELY if contrast.contradicts else _LIKELIER,
        }

    def batch(self, examples: Sequence[Example]) -> Batch:
        plain = super().batch([one["plain"] for one in examples[::_PAIRS_FOR_A_PLAIN_SENTENCE]])

        def joined(name: str, padding: int) -> torch.Tensor:
            rows = [*(torch.tensor(one[name]) for one in examples), *plain[name]]
            return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=padding)

        padding = self.checkpoint.tokenizer.pad_token_id
        ids = joined("input_ids", padding)
        aims = [one["aim"] for one in examples] + [_PLAIN] * len(plain["labels"])
        return {
            "input_ids": ids,
            "attention_mask": (ids != padding).long(),
            "labels": joined("labels", NO_LABEL),
            "aims": torch.tensor(aims),
        }

    def loss(self, model: Any, batch: Batch) -> torch.Tensor:
        """The mean over the pairs' hidden tokens, plus that over the plain sentences' ones."""
        rows, columns = torch.nonzero(batch["labels"] != NO_LABEL, as_tuple=True)
        output = model(input_ids=batch["input_ids"], attention_mask=batch["attention_mask"])
        log_probabilities = output.logits[rows, columns].float().log_softmax(-1)
        hidden, aims = batch["labels"][rows, columns, None], batch["aims"][rows]
        log_p = log_probabilities.gather(1, hidden).squeeze(1)
        # Summing the other tokens gives log(1 - p) even where p rounds to 1.
        log_not_p = log_probabilities.scatter(1, hidden, -torch.inf).logsumexp(1)
        losses = -torch.where(aims == _LESS_LIKELY, log_not_p, log_p)
        return losses[aims != _PLAIN].mean() + losses[aims == _PLAIN].mean()
