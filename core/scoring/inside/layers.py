"""Reading and replacing a stock model's states, layer by layer.

One mechanism serves every family: the model runs its own forward pass, while its lower layers
just hand on states that we give them. So its own masks, final norm and head are always used.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ...errors import ModelError, NegprobeError
from ...text import MASK, Cloze, counted
from .. import Device, Filler, Lens, Patching, Profile, Progress, Word
from ..kinds.batches import Encoded
from ..kinds.vocabulary import Vocabulary
from ..kinds.writing import Writer
from ..loading.checkpoints import Checkpoint, load_checkpoint
from ..loading.weights import Weights
from ..tuned.linear import speed_up
from .spans import Span, spans_of

MAX_TOKENS = 128
_SAME_LOGITS = 0.02
_SAMPLE = Cloze("She likes to ", ".")


class _Reading(NamedTuple):
    encoded: Encoded
    states: Tensor
    """Each layer's output, of shape (layers, tokens, width)."""


def load_layers(weights: Weights, device: Device = Device.AUTO) -> "LayerReader":
    """Load a model in float32 to look inside it, or raise a `ModelError` that says why not."""
    if weights.asked:
        raise ModelError(
            f"Cannot look inside {weights.name}: it is asked in words, and has no gap."
        )
    checkpoint = load_checkpoint(weights, device)
    try:
        return LayerReader(checkpoint)
    except Exception as error:  # an unusual architecture can fail in any way
        reason = error if isinstance(error, ModelError) else "its layers cannot be run one by one"
        raise ModelError(f"Cannot look inside {weights.name}: {reason}.") from error


def _layers_of(model: Any) -> nn.ModuleList:
    """The model's stack of layers. If it also reads images, the stack that reads text."""
    body = getattr(model.base_model, "language_model", model.base_model)
    stacks = (module for module in body.modules() if isinstance(module, nn.ModuleList))
    count = model.config.get_text_config().num_hidden_layers
    return next(stack for stack in stacks if len(stack) == count)


class LayerReader:
    """Reads what each layer of a model would answer, and what replacing its states changes."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        model, kind = checkpoint.model, checkpoint.kind
        if not kind.layers:
            raise ModelError(f"a model of the kind {kind.name} has no one state per layer and word")
        self.profile = Profile(kind, checkpoint.device, "fp32", 1)
        self._model = model
        self._vocabulary = Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens)
        self._writer = Writer(self._vocabulary, kind)
        model.config.get_text_config().use_cache = False
        self._layers = _layers_of(model)
        self._rest: tuple[Any, ...] | None = None
        self._read = lru_cache(maxsize=8)(self._read_afresh)
        self._patchings: dict[tuple[Cloze, Cloze, str], Patching] = {}
        ids, gap = self._encode(_SAMPLE)
        with torch.inference_mode():
            stock = model(input_ids=self._ids([ids])).logits[0, gap].log_softmax(-1)
        reproduces = partial(self._last_layer_gives, stock)
        if not ((checkpoint.is_tunable and speed_up(model, reproduces)) or reproduces()):
            raise ModelError("its layers cannot be run one by one")

    @torch.inference_mode()
    def _last_layer_gives(self, answer: Tensor) -> bool:
        try:
            encoded, states = self._read_afresh(_SAMPLE)
            found = self._answers(states[-1:, encoded.gap])[0]
        except Exception:  # an unusual architecture can fail in any way
            return False
        return torch.allclose(found, answer, atol=_SAME_LOGITS)

    def gap_position(self, cloze: Cloze) -> int:
        """The index of the token at which the model gives its answer."""
        return self._read(cloze).encoded.gap

    def token_of(self, word: str, cloze: Cloze) -> int:
        """The id of the one token that spells `word` in the gap. Any other word is refused."""
        token = self._writer.token_of(word, cloze)
        if token is None:
            raise NegprobeError(
                f"'{word}' is not one token for this model, so it cannot fill one gap."
            )
        return token

    @torch.inference_mode()
    def lens(self, cloze: Cloze, word: str = "") -> Lens:
        """The probability of `word` in the gap, and the top word, as read out after each layer.

        If `word` is empty, the model's final answer is followed.
        """
        encoded, states = self._read(cloze)
        answers = self._answers(states[:, encoded.gap])
        tops = answers.argmax(-1).tolist()
        shown = [Filler(Word(self._vocabulary.token(top)), 0).shown for top in tops]
        token = self.token_of(word, cloze) if word else tops[-1]
        return Lens(answers[:, token].exp().tolist(), shown)

    def patching(self, cloze: Cloze, twin: Cloze, word: str, progress: Progress) -> Patching:
        """How the log probability of `word` changes when a span gets the twin's states.

        There is one effect for each layer and span. The last result is remembered, since a page
        asks again whenever it is redrawn.
        """
        if (cloze, twin, word) not in self._patchings:
            self._patchings = {(cloze, twin, word): self._patch(cloze, twin, word, progress)}
        return self._patchings[cloze, twin, word]

    @torch.inference_mode()
    def _patch(self, cloze: Cloze, twin: Cloze, word: str, progress: Progress) -> Patching:
        own, twins, token = self._read(cloze), self._read(twin), self.token_of(word, cloze)
        if own.encoded == twins.encoded:
            raise NegprobeError("The two sentences are the same in all that this model reads.")
        every = spans_of(own.encoded, twins.encoded, token)
        spans = [span for span in every if len(span.own) == len(span.twins)]
        gap, finals = own.encoded.gap, []
        for layer, (states, others) in enumerate(zip(own.states, twins.states, strict=True)):
            patched = states.repeat(len(spans), 1, 1)
            for row, span in zip(patched, spans, strict=True):
                row[list(span.own)] = others[list(span.twins)]
            with self._handing_on(patched, layer):
                finals.append(self._states([own.encoded.ids] * len(spans))[-1][:, gap])
            progress(1 - (1 - (layer + 1) / len(self._layers)) ** 2)  # later layers cost less
        before, *after = self._answers(torch.cat([own.states[-1:, gap], *finals]))[:, token]
        effects = (torch.stack(after) - before).view(len(finals), -1).tolist()
        notes = [self._why_left_out(span, own, twins) for span in every if span not in spans]
        return Patching([self._text(own.encoded, span.own) for span in spans], effects, notes)

    def _why_left_out(self, span: Span, own: _Reading, twins: _Reading) -> str:
        ours, theirs = self._text(own.encoded, span.own), self._text(twins.encoded, span.twins)
        return (
            f"The words that differ are left out: “{ours}” is {counted(len(span.own), 'token')} "
            f"and “{theirs}” is {len(span.twins)}, so one cannot take the other's place."
        )

    def _text(self, encoded: Encoded, tokens: range) -> str:
        text: str = self._vocabulary.tokenizer.decode(
            [encoded.ids[at] for at in tokens], skip_special_tokens=True
        )
        return f"{text} {MASK}".strip() if encoded.gap in tokens else text.strip()

    def _encode(self, cloze: Cloze) -> Encoded:
        before, _, after, _ = self._writer.gap(cloze)
        if self.profile.kind.reads_past_gap:
            return Encoded((*before, self._vocabulary.tokenizer.mask_token_id, *after), len(before))
        return Encoded(before, len(before) - 1)  # the last token before the gap holds the answer

    @torch.inference_mode()
    def _read_afresh(self, cloze: Cloze) -> _Reading:
        encoded = self._encode(cloze)
        if len(encoded.ids) > MAX_TOKENS:
            raise NegprobeError(
                f"The sentence is {len(encoded.ids):,} tokens long; to look inside, the limit is "
                f"{MAX_TOKENS}."
            )
        return _Reading(encoded, torch.cat(self._states([encoded.ids])))

    def _ids(self, rows: Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor(rows, device=self.profile.device)

    def _states(self, rows: Sequence[Sequence[int]]) -> list[Tensor]:
        """Each layer's output for these token ids, of shape (rows, tokens, width)."""
        outputs = []

        def keep(_layer: nn.Module, _inputs: Any, output: Any) -> None:
            self._rest = output[1:] if isinstance(output, tuple) else None
            states = output if self._rest is None else output[0]
            outputs.append(states.to(self.profile.device))  # the layers may be on several GPUs

        hooks = [layer.register_forward_hook(keep) for layer in self._layers]
        try:
            self._model.base_model(input_ids=self._ids(rows))
        finally:
            for hook in hooks:
                hook.remove()
        return outputs

    def _answers(self, states: Tensor) -> Tensor:
        """The log probabilities of all tokens, if each of `states` had left the last layer."""
        with self._handing_on(states[:, None], len(self._layers) - 1):
            logits: Tensor = self._model(input_ids=self._ids([[0]] * len(states))).logits
        return logits[:, 0].log_softmax(-1)

    @contextmanager
    def _handing_on(self, states: Tensor, last: int) -> Iterator[None]:
        """For a while, make the layers up to `last` compute nothing and return `states`."""
        output = states if self._rest is None else (states, *self._rest)
        skipped = list(self._layers)[: last + 1]
        # accelerate's hook is such a replaced `forward` too, so it must be put back.
        hooked = {layer: layer.forward for layer in skipped if "forward" in vars(layer)}
        for layer in skipped:
            layer.forward = lambda *_, **__: output
        try:
            yield
        finally:
            for layer in skipped:
                del layer.forward
            for layer, forward in hooked.items():
                layer.forward = forward
