"""RPG-Palm's conditional modulation U-Net, its ResNet encoder and its critic.

Nothing in the paper's losses ties a palm to its drawing, and any fixed texture satisfies the identity loss.
So the generator doubles with layers that cannot paint a chequerboard, and starts out showing its drawing.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.doubling import BILINEAR, EvenDoubling
from palmforge_models.networks.layers import LATENT_SIZE, Modulation, Residual
from palmforge_models.networks.pix2pix import PatchGan, unet_widths

_STYLE_SIZE = 128
_FIRST_INK = 0.15


class _Block(nn.Module):
    """A convolution, then CAdaIN (Eq. 1): instance norm, the latent's scale and shift, and spatial noise."""

    def __init__(self, conv: nn.Module, channels: int) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.InstanceNorm2d(channels)
        self.modulate = Modulation(_STYLE_SIZE, channels)
        self.noise_gain = nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, features: Tensor, style: Tensor, noise: Tensor) -> Tensor:
        features = self.modulate(self.norm(self.conv(features)), style)
        side = features.shape[-1]
        # Each resolution reads its own square of the one noise image.
        added = self.noise_gain.to(features.dtype) * noise[..., side : 2 * side, :side].to(features.dtype)
        return functional.leaky_relu((features + added).contiguous(memory_format=torch.channels_last), 0.2)


class CadainGenerator(nn.Module):
    def __init__(self, size: int, condition_channels: int, channels: int, width: int) -> None:
        super().__init__()
        widths = unet_widths(size, width)[:-2]  # Instance norm needs more than a few pixels.
        self.style = nn.Sequential(
            *(nn.Linear(LATENT_SIZE, _STYLE_SIZE), nn.LeakyReLU(0.2)),
            *(nn.Linear(_STYLE_SIZE, _STYLE_SIZE), nn.LeakyReLU(0.2)),
        )
        self.stem = nn.Conv2d(condition_channels, width, 4, 2, 1)
        self.down = nn.ModuleList(
            _Block(nn.Conv2d(outer, inner, 4, 2, 1, bias=False), inner) for outer, inner in pairwise(widths)
        )
        inputs = [widths[-1], *(2 * each for each in widths[-2:0:-1])]
        self.up = nn.ModuleList(
            _Block(EvenDoubling(inner, outer), outer)
            for inner, outer in zip(inputs, widths[-2::-1], strict=True)
        )
        self.paint = EvenDoubling(2 * width, channels, gain=0.05)
        self.tone = nn.Parameter(torch.zeros(channels, 1, 1))
        with torch.no_grad():  # One channel of the first skip paints the lines, as dark creases.
            self.stem.weight[0] = functional.pad(torch.full((2, 2), 0.25 / condition_channels), (1, 1, 1, 1))
            self.stem.bias.zero_()  # type: ignore[union-attr]
            self.paint.weight[:, width] = -_FIRST_INK * BILINEAR

    def forward(self, condition: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        style = self.style(latent)
        # Bare skin becomes 0, like the padding around it.
        skips = [functional.leaky_relu(self.stem(condition + 1), 0.2)]
        for down in self.down:
            skips.append(down(skips[-1], style, noise))
        features = skips.pop()
        for up in self.up:
            features = torch.cat([up(features, style, noise), skips.pop()], dim=1)
        return (self.paint(features).float() + self.tone).tanh()


class TwoScaleCritic(nn.Module):
    """A PatchGAN on the image, and one of half the width on the image halved. Neither sees the drawing."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.fine, self.coarse = (
            PatchGan(0, channels, each, nn.InstanceNorm2d) for each in (width, width // 2)
        )

    def forward(self, condition: Tensor, images: Tensor) -> Tensor:
        fine, coarse = self.fine(condition, images), self.coarse(condition, functional.avg_pool2d(images, 2))
        return torch.cat([fine, functional.interpolate(coarse, size=fine.shape[2:])], dim=1)


class ResnetEncoder(nn.Sequential):
    """The mean and log variance of an image's latent."""

    def __init__(self, size: int, channels: int, width: int) -> None:
        super().__init__(nn.Conv2d(channels, width, 4, 2, 1))
        for factor in (1, 2, 3):
            outer, inner = width * factor, width * (factor + 1)
            body = nn.Sequential(
                *(nn.LeakyReLU(0.2), nn.Conv2d(outer, inner, 3, 2, 1)),
                *(nn.LeakyReLU(0.2), nn.Conv2d(inner, inner, 3, 1, 1)),
            )
            self.append(Residual(body, nn.Sequential(nn.AvgPool2d(2), nn.Conv2d(outer, inner, 1))))
        self.extend(
            [
                nn.LeakyReLU(0.2),
                nn.AvgPool2d(size // 64),
                nn.Flatten(),
                nn.Linear(64 * width, 2 * LATENT_SIZE),
            ]
        )
