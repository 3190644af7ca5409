"""The slow, obvious way to score, for `negprobe verify`. It shares only texts with the scorers."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
import transformers

from ..text import is_word
from .kinds.xlnet import PREAMBLE
from .loading.architectures import auto_class
from .loading.weights import Weights

Scores = dict[int, float]
"""Probabilities by token id: of the required tokens, and enough others to include the best."""


class ReferenceQuery(NamedTuple):
    sentence: str
    best: int
    """How many of the best fillers must be exact."""
    required: Sequence[int] = ()
    whole_words: bool = False


def load_plainly(weights: Weights, precision: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    config = transformers.AutoConfig.from_pretrained(weights.folder)
    model = auto_class(config).from_pretrained(weights.folder, dtype=dtype)
    if weights.adapter:  # left beside its base, where the scorers merge it
        from .loading.adapters import attach

        model = attach(weights.name, model, weights.adapter).get_base_model()
    return model.eval(), transformers.AutoTokenizer.from_pretrained(weights.tokenizer_folder)


class ReferenceModel:
    def __init__(self, weights: Weights, kind: str, precision: str = "fp32") -> None:
        self.kind = kind
        self.model, self.tokenizer = load_plainly(weights, precision)
        self._is_word: dict[int, bool] = {}

    def text(self, token_id: int) -> str:
        return str(self.tokenizer.decode([token_id]))

    def is_word(self, token_id: int) -> bool:
        if token_id not in self._is_word:
            word = self.text(token_id).strip()
            pieces = [*self.tokenizer.tokenize("a"), self.tokenizer.convert_ids_to_tokens(token_id)]
            self._is_word[token_id] = (
                is_word(word)
                and token_id not in self.tokenizer.all_special_ids
                and self.tokenizer.convert_tokens_to_string(pieces).endswith(f" {word}")
            )
        return self._is_word[token_id]

    def read(self, questions: Sequence[ReferenceQuery]) -> Iterator[tuple[int, Scores]]:
        """Score the queries without padding, and give each one's index and scores, in any order."""
        by_length = defaultdict(list)
        for index, question in enumerate(questions):
            ids = self._encode(question.sentence)
            by_length[len(ids)].append((index, question, ids))
        score = self._causal if self.kind == "causal" else self._masked
        for group in by_length.values():
            for at in range(0, len(group), 16):
                indices, asked, batch = zip(*group[at : at + 16], strict=True)
                with torch.inference_mode():
                    scores = score(asked, torch.tensor(batch))
                yield from zip(indices, scores, strict=True)

    @torch.inference_mode()
    def word_probability(self, sentence: str, word: str) -> float:
        """The probability of a word or phrase in the gap, with one pass for each of its tokens."""
        pieces = self._pieces(sentence.rpartition("[MASK]")[0], word)
        ids, probability = self._encode(sentence), 1.0
        if self.kind == "causal":
            for token in [*pieces, *self._token_after_gap(sentence)]:
                logits = self.model(input_ids=torch.tensor([ids])).logits[0, -1]
                probability *= logits.float().softmax(-1)[token].item()
                ids = [*ids, token]
            return probability
        mask = self.tokenizer.mask_token_id
        start = max(at for at, token in enumerate(ids) if token == mask)
        end = start + len(pieces)
        row = torch.tensor([[*ids[:start], *[mask] * len(pieces), *ids[start + 1 :]]])
        for at, token in enumerate(pieces, start):
            if self.kind == "masked":
                logits = self.model(input_ids=row).logits[0, at]
            else:
                hidden = torch.zeros(1, row.shape[1], row.shape[1])
                hidden[:, :, at:end] = 1
                target = torch.eye(row.shape[1])[None, [at]]
                output = self.model(input_ids=row, perm_mask=hidden, target_mapping=target)
                logits = output.logits[0, 0]
            probability *= logits.float().softmax(-1)[token].item()
            row[0, at] = token
        return probability

    def _pieces(self, before: str, word: str) -> list[int]:
        """The tokens that `word` adds to the text before it, or else those that it has alone."""
        texts = [before.removesuffix(" "), before + word, word]
        opening, whole, alone = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return list(whole[len(opening) :] if whole[: len(opening)] == opening else alone)

    def _encode(self, sentence: str) -> Any:
        if self.kind == "causal":
            ids = self.tokenizer(sentence.partition("[MASK]")[0].removesuffix(" "))["input_ids"]
            return ids[:-1] if ids[-1] == self.tokenizer.eos_token_id else ids
        before, _, after = sentence.rpartition("[MASK]")
        before = (PREAMBLE if self.kind == "xlnet" else "") + before
        if after[:1].isalnum():  # the gap does not end a word
            masked = before.removesuffix(" ") + self.tokenizer.mask_token + after
            return self.tokenizer(masked)["input_ids"]
        if before[-1:].strip():
            before += " "
        # Encode the sentence with a real word in the gap, and hide that word.
        whole = self.tokenizer(f"{before}a{after}", return_special_tokens_mask=True)
        start, end = (
            whole["special_tokens_mask"].index(0) + len(self.tokenizer.tokenize(text))
            for text in (before.removesuffix(" "), f"{before}a")
        )
        ids = whole["input_ids"]
        return [*ids[:start], self.tokenizer.mask_token_id, *ids[end:]]

    def _masked(self, questions: Sequence[ReferenceQuery], ids: Any) -> list[Scores]:
        rows = torch.arange(len(ids))
        # The last mask token is the gap: under `published`, a verb can be that token too.
        gaps = (ids == self.tokenizer.mask_token_id).cumsum(1).argmax(1)
        if self.kind == "masked":
            logits = self.model(input_ids=ids).logits[rows, gaps]
        else:
            hidden = torch.zeros(len(ids), ids.shape[1], ids.shape[1])
            hidden[rows, :, gaps] = 1
            logits = self.model(
                input_ids=ids, perm_mask=hidden, target_mapping=hidden[:, :1]
            ).logits[:, 0]
        scores = []
        for question, row in zip(questions, logits.float().softmax(-1), strict=True):
            depth = min(len(row), question.best * (20 if question.whole_words else 1))
            tokens = [*row.topk(depth).indices.tolist(), *question.required]
            scores.append(dict(zip(tokens, row[tokens].tolist(), strict=True)))
        return scores

    def _causal(self, questions: Sequence[ReferenceQuery], ids: Any) -> list[Scores]:
        opening = self.model(input_ids=ids, use_cache=True, logits_to_keep=1)
        first = opening.logits[:, -1].float().softmax(-1)
        order = first.argsort(descending=True)
        closers = [self._token_after_gap(question.sentence) for question in questions]
        found: list[Scores] = [{} for _ in questions]
        for at in range(0, order.shape[1], 5):
            pairs = []
            for row, question in enumerate(questions):
                scored = found[row].items()
                ranked = sorted(s for t, s in scored if not question.whole_words or self.is_word(t))
                bar = ranked[-question.best] if len(ranked) >= question.best else -1
                tokens = [t for t in order[row, at : at + 5].tolist() if first[row, t] > bar]
                pairs += [(row, token) for token in {*tokens, *(() if at else question.required)}]
            if not pairs:
                break
            for (row, token), after in zip(pairs, self._after(ids, opening, pairs), strict=True):
                found[row][token] = (first[row, token] * after[closers[row]].prod()).item()
        return found

    def _token_after_gap(self, sentence: str) -> Any:
        """The first token after the gap, as a list, which is empty if the gap ends the text."""
        texts = ["a", "a" + sentence.partition("[MASK]")[2].rstrip()]
        word, followed = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        return followed[len(word) :][:1]

    def _after(self, ids: Any, opening: Any, pairs: list[tuple[int, int]]) -> Any:
        """The next token's probabilities, after each row's prefix and a candidate."""
        rows, tokens = torch.tensor(pairs).T
        cache = getattr(opening, "cache", None)
        if type(cache) is transformers.DynamicCache:
            cache = copy.deepcopy(cache)
            cache.batch_select_indices(rows)
            output = self.model(input_ids=tokens[:, None], cache=cache)
        else:
            output = self.model(
                input_ids=torch.cat([ids[rows], tokens[:, None]], 1), logits_to_keep=1
            )
        return output.logits[:, -1].float().softmax(-1)
