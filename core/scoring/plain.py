"""The slow, obvious way to score, for `negprobe verify`. It shares no code with the scorers."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from .xlnet import PREAMBLE

Scores = Callable[[Sequence[int], int, bool], dict[int, float]]
"""Given tokens that must be scored, a count and `whole_words`: scores that include the best."""


class PlainModel:
    def __init__(self, folder: Path, kind: str) -> None:
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        auto: Any = getattr(
            transformers, f"AutoModelFor{'Masked' if kind == 'masked' else 'Causal'}LM"
        )
        self.kind = kind
        self.model = auto.from_pretrained(folder, dtype=torch.float32).eval()
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        self._is_word: dict[int, bool] = {}

    def text(self, token_id: int) -> str:
        return str(self.tokenizer.decode([token_id]))

    def is_word(self, token_id: int) -> bool:
        if token_id not in self._is_word:
            word = self.text(token_id).strip()
            pieces = [*self.tokenizer.tokenize("a"), self.tokenizer.convert_ids_to_tokens(token_id)]
            self._is_word[token_id] = (
                word.isalpha()
                and token_id not in self.tokenizer.all_special_ids
                and self.tokenizer.convert_tokens_to_string(pieces).endswith(f" {word}")
            )
        return self._is_word[token_id]

    def read(self, sentences: Sequence[str]) -> Iterator[tuple[int, Scores]]:
        """Each sentence's index, and a way to score its gap. They come in any order."""
        if self.kind == "causal":
            yield from enumerate(map(self._causal, sentences))
            return
        start = PREAMBLE if self.kind == "xlnet" else ""
        by_length = defaultdict(list)
        for index, sentence in enumerate(sentences):
            text = sentence.replace(" [MASK]", "[MASK]").replace(
                "[MASK]", self.tokenizer.mask_token
            )
            ids = self.tokenizer(start + text)["input_ids"]
            by_length[len(ids)].append((index, ids))
        for group in by_length.values():
            for at in range(0, len(group), 16):
                indices, batch = zip(*group[at : at + 16], strict=True)
                yield from zip(indices, map(self._lookup, self._at_masks(batch)), strict=True)

    @torch.inference_mode()
    def _at_masks(self, batch: Sequence[list[int]]) -> Any:
        ids = torch.tensor(batch)
        rows = torch.arange(len(ids))
        # The last mask token is the gap: under `published`, a verb can be that token too.
        gaps = (ids == self.tokenizer.mask_token_id).cumsum(1).argmax(1)
        if self.kind == "masked":
            return self.model(input_ids=ids).logits[rows, gaps].softmax(-1)
        hidden = torch.zeros(len(ids), ids.shape[1], ids.shape[1])
        hidden[rows, :, gaps] = 1
        output = self.model(input_ids=ids, perm_mask=hidden, target_mapping=hidden[:, :1])
        return output.logits[:, 0].softmax(-1)

    def _lookup(self, probabilities: Any) -> Scores:
        def scores(required: Sequence[int], count: int, whole_words: bool) -> dict[int, float]:
            depth = min(len(probabilities), 20 * count if whole_words else count)
            ids = [*probabilities.topk(depth).indices.tolist(), *required]
            return dict(zip(ids, probabilities[ids].tolist(), strict=True))

        return scores

    def _causal(self, sentence: str) -> Scores:
        before, _, after = sentence.partition("[MASK]")
        prefix = self.tokenizer(before.removesuffix(" "))["input_ids"]
        if prefix[-1] == self.tokenizer.eos_token_id:
            prefix.pop()
        word, followed = (
            self.tokenizer(text, add_special_tokens=False)["input_ids"]
            for text in ("a", "a" + after.rstrip())
        )
        closer = followed[len(word) :][:1]

        @torch.inference_mode()
        def scores(required: Sequence[int], count: int, whole_words: bool) -> dict[int, float]:
            opening = self.model(input_ids=torch.tensor([prefix]), use_cache=True, logits_to_keep=1)
            first = opening.logits[0, -1].softmax(-1)
            order = first.argsort(descending=True).tolist()
            found: dict[int, float] = {}
            for at in range(0, len(order), 10):
                best = sorted(s for t, s in found.items() if not whole_words or self.is_word(t))
                if len(best) >= count and best[-count] >= first[order[at]]:
                    break
                batch = order[at : at + 10] + ([] if at else list(required))
                closes = self._after(prefix, opening, batch)[:, closer].prod(1)
                found.update(zip(batch, (first[batch] * closes).tolist(), strict=True))
            return found

        return scores

    def _after(self, prefix: list[int], opening: Any, candidates: list[int]) -> Any:
        cache = getattr(opening, "cache", None)
        if type(cache) is transformers.DynamicCache:
            cache = copy.deepcopy(cache)
            cache.batch_repeat_interleave(len(candidates))
            output = self.model(input_ids=torch.tensor(candidates)[:, None], cache=cache)
        else:
            output = self.model(input_ids=torch.tensor([[*prefix, token] for token in candidates]))
        return output.logits[:, -1].softmax(-1)
