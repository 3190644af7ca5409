"""XLNet predicts a hidden position through a permutation mask, not a mask token."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from .. import Profile
from ..loading.checkpoints import Checkpoint
from . import XLNET
from .batches import by_equal_length
from .masked import MaskedScorer
from .vocabulary import Vocabulary

_WORK_PER_STEP = 2e9

# XLNet was trained on long passages, and does badly on a lone sentence. This one is about
# nothing that the templates ask, and has no negation.
PREAMBLE = (
    "The river rises in the northern hills and flows south for about two hundred miles before "
    "it reaches the sea. Its upper valley is narrow and wooded, while the lower valley is a "
    "wide plain with several market towns. The first stone bridge was finished in the "
    "fourteenth century, and a railway followed the eastern bank from 1862. The climate is "
    "mild, with wet winters and warm summers, and the water is highest in early spring. <eod> "
)


def build(checkpoint: Checkpoint) -> MaskedScorer:
    return MaskedScorer(
        Vocabulary(checkpoint.tokenizer, checkpoint.max_tokens),
        Profile(
            XLNET,
            checkpoint.device,
            checkpoint.precision,
            checkpoint.sentences_per_step(_WORK_PER_STEP),
        ),
        by_equal_length(partial(xlnet_logits, checkpoint.model), checkpoint.device),
        preamble=PREAMBLE,
    )


def xlnet_logits(model: Any, ids: Tensor, gaps: Tensor) -> Tensor:
    """The logits at each sentence's gap, which no position may see."""
    sentences, length = ids.shape
    at_gap = torch.nn.functional.one_hot(gaps, length).to(model.dtype).unsqueeze(1)
    # A word of several tokens has more masks after the one that is read.
    is_mask = ids == ids.gather(1, gaps[:, None])
    hidden = is_mask & (torch.arange(length, device=ids.device) >= gaps[:, None])
    output = model(
        input_ids=ids,
        perm_mask=hidden.to(model.dtype).unsqueeze(1).expand(sentences, length, length),
        target_mapping=at_gap,
        use_mems=False,
    )
    logits: Tensor = output.logits[:, 0]
    return logits
