"""A local instruction-tuned model, decoded greedily."""

import itertools
from collections.abc import Sequence
from functools import cached_property, partial

import torch

from ...errors import ModelError
from ...text import Cloze
from .. import Profile
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import tree
from ..tuned.linear import speed_up
from . import ASKED_PREFIX, CHAT
from .asking import SPARE_TOKENS, AskedScorer, as_plain_text, conversation
from .batches import shared_start
from .vocabulary import Vocabulary

_WORK_PER_STEP = 1.6e10


def build(checkpoint: Checkpoint, _use_bf16: bool) -> AskedScorer:
    step = checkpoint.sentences_per_step(_WORK_PER_STEP)
    profile = Profile(CHAT, checkpoint.device, checkpoint.precision, step)
    return AskedScorer(profile, partial(Batcher(min(step, 64)).map, _Chat(checkpoint).replies))


class _Chat:
    def __init__(self, checkpoint: Checkpoint) -> None:
        model, tokenizer, _, device = checkpoint
        self._model, self._tokenizer, self._device = model, tokenizer, device
        self._vocabulary = Vocabulary(tokenizer, checkpoint.max_tokens)
        if not (tokenizer.chat_template or model.config.is_encoder_decoder):
            raise ModelError(f"This model has no chat template. Run it without {ASKED_PREFIX}")
        self._reach = tree.prepare(model, device, checkpoint.is_tunable, self._vocabulary.sample)
        if model.config.model_type == "t5" and checkpoint.is_tunable:
            speed_up(model)
        # Families end a turn with various special tokens, and not all name it as their last.
        special = (i for i, token in tokenizer.added_tokens_decoder.items() if token.special)
        self._stops = {*special, tokenizer.eos_token_id} - {tokenizer.unk_token_id, None}

    def replies(self, clozes: Sequence[Cloze]) -> list[str]:
        prompts = list(map(self._prompt, clozes))
        limits = [len(self._vocabulary.encode(str(cloze))) + SPARE_TOKENS for cloze in clozes]
        longest = max(map(len, prompts)) + max(limits)
        self._vocabulary.check_length(longest)
        written = (self._on_a_tree if longest <= self._reach else self._plainly)(prompts, limits)
        return [self._tokenizer.decode(ids, skip_special_tokens=True).strip() for ids in written]

    def _prompt(self, cloze: Cloze) -> list[int]:
        if not self._tokenizer.chat_template:
            return list(self._tokenizer(as_plain_text(cloze))["input_ids"])
        text = self._tokenizer.apply_chat_template(
            conversation(cloze), tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        return self._vocabulary.encode(text)

    @cached_property
    def _opening(self) -> tuple[tree.Tree, list[int]]:
        """What every prompt begins with, computed once."""
        one, other = (self._prompt(Cloze(word, ".")) for word in ("A ", "1 "))
        # Its last token might merge with a sentence's first.
        shared, trunk = one[: shared_start(one, other) - 1], tree.Tree(self._model, self._device)
        trunk.grow([(tree.ROOT, shared)])
        return trunk, shared

    def _on_a_tree(self, prompts: list[list[int]], limits: list[int]) -> list[list[int]]:
        trunk, shared = self._opening
        written: list[list[int]] = [[] for _ in prompts]
        branches = {at: (len(shared) - 1, ids[len(shared) :]) for at, ids in enumerate(prompts)}
        try:
            while branches:
                ends, logits = trunk.grow(list(branches.values()))
                chosen = zip(branches, ends, logits.argmax(-1).tolist(), strict=True)
                branches = {at: (end, [t]) for at, end, t in chosen if t not in self._stops}
                for at, (_, token) in branches.items():
                    written[at] += token
                branches = {at: b for at, b in branches.items() if len(written[at]) < limits[at]}
        except BaseException:
            del self._opening  # its cache may be half grown
            raise
        trunk.prune(len(shared))
        return written

    def _plainly(self, prompts: list[list[int]], limits: list[int]) -> list[list[int]]:
        is_decoder = not self._model.config.is_encoder_decoder
        padding = self._tokenizer.pad_token_id or 0
        pad = partial(
            torch.nn.utils.rnn.pad_sequence,
            batch_first=True,
            padding_side="left" if is_decoder else "right",
        )
        rows = [torch.tensor(ids, device=self._device) for ids in prompts]
        inputs = pad(rows, padding_value=padding)
        output = self._model.generate(
            input_ids=inputs,
            attention_mask=pad([torch.ones_like(row) for row in rows]),
            max_new_tokens=max(limits),
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            eos_token_id=sorted(self._stops),
            pad_token_id=padding,
        )
        new = output[:, inputs.shape[1] if is_decoder else 1 :].tolist()
        return [
            list(itertools.takewhile(lambda token: token not in self._stops, ids[:limit]))
            for ids, limit in zip(new, limits, strict=True)
        ]
