"""Two small recognisers made for palms. Both look at contrast-normalised grey texture."""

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


def line_finder() -> nn.Sequential:
    """A first layer, for images folded 2×2, whose filters start as Gabors."""
    layer = conv_norm_relu(4, _WIDTH)
    layer[0].weight = nn.Parameter(_gabor_filters())
    return layer


class TextureStem(nn.Module):
    """Drops light and colour, then finds oriented lines at `side` px."""

    def __init__(self, size: int, side: int) -> None:
        super().__init__()
        self.size, self.side = size, side
        self.lines = line_finder()

    def forward(self, images: Tensor) -> Tensor:
        if self.size > 128:  # Bilinear sampling averages only when it halves.
            images = functional.avg_pool2d(images, 2)
        grey = functional.interpolate(images, size=self.side, mode="bilinear").mean(dim=1, keepdim=True)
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
            TextureStem(size, side=64),
            conv_norm_relu(_WIDTH, 64, stride=2),
            conv_norm_relu(64, 96, stride=2),
            Residual(conv_norm_relu(96, 96)),
            conv_norm(96, 32, kernel=1),
            nn.Flatten(),
            nn.Dropout(0.2),
            nn.Linear(32 * GRID * GRID, self.embedding_size, bias=False),
            nn.BatchNorm1d(self.embedding_size),
        )


class Whitening(nn.Module):
    """Damps the directions in which palms vary most. Those are the principal lines, which many palms share.

    It changes nothing until it is fitted, and nothing in training. If not `stored`, only the graph holds it.
    """

    mean: Tensor
    directions: Tensor

    def __init__(self, size: int, most: int = 40, stored: bool = True) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size), persistent=stored)
        self.register_buffer("directions", torch.zeros(most, size), persistent=stored)

    def fit(self, palms: Tensor) -> None:
        """`palms` has a row for each. With few, their widest directions would be the palms themselves."""
        count = min(len(self.directions), len(palms) // 8)
        if count:
            self.mean.copy_(palms.mean(dim=0))
            centred = palms - self.mean
            powers, mixes = (each.flip(-1) for each in torch.linalg.eigh(centred @ centred.T))
            spreads = powers.clamp(min=1e-12).sqrt()
            damping = 1 - spreads[count] / spreads[:count]
            self.directions[:count] = (damping.sqrt() / spreads[:count])[:, None] * (
                mixes[:, :count].T @ centred
            )

    def clear(self) -> None:
        self.mean.zero_()
        self.directions.zero_()

    def forward(self, embeddings: Tensor) -> Tensor:
        if self.training:
            return embeddings
        centred = embeddings - self.mean
        return torch.addmm(
            centred,
            functional.linear(centred, self.directions, self.mean.new_zeros(1)),
            self.directions,
            alpha=-1,
        )


class DenseGrid(nn.Module):
    """A unit descriptor for each cell of an 8×8 grid, so that cosine is the mean likeness of the cells.

    All cells share their weights, so one image is 64 examples, and there is no large layer to overfit.
    """

    cell_size = 96
    embedding_size = cell_size * GRID * GRID

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.cells = nn.Sequential(
            TextureStem(size, side=96),
            conv_norm_relu(_WIDTH, 64, stride=2),
            Residual(conv_norm_relu(64, 64)),
            conv_norm_relu(64, 192, kernel=1),
            # Padding inside the pool has a wrong gradient on CUDA (pytorch/pytorch#188344).
            nn.Sequential(nn.ZeroPad2d(1), nn.AvgPool2d(5, 3)),
            conv_norm(192, self.cell_size, kernel=1),
        )
        self.whitening = Whitening(self.embedding_size)

    def forward(self, images: Tensor) -> Tensor:
        return self.whitening(functional.normalize(self.cells(images).float(), dim=1).flatten(1))
