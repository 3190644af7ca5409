"""What a tokenizer's tokens mean as words."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import torch

from ...errors import ModelError, NegprobeError
from ...text import Cloze, is_word
from .. import Filler, Spelling, Word
from .batches import Encoded

_ANCHOR = "a"


class Vocabulary:
    def __init__(self, tokenizer: Any, max_tokens: int | None) -> None:
        self.tokenizer = tokenizer
        self.max_tokens = max_tokens
        self._anchor = self.encode(_ANCHOR)
        self._tokens: dict[int, str] = {}

    def encode(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])

    @property
    def sample(self) -> list[int]:
        """Some text on which a tuned path can prove itself."""
        return self.encode("Mary is a nurse who doesn't like to draw. However, she does like to")

    def encode_following(self, text: str) -> list[int]:
        """Encode `text` as it is when it follows a word, not as the start of a sentence."""
        tokens, start = self.encode(_ANCHOR + text), len(self._anchor)
        return tokens[start:] if tokens[:start] == self._anchor else self.encode(text)

    def token(self, token_id: int) -> str:
        if token_id not in self._tokens:
            self._tokens[token_id] = self.tokenizer.decode([token_id])
        return self._tokens[token_id]

    def spell(self, text: str, cloze: Cloze) -> list[Word]:
        """The pieces that `text` takes in this gap, or none if one of them is unknown."""
        if cloze.before.endswith(" "):  # in byte-level BPE, " draw" and "draw" are different tokens
            ids = self.encode_following(f" {text}")
        else:  # after "l'", SentencePiece must not start a new word
            opening, whole = self.encode(cloze.before), self.encode(cloze.before + text)
            ids = whole[len(opening) :] if whole[: len(opening)] == opening else self.encode(text)
        return [] if self.tokenizer.unk_token_id in ids else [Word(self.token(i), i) for i in ids]

    def ids_in_gap(self, words: Sequence[Word], cloze: Cloze) -> list[int]:
        """The tokens that would repeat `words`, which were spelt for a gap after a space."""
        if not cloze.before.endswith(" "):
            texts = {t for w in words for t in (w.text.strip(), w.text.strip().capitalize())}
            spellings = [self.spell(text, cloze) for text in texts]
            words = [pieces[0] for pieces in spellings if len(pieces) == 1]
        return sorted({word.token_id for word in words if word.token_id is not None})

    def encode_masked(self, clozes: Sequence[Cloze]) -> list[Encoded]:
        """Each sentence with the mask token in its gap."""
        tokenizer = self.tokenizer
        # The space belongs to the hidden word, and not every mask token absorbs it.
        openings = [cloze.before.removesuffix(" ") + tokenizer.mask_token for cloze in clozes]
        # After a special token, SentencePiece would start a new word, with a stray token.
        endings = {
            after: self.encode(after) if after[:1].isalnum() else self.encode_following(after)
            for after in {cloze.after for cloze in clozes}
        }
        encoded, mask = [], tokenizer.mask_token_id
        for cloze, ids in zip(clozes, tokenizer(openings, verbose=False)["input_ids"], strict=True):
            # The last one, since under `published` a verb can be the mask token too.
            end = len(ids) - ids[::-1].index(mask)
            encoded.append(Encoded([*ids[:end], *endings[cloze.after], *ids[end:]], end - 1))
            self.check_length(len(encoded[-1].ids))
        return encoded

    def one_piece_at_a_time(self, sentence: Encoded, word: Spelling) -> list[Encoded]:
        """For each piece of `word`: the sentence with the earlier ones in, and the rest masked."""
        ids, gap = sentence
        before, mask, after = ids[:gap], ids[gap], ids[gap + 1 :]
        self.check_length(len(before) + len(word) + len(after))
        return [
            Encoded([*before, *word[:at], *[mask] * (len(word) - at), *after], len(before) + at)
            for at in range(len(word))
        ]

    def encode_prefix(self, cloze: Cloze, gap_tokens: int = 1) -> tuple[list[int], int | None]:
        """For a causal model: the text before the gap, and the token after it if there is one."""
        if not cloze.before.strip():
            raise NegprobeError(
                "A causal model reads only the words before the gap, and here there are none. "
                "Move the gap, or use a masked model."
            )
        prefix = self.encode(cloze.before.removesuffix(" "))
        if prefix[:1] != self._start:
            prefix = self._start + prefix
        after = self.encode_following(cloze.after.rstrip())
        self.check_length(len(prefix) + gap_tokens + len(after))
        return prefix, after[0] if after else None

    @cached_property
    def _start(self) -> list[int]:
        """The special token that opens a text, if there is one."""
        first = self.tokenizer(_ANCHOR)["input_ids"][:1]
        return [t for t in first if t in self.tokenizer.all_special_ids and first != self._anchor]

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
