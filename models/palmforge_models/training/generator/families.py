"""The kinds of generator network. A recipe names one, and this is the only place that lists them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from palmforge_models.networks.cadain import CadainGenerator, ResnetEncoder, TwoScaleCritic
from palmforge_models.networks.layers import LATENT_SIZE, high_pass
from palmforge_models.networks.light import LightCritic, LightEncoder, LightGenerator
from palmforge_models.networks.pix2pix import PatchGan, Pix2PixGenerator


class Shape(NamedTuple):
    size: int
    condition_channels: int
    channels: int
    width: int


class Networks(NamedTuple):
    generator: nn.Module
    """From a condition and the family's noise, in order, to an image."""
    critic: nn.Module
    """From a condition and an image to scores, a row an image."""
    encoder: nn.Module | None = None
    """From an image to the mean and log variance of the noise input `latent`."""


@dataclass(frozen=True)
class Family:
    build: Callable[[Shape], Networks]
    noise: Mapping[str, Callable[[int], tuple[int, ...]]] = field(default_factory=dict)
    """The standard normal inputs after the condition: each one's shape for an image of a given side."""
    losses: Mapping[str, Callable[[Tensor, Tensor], Tensor]] = field(default_factory=dict)
    """Weighted terms of (painted, real) images, beside those of the recipe."""
    scales: int = 1
    """The scales at which the critic judges. Each counts in full."""

    def draw_noise(self, conditions: Tensor) -> dict[str, Tensor]:
        """Fresh noise for (n, y, x, channels) conditions."""
        count, size = conditions.shape[:2]
        return {
            name: torch.randn(count, *shape(size), device=conditions.device)
            for name, shape in self.noise.items()
        }


def _light(shape: Shape) -> Networks:
    size, condition_channels, channels, _ = shape
    return Networks(
        LightGenerator(size, condition_channels, channels),
        encoder=LightEncoder(size, channels),
        critic=LightCritic(size, channels),
    )


def _pix2pix(shape: Shape) -> Networks:
    return Networks(Pix2PixGenerator(*shape), PatchGan(shape.condition_channels, shape.channels, shape.width))


def _cadain(shape: Shape) -> Networks:
    return Networks(
        CadainGenerator(*shape),
        encoder=ResnetEncoder(shape.size, shape.channels, shape.width),
        critic=TwoScaleCritic(shape.channels, shape.width),
    )


_LATENT = {"latent": lambda size: (LATENT_SIZE,)}

FAMILIES = {
    "light": Family(_light, _LATENT, {"detail": lambda fake, real: 6 * high_pass(fake - real).abs().mean()}),
    "pix2pix": Family(_pix2pix),
    "cadain": Family(_cadain, _LATENT | {"noise": lambda size: (1, size, size // 2)}, scales=2),
}
