"""The slow, obvious way to ask a local chat model, for `negprobe verify`."""

from collections.abc import Sequence
from typing import Any

from ..study.prompts import ChatQuestion
from ..study.replies import THOUGHT_TAGS
from .kinds.asking import (
    SPARE_TOKENS,
    THINKING_TOKENS,
    opened_thought,
    turn_endings,
    with_fixed_date,
)
from .loading.weights import Weights
from .reference import load_plainly


class ReferenceChat:
    """Asks one question at a time, through `generate`."""

    def __init__(self, weights: Weights, precision: str) -> None:
        self.model, self.tokenizer = load_plainly(weights, precision)

    def replies(self, questions: Sequence[ChatQuestion]) -> list[str]:
        return list(map(self._reply, questions))

    def _reply(self, question: ChatQuestion) -> str:
        tokenizer = self.tokenizer
        if tokenizer.chat_template:
            inputs = tokenizer.apply_chat_template(
                question.messages,
                add_generation_prompt=True,
                return_tensors="pt",
                enable_thinking=False,
                chat_template=with_fixed_date(tokenizer.get_chat_template()),
            )
        else:
            inputs = tokenizer(question.plain_text, return_tensors="pt")
        [prompt] = inputs["input_ids"]
        room = len(tokenizer.tokenize(str(question.sentence))) + SPARE_TOKENS
        reply, has_ended = self._generate(inputs, room)
        opened = opened_thought(tokenizer.decode(prompt))
        if has_ended or not (opened or any(tag in reply for tag in THOUGHT_TAGS)):
            return reply
        positions = getattr(self.model.config.get_text_config(), "max_position_embeddings", 10**9)
        room = min(positions, tokenizer.model_max_length) - len(prompt)
        reply, _ = self._generate(inputs, min(room, THINKING_TOKENS))
        return opened + reply if opened and THOUGHT_TAGS[opened] not in reply else reply

    def _generate(self, inputs: Any, room: int) -> tuple[str, bool]:
        """The reply, and whether the model ended it within `room` tokens."""
        tokenizer = self.tokenizer
        added = tokenizer.added_tokens_decoder.items()
        special = turn_endings({token.content: at for at, token in added if token.special})
        stops = special - {tokenizer.unk_token_id}
        [ids] = self.model.generate(
            input_ids=inputs["input_ids"],
            attention_mask=inputs["attention_mask"],
            max_new_tokens=room,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=sorted(stops),
        ).tolist()
        start = 1 if self.model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        text = tokenizer.decode([token for token in ids[start:] if token not in special])
        return str(text).strip(), ids[-1] in stops
