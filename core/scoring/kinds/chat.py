"""A local instruction-tuned model, decoded greedily."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch

from ...errors import ModelError
from ...study.prompts import ChatQuestion
from ...study.replies import THOUGHT_TAGS
from ...text import shared_start
from .. import Profile
from ..devices import Batcher
from ..loading.checkpoints import Checkpoint
from ..tuned import tree
from ..tuned.linear import speed_up
from . import ASKED_PREFIX, CHAT
from .asking import (
    SPARE_TOKENS,
    THINKING_TOKENS,
    AskedScorer,
    opened_thought,
    turn_endings,
    with_fixed_date,
)
from .vocabulary import Vocabulary

_WORK_PER_STEP = 1.6e10
_LEAST_STEP = 32
"""Each token that a batch writes reads all the weights, so even a large model takes this many."""
_LARGEST_BATCH = 64

Tokens = list[int]


def build(checkpoint: Checkpoint) -> AskedScorer:
    step = max(checkpoint.sentences_per_step(_WORK_PER_STEP), _LEAST_STEP)
    profile = Profile(CHAT, checkpoint.device, checkpoint.precision, step)
    return AskedScorer(profile, partial(Batcher(_LARGEST_BATCH).map, _Chat(checkpoint).replies))


class _Chat:
    def __init__(self, checkpoint: Checkpoint) -> None:
        model, tokenizer, device = checkpoint.model, checkpoint.tokenizer, checkpoint.device
        self._model, self._tokenizer, self._device = model, tokenizer, device
        self._vocabulary = Vocabulary(tokenizer, checkpoint.max_tokens)
        if not (tokenizer.chat_template or model.config.is_encoder_decoder):
            raise ModelError(f"This model has no chat template. Run it without {ASKED_PREFIX}")
        self._reach = tree.prepare(model, device, checkpoint.is_tunable, self._vocabulary.sample)
        if model.config.model_type == "t5" and checkpoint.is_tunable:
            speed_up(model)
        self._trunks: dict[tuple[int, ...], tree.Tree] = {}
        added = tokenizer.added_tokens_decoder.items()
        endings = turn_endings({token.content: at for at, token in added if token.special})
        self._stops = {*endings, tokenizer.eos_token_id} - {tokenizer.unk_token_id, None}

    def replies(self, questions: Sequence[ChatQuestion]) -> list[str]:
        prompts = list(map(self._prompt, questions))
        limits = [len(self._vocabulary.encode(str(q.sentence))) + SPARE_TOKENS for q in questions]
        longest = max(map(len, prompts)) + max(limits)
        self._vocabulary.check_length(longest)
        if longest <= self._reach:
            written = self._on_a_tree(self._opening(questions[0], prompts), prompts, limits)
        else:
            written = self._plainly(prompts, limits)
        replies = list(map(self._text, written))
        thinking = [
            at
            for at, ids in enumerate(written)
            if len(ids) == limits[at]
            and (
                any(tag in replies[at] for tag in THOUGHT_TAGS)
                or opened_thought(self._text(prompts[at]))
            )
        ]
        if thinking:
            longer = self._after_more_thought([prompts[at] for at in thinking])
            for at, reply in zip(thinking, longer, strict=True):
                replies[at] = reply
        return replies

    def _prompt(self, question: ChatQuestion) -> Tokens:
        if not self._tokenizer.chat_template:
            return list(self._tokenizer(question.plain_text)["input_ids"])
        text = self._tokenizer.apply_chat_template(
            question.messages,
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,
            chat_template=with_fixed_date(self._tokenizer.get_chat_template()),
        )
        return self._vocabulary.encode(text)

    def _text(self, ids: Tokens) -> str:
        # The tags around a thought may be special tokens, and must stay in the text.
        known = [token for token in ids if token != self._tokenizer.unk_token_id]
        return str(self._tokenizer.decode(known)).strip()

    def _after_more_thought(self, prompts: list[Tokens]) -> list[str]:
        """Ask again, with room to think, for a model that ran out of room in a thought."""
        length = self._vocabulary.max_tokens
        limits = [
            min(THINKING_TOKENS, length - len(p)) if length else THINKING_TOKENS for p in prompts
        ]
        # A batch writes until its longest reply ends, which could pass the model's last position.
        batches = itertools.groupby(zip(prompts, limits, strict=True), key=lambda pair: pair[1])
        written = []
        for limit, batch in batches:
            alike = [prompt for prompt, _ in batch]
            written += self._plainly(alike, [limit] * len(alike))
        replies = []
        for prompt, reply in zip(prompts, map(self._text, written), strict=True):
            tag = opened_thought(self._text(prompt))
            # Without its tag, an unfinished thought could be graded as an answer.
            replies.append(tag + reply if tag and THOUGHT_TAGS[tag] not in reply else reply)
        return replies

    def _opening(self, question: ChatQuestion, prompts: list[Tokens]) -> tuple[int, ...]:
        """The tokens before the last turn, with which all `prompts` begin."""
        one, other = (
            self._prompt(replace(question, turns=(*question.turns[:-1], last))) for last in "A1"
        )
        # The last that they share might merge with what follows it.
        return tuple(shared_start(one, other, *prompts)[:-1])

    def _on_a_tree(
        self, opening: tuple[int, ...], prompts: list[Tokens], limits: list[int]
    ) -> list[Tokens]:
        """Decode all prompts at once. Tokens with which several begin are computed only once."""
        # It is put back only on success, since a failure may leave its cache half grown.
        trunk = self._trunks.pop(opening, None)
        if trunk is None:
            trunk = tree.Tree(self._model, self._device)
            if opening:
                trunk.grow([(tree.ROOT, opening)])
        written: list[Tokens] = [[] for _ in prompts]
        branches = {at: (len(opening) - 1, ids[len(opening) :]) for at, ids in enumerate(prompts)}
        while branches:
            ends, logits = trunk.grow(list(branches.values()))
            chosen = zip(branches, ends, logits.argmax(-1).tolist(), strict=True)
            branches = {at: (end, [token]) for at, end, token in chosen if token not in self._stops}
            for at, (_, token) in branches.items():
                written[at] += token
            branches = {at: b for at, b in branches.items() if len(written[at]) < limits[at]}
        if opening:
            trunk.prune(len(opening))
            self._trunks[opening] = trunk
        return written

    def _plainly(self, prompts: list[Tokens], limits: list[int]) -> list[Tokens]:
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
