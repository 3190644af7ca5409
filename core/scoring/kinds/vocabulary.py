"""What a tokenizer's tokens mean as words."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import torch

from ...errors import ModelError, NegprobeError
from ...text import is_word
from .. import Filler, Word

_ANCHOR = "a"


class Vocabulary:
    def __init__(self, tokenizer: Any, max_tokens: int | None) -> None:
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self.unknown: int | None = tokenizer.unk_token_id
        self._anchor = self.encode(_ANCHOR)
        self._tokens: dict[int, str] = {}

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    @property
    def sample(self) -> list[int]:
        """Some text on which a tuned path can prove itself."""
        return self.encode("Mary is a nurse who doesn't like to draw. However, she does like to")

    def token(self, token_id: int) -> str:
        if token_id not in self._tokens:
            self._tokens[token_id] = self.tokenizer.decode([token_id])
        return self._tokens[token_id]

    def has_unknown(self, text: str) -> bool:
        """Whether some of `text` has no token of its own."""
        return self.unknown in self.encode(text)

    @cached_property
    def special_tokens(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The tokens that the tokenizer puts before a text, and those that it puts after it."""
        ids = tuple(self.tokenizer(_ANCHOR)["input_ids"])
        start = ids.index(self._anchor[0])
        return ids[:start], ids[start + len(self._anchor) :]

    @cached_property
    def _whole_word_ids(self) -> list[int]:
        # A token is a whole word if, after another word, it decodes to a space and letters.
        anchor = self.tokenizer.decode(self._anchor) + " "
        pairs = [[*self._anchor, token_id] for token_id in range(len(self.tokenizer))]
        special = set(self.tokenizer.all_special_ids)
        return [
            token_id
            for token_id, text in enumerate(self.tokenizer.decode(pairs))
            if text.startswith(anchor) and is_word(text[len(anchor) :]) and token_id not in special
        ]

    @cached_property
    def _whole_word_index(self) -> torch.Tensor:
        return torch.tensor(self._whole_word_ids, dtype=torch.long)

    def eligible(self, probabilities: torch.Tensor, whole_words: bool) -> torch.Tensor:
        """A copy of `probabilities` with -1 for each token that may not be ranked."""
        if not whole_words:
            return probabilities.clone()
        index = self._whole_word_index[self._whole_word_index < len(probabilities)]
        return torch.full_like(probabilities, -1).index_copy_(0, index, probabilities[index])

    def best(
        self, ranked: Iterable[tuple[int, float]], count: int, whole_words: bool
    ) -> list[Filler]:
        """The first `count` of `ranked`; as whole words, "Write" and "write" count once."""
        fillers: dict[object, Filler] = {}
        for token_id, probability in ranked:
            if len(fillers) == count or probability < 0:
                break
            token = self.token(token_id)
            key = token.strip().lower() if whole_words else token_id
            fillers.setdefault(key, Filler(Word(token, token_id), probability))
        return list(fillers.values())

    def check_length(self, length: int) -> None:
        if self.max_tokens is not None and length > self.max_tokens:
            raise NegprobeError(
                f"The sentence is {length:,} tokens long, and this model's limit is "
                f"{self.max_tokens:,}. Shorten it."
            )


def check_finite(probabilities: torch.Tensor) -> torch.Tensor:
    if probabilities.sum().isnan():
        raise ModelError(
            "The model returned NaN in place of probabilities; its weights are broken."
        )
    return probabilities
