"""Layers that double an image's side, as plain convolutions, for which ONNX Runtime has fast kernels."""

import torch
from torch import Tensor, nn
from torch.nn import functional

BILINEAR = torch.tensor([[1.0, 2, 1], [2, 4, 2], [1, 2, 1]]) / 16
# Along one axis: for each pixel of a cell, and each of its two inputs, the taps of the three that reach it.
_AXIS_TAPS = torch.tensor([[[1.0, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 1]]])
_CELL_TAPS = torch.einsum("pay,qbx->pqabyx", _AXIS_TAPS, _AXIS_TAPS).reshape(16, 9)


def _double(features: Tensor, kernel: Tensor, padding: int) -> Tensor:
    """A 4×4 transposed convolution of stride 2. `kernel` holds a 2×2 one for each pixel of a 2×2 cell."""
    cells = functional.conv2d(features, kernel, padding=padding)
    return functional.pixel_shuffle(cells, 2)[..., 1:-1, 1:-1]


def _bilinear(inputs: int, outputs: int, gain: float) -> Tensor:
    """A 3×3 kernel that mixes channels at random, and turns repeated pixels into interpolated ones."""
    return gain * torch.randn(outputs, inputs, 1, 1) * BILINEAR / inputs**0.5


def _by_cell(kernel: Tensor, taps: Tensor = _CELL_TAPS) -> Tensor:
    """The kernel for `_double` that repeats each pixel and then convolves with this 3×3 one."""
    outputs, inputs = map(int, kernel.shape[:2])
    by_input = kernel.permute(0, 2, 3, 1).reshape(outputs, 9, inputs)
    return (taps @ by_input).reshape(4 * outputs, 2, 2, inputs).permute(0, 3, 1, 2)


class Doubling(nn.Module):
    """A 4×4 transposed convolution of stride 2. It starts as interpolation, with no chequerboard."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(_by_cell(_bilinear(inputs, outputs, gain)).contiguous())
        self.shift = nn.Parameter(torch.zeros(outputs, 1, 1)) if bias else None

    def forward(self, features: Tensor) -> Tensor:
        doubled = _double(features, self.weight, padding=1)
        return doubled if self.shift is None else doubled + self.shift


class EvenDoubling(nn.Module):
    """Repeats each pixel and convolves at 3×3, for the cost of a `Doubling`. Flat maps stay flat.

    A transposed convolution can paint a fixed chequerboard from nothing.
    """

    taps: Tensor

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(_bilinear(inputs, outputs, gain))
        self.register_buffer("taps", _CELL_TAPS, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        padded = functional.pad(features, (1, 1, 1, 1), "replicate")
        return _double(padded, _by_cell(self.weight, self.taps), padding=0)
