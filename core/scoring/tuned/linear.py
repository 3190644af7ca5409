"""Linear layers whose weights are packed once, in the layout that oneDNN multiplies fastest."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from ..devices import can_prepack

# oneDNN picks a weight layout for a number of rows; any other number still works.
_TYPICAL_ROWS = 1024


class FastLinear(nn.Module):
    weight = None  # T5 looks at it, to cast its input

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.prepacked = weight.is_cpu and can_prepack(weight.dtype)
        self.offset = None if bias is None else bias.detach().clone()
        self.matrix = weight.detach().contiguous()
        if self.prepacked:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, _TYPICAL_ROWS)

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.matrix.dtype)
        if not self.prepacked:
            return nn.functional.linear(rows, self.matrix, self.offset)
        # Fusing GELU in here is a fifth slower on AVX2, and fusing the residual gains nothing.
        output: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows, self.matrix, self.offset, "none", [], ""
        )
        return output


def speed_up(model: nn.Module, still_works: Callable[[], bool] = lambda: True) -> bool:
    """Swap the slow stock layers under `model` for equivalent ones, and say whether that held.

    Unless it `still_works`, the model is put back as it was.
    """
    swaps = []
    for parent in list(model.modules()):
        for name, stock in parent.named_children():
            if fast := _faster(stock):
                setattr(parent, name, fast)
                swaps.append(partial(_put_back, parent, name, stock))
    if still_works():
        return True
    for undo in swaps:
        undo()
    return False


def _faster(stock: nn.Module) -> nn.Module | None:
    # The types must be exact, since a subclass, such as an expert router, does more than multiply.
    if type(stock) is NewGELUActivation:
        return nn.GELU(approximate="tanh")
    if type(stock) not in (nn.Linear, Conv1D) or not isinstance(stock.weight, Tensor):
        return None
    weight = stock.weight.T if type(stock) is Conv1D else stock.weight
    fast = FastLinear(weight, getattr(stock, "bias"))  # noqa: B009 (it is typed as any module)
    stock.register_parameter("weight", None)  # so that no weight is held twice
    return fast


def _put_back(parent: nn.Module, name: str, stock: nn.Module) -> None:
    fast = getattr(parent, name)
    if isinstance(fast, FastLinear):
        weight = fast.matrix.to_dense()
        stock.weight = nn.Parameter(weight.T.contiguous() if type(stock) is Conv1D else weight)
    setattr(parent, name, stock)
