"""The default generator, with its encoder and critic. Nothing in them runs above 64×64."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.layers import (
    LATENT_SIZE,
    Modulation,
    conv_norm,
    conv_norm_relu,
    high_pass,
    in_float32,
    upsample,
)

_GRID = 64
_WIDTHS = (32, 48, 96, 96, 96)
_STYLE_SIZE = 64


def _fold(size: int) -> int:
    return max(1, size // _GRID)


class LightGenerator(nn.Module):
    """A U-Net that convolves before it upsamples, and paints smooth light and fine detail separately.

    The latent modulates the decoder only at 32×32 and below: modulation keeps ONNX Runtime from fusing a
    layer, which costs most where the maps are largest.
    """

    enlarging: Tensor

    def __init__(self, size: int, condition_channels: int, channels: int) -> None:
        super().__init__()
        self.fold = _fold(size)
        top = _WIDTHS[0]
        steps = list(pairwise(_WIDTHS))
        self.style = nn.Sequential(nn.Linear(LATENT_SIZE, _STYLE_SIZE), nn.LeakyReLU(0.2))
        self.stem = conv_norm_relu(condition_channels * self.fold**2, top)
        self.down = nn.ModuleList(conv_norm_relu(wide, deep, stride=2) for wide, deep in steps)
        self.up = nn.ModuleList(conv_norm(deep, wide) for wide, deep in reversed(steps))
        self.modulate = nn.ModuleList(Modulation(_STYLE_SIZE, wide) for wide, _ in reversed(steps))
        self.refine = conv_norm_relu(top, top)
        self.detail = nn.Conv2d(
            top, channels * self.fold**2, 3 if channels * self.fold**2 <= 16 else 1, padding="same"
        )
        self.light = nn.Conv2d(_WIDTHS[2], channels, 3, padding=1, padding_mode="replicate")
        self.tone = Modulation(_STYLE_SIZE, channels)
        # Bilinear interpolation along one axis. As a product it takes ONNX Runtime a third of the time.
        ramps = functional.interpolate(torch.eye(size // self.fold // 4)[None], size, mode="linear")
        self.register_buffer("enlarging", ramps[0].T.contiguous(), persistent=False)

    def forward(self, condition: Tensor, latent: Tensor) -> Tensor:
        style = self.style(latent)
        skips = [self._first_features(condition)]
        for down in self.down:
            skips.append(down(skips[-1]))
        levels = [skips.pop()]
        for up, modulate in zip(self.up, self.modulate, strict=True):
            levels.append(upsample(modulate(up(levels[-1]), style).relu()) + skips.pop())
        detail = functional.pixel_shuffle(self.detail(self.refine(levels[-1])), self.fold).float()
        light = self.tone(0.2 * self.light(levels[2]).float(), style)
        with in_float32(light):
            return 0.1 * detail + self.enlarging @ light @ self.enlarging.T

    def _first_features(self, condition: Tensor) -> Tensor:
        """The stem sees the condition folded. ONNX Runtime folds slowly, so the kernel is unfolded."""
        conv, norm, relu = self.stem
        kernel = functional.pixel_shuffle(conv.weight, self.fold)  # type: ignore[arg-type]
        return relu(norm(functional.conv2d(condition, kernel, stride=self.fold, padding=self.fold)))


class LightEncoder(nn.Module):
    """The mean and log variance of an image's latent, from a thumbnail and the strength of its texture."""

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.cell = size // 16
        self.body = nn.Sequential(
            *(nn.Conv2d(2 * channels, 32, 4, 2, 1), nn.LeakyReLU(0.2)),
            *(nn.Conv2d(32, 64, 4, 2, 1), nn.LeakyReLU(0.2)),
            *(nn.Flatten(), nn.Linear(64 * 4 * 4, 2 * LATENT_SIZE)),
        )

    def forward(self, images: Tensor) -> Tensor:
        summary = functional.avg_pool2d(torch.cat([images, high_pass(images).abs()], dim=1), self.cell)
        return self.body(3 * summary)


class LightCritic(nn.Module):
    """Judges patches of an image and its high-pass. The L1 terms alone hold images to their conditions."""

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.fold = 2 * _fold(size)
        self.body = nn.Sequential(
            *(nn.Conv2d((channels + 1) * self.fold**2, 48, 2), nn.LeakyReLU(0.2, True)),
            *(nn.Conv2d(48, 64, 3, 2, 1), nn.LeakyReLU(0.2, True)),
            *(nn.Conv2d(64, 96, 3, 1, 1), nn.LeakyReLU(0.2, True)),
            nn.Conv2d(96, 1, 3, 1, 1),
        )

    def forward(self, condition: Tensor, images: Tensor) -> Tensor:
        seen = torch.cat([images, 2 * high_pass(images.mean(dim=1, keepdim=True))], dim=1)
        folded = functional.pixel_unshuffle(seen, self.fold)
        return self.body(folded.contiguous(memory_format=torch.channels_last))
