"""The pix2pix U-Net and PatchGAN (Isola et al., 2017), without dropout, so that images follow from seeds."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

from palmforge_models.networks.doubling import Doubling
from palmforge_models.networks.layers import high_pass


def unet_widths(size: int, width: int) -> list[int]:
    """Channels at each halving of the image, down to 1×1."""
    return [width * min(2**level, 8) for level in range(size.bit_length() - 1)]


class Pix2PixGenerator(nn.Module):
    def __init__(self, size: int, condition_channels: int, channels: int, width: int) -> None:
        super().__init__()
        widths = unet_widths(size, width)
        self.down = nn.ModuleList([nn.Conv2d(condition_channels, width, 4, 2, 1)])
        self.up = nn.ModuleList(
            [nn.Sequential(nn.ReLU(), Doubling(2 * width, channels, gain=0.1), nn.Tanh())]
        )
        for level, (outer, inner) in enumerate(pairwise(widths), start=2):
            innermost = level == len(widths)
            norm = nn.Identity() if innermost else nn.BatchNorm2d(inner)
            self.down.append(
                nn.Sequential(nn.LeakyReLU(0.2), nn.Conv2d(outer, inner, 4, 2, 1, bias=innermost), norm)
            )
            grow = Doubling(inner if innermost else 2 * inner, outer, bias=False)
            self.up.insert(0, nn.Sequential(nn.ReLU(), grow, nn.BatchNorm2d(outer)))

    def forward(self, condition: Tensor) -> Tensor:
        skips = [condition]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = self.up[0](skips.pop())
        for up in self.up[1:]:
            features = up(torch.cat([features, skips.pop()], dim=1))
        return features.float()


def _layer_norm(channels: int) -> nn.Module:
    return nn.GroupNorm(1, channels)


class PatchGan(nn.Module):
    """Judges 70×70 patches. With no condition channels it ignores the condition, for unpaired training."""

    def __init__(
        self,
        condition_channels: int,
        channels: int,
        width: int,
        norm: Callable[[int], nn.Module] = _layer_norm,
    ) -> None:
        super().__init__()
        self.conditional = condition_channels > 0
        self.body = nn.Sequential(
            nn.Conv2d(condition_channels + channels, width, 4, 2, 1), nn.LeakyReLU(0.2, True)
        )
        for factor, stride in ((1, 2), (2, 2), (4, 1)):
            self.body.append(nn.Conv2d(width * factor, 2 * width * factor, 4, stride, 1, bias=False))
            self.body.extend([norm(2 * width * factor), nn.LeakyReLU(0.2)])
        self.body.append(nn.Conv2d(8 * width, 1, 4, 1, 1))

    def forward(self, condition: Tensor, images: Tensor) -> Tensor:
        if not self.conditional:
            return self.body(images)
        # Beside black and white edges, skin that is a few grey levels deep would go unnoticed.
        seen = torch.cat([condition, images + 2 * high_pass(images)], dim=1)
        return self.body(seen.contiguous(memory_format=torch.channels_last))
