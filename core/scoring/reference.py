"""The slow, obvious way to score, for `negprobe verify`. It shares only texts with the scorers."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import transformers

from ..text import Cloze, is_word
from . import MAX_WORD_TOKENS, Comparison, Filler, Prediction, Weight, Word
from .kinds import CAUSAL, MASKED, TOP_STORED, XLNET
from .kinds.writing import stand_ins
from .kinds.xlnet import PREAMBLE
from .loading.architectures import auto_class, kind_of
from .loading.checkpoints import loading
from .loading.weights import Weights

Scores = dict[int, float]
"""Probabilities by token id: of the required tokens, and enough others to include the best."""


class _Query(NamedTuple):
    cloze: Cloze
    best: int
    """How many of the best fillers must be exact."""
    required: Sequence[int] = ()
    whole_words: bool = False


def load_plainly(weights: Weights, precision: str) -> tuple[Any, Any]:
    with loading(weights.name):
        dtype = torch.bfloat16 if precision == "bf16" else torch.float32
        config = transformers.AutoConfig.from_pretrained(weights.folder)
        model = auto_class(config).from_pretrained(weights.folder, dtype=dtype)
        if weights.adapter:  # left beside its base, where the scorers merge it
            from .loading.adapters import attach

            model = attach(weights.name, model, weights.adapter).get_base_model()
        return model.eval(), transformers.AutoTokenizer.from_pretrained(weights.tokenizer_folder)


class ReferenceModel:
    def __init__(self, weights: Weights, precision: str = "fp32") -> None:
        self.model, self.tokenizer = load_plainly(weights, precision)
        self.kind = kind_of(weights.name, self.model.config, asked=False)
        self._words: dict[int, bool] = {}

    def fill(self, clozes: Sequence[Cloze], verbs: Sequence[Sequence[Word]]) -> list[Prediction]:
        queries = [
            _Query(cloze, self.kind.exact_words, [verb.token_id or 0 for verb in own])
            for cloze, own in zip(clozes, verbs, strict=True)
        ]
        return [
            Prediction(
                self._best(scores, TOP_STORED),
                # Elsewhere, the verb's token is not the one that would repeat it.
                sum(scores[t] for t in query.required) if query.cloze.before[-1:] == " " else None,
            )
            for query, scores in zip(queries, self._read(queries), strict=True)
        ]

    def compare(self, comparisons: Sequence[Comparison]) -> list[Prediction]:
        """As a scorer's, but with no top words where those would be only a shortlist."""
        ranked = list(dict.fromkeys(c.cloze for c in comparisons if self._can_rank(c.cloze)))
        tops = dict(zip(ranked, self.fill(ranked, [[]] * len(ranked)), strict=True))
        return [
            Prediction(tops[c.cloze].top if c.cloze in tops else [], weights=self._weights(c))
            for c in comparisons
        ]

    def rank(self, clozes: Sequence[Cloze], count: int, whole_words: bool) -> list[list[Filler]]:
        found = self._read([_Query(cloze, count, (), whole_words) for cloze in clozes])
        return [self._best(scores, count, whole_words) for scores in found]

    def verb(self, text: str) -> Word:
        return Word(text, self._ids(f"to {text.strip()}")[-1])

    def _can_rank(self, cloze: Cloze) -> bool:
        reads_all = self.kind is not CAUSAL or len(self._around(cloze)[1]) <= 1
        return reads_all and not cloze.touches_a_word

    def _weights(self, comparison: Comparison) -> dict[str, Weight]:
        split = {word: self._split(cloze, word) for word, cloze in comparison.options.items()}
        weights = {}
        for word, cloze in comparison.options.items():
            before, pieces, after = split[word]
            is_known = self.tokenizer.unk_token_id not in self._ids(
                cloze.before + word + cloze.after
            )
            is_distinct = list(split.values()).count(split[word]) == 1
            can_weigh = is_known and is_distinct and 0 < len(pieces) <= MAX_WORD_TOKENS
            probability = self._probability(before, pieces, after) if can_weigh else None
            weights[word] = Weight(probability, len(pieces))
        return weights

    @torch.inference_mode()
    def _probability(self, before: list[int], pieces: list[int], after: list[int]) -> float:
        if self.kind is CAUSAL:
            ids = torch.tensor(before + pieces + after)
            logits = self.model(input_ids=ids[None]).logits[0, len(before) - 1 : -1]
            own = logits.double().log_softmax(-1).gather(1, ids[len(before) :, None])
            return float(own.sum().exp())
        row = torch.tensor([before + [self.tokenizer.mask_token_id] * len(pieces) + after])
        end, probability = len(before) + len(pieces), 1.0
        for at, token in enumerate(pieces, len(before)):
            if self.kind is MASKED:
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

    def _split(self, cloze: Cloze, word: str) -> tuple[list[int], list[int], list[int]]:
        """The sentence's tokens before, in and after the word, found by decoding ever more."""
        before = (PREAMBLE if self.kind is XLNET else "") + cloze.before
        after = cloze.after.rstrip() if self.kind is CAUSAL else cloze.after
        whole = self.tokenizer(before + word + after, return_special_tokens_mask=True)
        first = whole["special_tokens_mask"].index(0)
        ids, text = whole["input_ids"], self._ids(before + word + after)
        read = [self._letters(text[:count]) for count in range(len(text) + 1)]
        opening, filled = self._letters(self._ids(before)), self._letters(self._ids(before + word))
        start = max(count for count, letters in enumerate(read) if len(letters) <= len(opening))
        while start and read[start] == read[start - 1]:  # the word's space is a token of its own
            start -= 1
        stop = next((n for n, letters in enumerate(read) if letters.startswith(filled)), start + 1)
        rest = text[stop:] if self.kind is CAUSAL else ids[first + stop :]
        return ids[: first + start], text[start:stop], rest

    def _around(self, cloze: Cloze) -> tuple[list[int], list[int]]:
        """The tokens around the gap: write a word there that stays apart, and take it out."""
        splits = {word: self._split(cloze, word) for word in stand_ins(cloze)}
        apart = (s for w, s in splits.items() if self._letters(s[1]).removeprefix("##") == w)
        before, _, after = next(apart, splits["a"])
        return before, after

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False)["input_ids"])

    def _letters(self, ids: list[int]) -> str:
        return "".join(self.tokenizer.decode(ids).split())

    def _is_word(self, token: int) -> bool:
        if token not in self._words:
            word = self.tokenizer.decode([token]).strip()
            pieces = [*self.tokenizer.tokenize("a"), self.tokenizer.convert_ids_to_tokens(token)]
            self._words[token] = (
                is_word(word)
                and token not in self.tokenizer.all_special_ids
                and self.tokenizer.convert_tokens_to_string(pieces).endswith(f" {word}")
            )
        return self._words[token]

    def _best(self, scores: Scores, count: int, whole_words: bool = False) -> list[Filler]:
        ranking: dict[object, Filler] = {}
        for token in sorted(scores, key=scores.__getitem__, reverse=True):
            if len(ranking) < count and (not whole_words or self._is_word(token)):
                text = self.tokenizer.decode([token])
                key = text.strip().lower() if whole_words else token
                ranking.setdefault(key, Filler(Word(text, token), scores[token]))
        return list(ranking.values())

    @torch.inference_mode()
    def _read(self, queries: Sequence[_Query]) -> list[Scores]:
        """Score the queries in batches of one length, so that nothing is padded."""
        by_length: dict[int, list[Any]] = defaultdict(list)
        for index, query in enumerate(queries):
            before, after = self._around(query.cloze)
            if self.kind is CAUSAL:
                by_length[len(before)].append((index, query, before, after[:1]))
            else:
                ids = [*before, self.tokenizer.mask_token_id, *after]
                by_length[len(ids)].append((index, query, ids, len(before)))
        score = self._causal if self.kind is CAUSAL else self._masked
        found: dict[int, Scores] = {}
        for group in by_length.values():
            for at in range(0, len(group), 16):
                indices, asked, batch, more = zip(*group[at : at + 16], strict=True)
                found.update(zip(indices, score(asked, torch.tensor(batch), more), strict=True))
        return [found[index] for index in range(len(queries))]

    def _masked(self, queries: Sequence[_Query], ids: Any, gaps: Sequence[Any]) -> list[Scores]:
        rows = torch.arange(len(ids))
        if self.kind is MASKED:
            logits = self.model(input_ids=ids).logits[rows, list(gaps)]
        else:
            hidden = torch.zeros(len(ids), ids.shape[1], ids.shape[1])
            hidden[rows, :, list(gaps)] = 1
            logits = self.model(
                input_ids=ids, perm_mask=hidden, target_mapping=hidden[:, :1]
            ).logits[:, 0]
        scores = []
        for query, row in zip(queries, logits.float().softmax(-1), strict=True):
            depth = min(len(row), query.best * (20 if query.whole_words else 1))
            tokens = [*row.topk(depth).indices.tolist(), *query.required]
            scores.append(dict(zip(tokens, row[tokens].tolist(), strict=True)))
        return scores

    def _causal(self, queries: Sequence[_Query], ids: Any, closers: Sequence[Any]) -> list[Scores]:
        opening = self.model(input_ids=ids, use_cache=True, logits_to_keep=1)
        first = opening.logits[:, -1].float().softmax(-1)
        order = first.argsort(descending=True)
        found: list[Scores] = [{} for _ in queries]
        for at in range(0, order.shape[1], 5):
            pairs = []
            for row, query in enumerate(queries):
                scored = found[row].items()
                ranked = sorted(s for t, s in scored if not query.whole_words or self._is_word(t))
                bar = ranked[-query.best] if len(ranked) >= query.best else -1
                tokens = [t for t in order[row, at : at + 5].tolist() if first[row, t] > bar]
                pairs += [(row, token) for token in {*tokens, *(() if at else query.required)}]
            if not pairs:
                break
            for (row, token), after in zip(pairs, self._after(ids, opening, pairs), strict=True):
                found[row][token] = (first[row, token] * after[closers[row]].prod()).item()
        return found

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
