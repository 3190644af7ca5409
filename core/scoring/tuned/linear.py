"""Linear layers whose weights are packed once, in the layout that oneDNN multiplies fastest."""

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from ..devices import can_prepack

# oneDNN picks a weight layout for a number of rows; any other number still works.
_TYPICAL_ROWS = 1024


class FastLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> None:
        super().__init__()
        self.compute_dtype = dtype
        self.prepacked = weight.is_cpu and can_prepack(dtype)
        self.offset = None if bias is None else bias.detach().to(dtype, copy=True)
        self.matrix = weight.detach().to(dtype).contiguous()
        if self.prepacked:
            self.matrix = torch.ops.mkldnn._reorder_linear_weight(self.matrix, _TYPICAL_ROWS)

    def forward(self, rows: Tensor) -> Tensor:
        rows = rows.to(self.compute_dtype)
        if not self.prepacked:
            return nn.functional.linear(rows, self.matrix, self.offset)
        # Fusing GELU in here is a fifth slower on AVX2, and fusing the residual gains nothing.
        output: Tensor = torch.ops.mkldnn._linear_pointwise(
            rows, self.matrix, self.offset, "none", [], ""
        )
        return output


class _Float32Output(FastLinear):
    weight = None  # T5 looks at it, to cast its input

    def forward(self, rows: Tensor) -> Tensor:
        return super().forward(rows).float()


def speed_up(module: nn.Module, dtype: torch.dtype = torch.float32) -> None:
    """Swap the slow stock layers under `module` for equivalent ones that multiply in `dtype`."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, _Float32Output(child.weight, child.bias, dtype))
        elif isinstance(child, Conv1D):
            setattr(module, name, _Float32Output(child.weight.T, child.bias, dtype))
        elif isinstance(child, NewGELUActivation):
            setattr(module, name, nn.GELU(approximate="tanh"))
        else:
            speed_up(child, dtype)
