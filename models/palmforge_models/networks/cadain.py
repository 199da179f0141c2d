"""RPG-Palm's conditional modulation U-Net and its ResNet encoder."""

import torch
from torch import Tensor, nn

from palmforge_models.networks.layers import LATENT_SIZE, Doubling, Modulation, Residual
from palmforge_models.networks.pix2pix import unet_widths

_STYLE_SIZE = 128


class _Block(nn.Module):
    """A convolution, then CAdaIN: instance norm, the latent's scale and shift, and spatial noise."""

    def __init__(self, conv: nn.Module, channels: int) -> None:
        super().__init__()
        self.conv = conv
        self.norm = nn.InstanceNorm2d(channels)
        self.modulate = Modulation(_STYLE_SIZE, channels)
        self.noise_gain = nn.Parameter(torch.full((channels, 1, 1), 0.05))

    def forward(self, features: Tensor, style: Tensor, noise: Tensor) -> Tensor:
        features = self.modulate(self.norm(self.conv(features)), style)
        side = features.shape[-1]
        # Each resolution reads its own square of the one noise image.
        added = (self.noise_gain * noise[..., side : 2 * side, :side]).to(features.dtype)
        return nn.functional.leaky_relu(features + added, 0.2)


class CadainGenerator(nn.Module):
    def __init__(self, size: int, condition_channels: int, channels: int, width: int) -> None:
        super().__init__()
        widths = unet_widths(size, width)[:-2]  # Instance norm needs more than a few pixels.
        self.style = nn.Sequential(
            *(nn.Linear(LATENT_SIZE, _STYLE_SIZE), nn.LeakyReLU(0.2)),
            *(nn.Linear(_STYLE_SIZE, _STYLE_SIZE), nn.LeakyReLU(0.2)),
        )
        self.down = nn.ModuleList(
            _Block(nn.Conv2d(outer, inner, 4, 2, 1), inner)
            for outer, inner in zip([condition_channels, *widths], widths, strict=False)
        )
        inputs = [widths[-1], *(2 * each for each in widths[-2:0:-1])]
        self.up = nn.ModuleList(
            _Block(Doubling(inner, outer, bias=False), outer)
            for inner, outer in zip(inputs, widths[-2::-1], strict=True)
        )
        self.paint = Doubling(2 * width, channels)

    def forward(self, condition: Tensor, latent: Tensor, noise: Tensor) -> Tensor:
        style = self.style(latent)
        skips = [condition]
        for down in self.down:
            skips.append(down(skips[-1], style, noise))
        features = skips.pop()
        for up in self.up:
            features = torch.cat([up(features, style, noise), skips.pop()], dim=1)
        return self.paint(features).float().tanh()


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
