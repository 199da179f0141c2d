"""Two small recognisers made for palms. Both look at contrast-normalised grey texture at 64 px."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.layers import Residual, conv_norm, conv_norm_relu, local_mean

GRID = 8
_WIDTH = 32


def _gabor_filters() -> Tensor:
    """Eight orientations in four phases, 6×6 each, folded to the 3×3 kernels of the stem."""
    y, x = 2 * (np.mgrid[:6, :6] - 2.5)
    angle = (np.pi * np.arange(_WIDTH) / 8)[:, None, None] % np.pi
    phase = (np.pi / 2 * (np.arange(_WIDTH) // 8))[:, None, None]
    across, along = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    filters = np.exp(-(across**2) / 18 - along**2 / 40) * np.cos(2 * np.pi * across / 10 + phase)
    filters -= filters.mean(axis=(1, 2), keepdims=True)
    filters /= np.linalg.norm(filters, axis=(1, 2), keepdims=True)
    return functional.pixel_unshuffle(torch.tensor(filters, dtype=torch.float32)[:, None], 2)


class TextureStem(nn.Module):
    """Drops light and colour, then finds oriented lines, on a 32×32 grid. The filters start as Gabors."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size
        self.lines = conv_norm_relu(4, _WIDTH)
        self.lines[0].weight = nn.Parameter(_gabor_filters())

    def forward(self, images: Tensor) -> Tensor:
        if self.size > 128:  # Bilinear sampling averages only when it halves.
            images = functional.avg_pool2d(images, 2)
        grey = functional.interpolate(images, size=(64, 64), mode="bilinear").mean(dim=1, keepdim=True)
        detail = grey - local_mean(grey, 4)
        texture = detail / (local_mean(detail.abs(), 8) + 0.004)
        return self.lines(
            functional.pixel_unshuffle(texture, 2).contiguous(memory_format=torch.channels_last)
        )


class SmallNet(nn.Sequential):
    """A small residual network with the usual fully connected embedding."""

    embedding_size = 512

    def __init__(self, size: int, channels: int) -> None:
        super().__init__(
            TextureStem(size),
            conv_norm_relu(_WIDTH, 64, stride=2),
            conv_norm_relu(64, 96, stride=2),
            Residual(conv_norm_relu(96, 96)),
            conv_norm(96, 32, kernel=1),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(32 * GRID * GRID, self.embedding_size, bias=False),
            nn.BatchNorm1d(self.embedding_size),
        )


class DenseGrid(nn.Module):
    """A unit descriptor for each cell of an 8×8 grid, so that cosine is the mean likeness of the cells.

    All cells share their weights, so one image is 64 examples, and there is no large layer to overfit.
    """

    cell_size = 48
    embedding_size = cell_size * GRID * GRID

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.cells = nn.Sequential(
            TextureStem(size),
            conv_norm_relu(_WIDTH, 64, stride=2),
            Residual(conv_norm_relu(64, 64)),
            conv_norm_relu(64, 128),
            nn.AvgPool2d(4, 2, 1),
            conv_norm(128, self.cell_size, kernel=1),
        )

    def forward(self, images: Tensor) -> Tensor:
        return functional.normalize(self.cells(images).float(), dim=1).flatten(1)
