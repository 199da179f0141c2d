"""Pieces that several networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

LATENT_SIZE = 8


def to_unit(images: Tensor) -> Tensor:
    """(n, y, x, channels) bytes as a network's input."""
    return images.permute(0, 3, 1, 2).float() / 127.5 - 1


def to_bytes(images: Tensor) -> Tensor:
    return (images * 127.5 + 128).clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1)


def in_float32(like: Tensor) -> torch.autocast:
    """Suspends mixed precision, where three significant digits are too few."""
    return torch.autocast("cuda" if like.is_cuda else "cpu", enabled=False)


def conv_norm(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


def conv_norm_relu(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1
) -> nn.Sequential:
    return conv_norm(inputs, outputs, kernel, stride, groups).append(nn.ReLU(inplace=True))


def upsample(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def local_mean(images: Tensor, cell: int) -> Tensor:
    """A cheap blur: the means of square cells, interpolated back to full size."""
    return functional.interpolate(
        functional.avg_pool2d(images, cell), scale_factor=float(cell), mode="bilinear"
    )


def high_pass(images: Tensor) -> Tensor:
    """Skin texture, which spans only a few grey levels, raised to the range of an image."""
    return functional.softsign(12 * (images - local_mean(images, 8)))


class Modulation(nn.Module):
    """Scales and shifts each channel from a style vector. It starts as the identity."""

    def __init__(self, style_size: int, channels: int) -> None:
        super().__init__()
        self.affine = nn.Linear(style_size, 2 * channels)
        nn.init.normal_(self.affine.weight, std=0.02)
        nn.init.zeros_(self.affine.bias)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.affine(style)[..., None, None].chunk(2, dim=1)
        return features * (1 + scale) + shift


class Residual(nn.Module):
    def __init__(self, body: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.body, self.shortcut = body, shortcut or nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) + self.shortcut(features)
