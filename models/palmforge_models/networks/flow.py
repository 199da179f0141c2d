"""The diffusion method's network: a small U-Net on a 32×32 grid, told the time of the flow."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.layers import upsample

GRID = 32
_WIDTHS, _DEPTHS = (48, 80, 96), (1, 2, 2)
_WAVES, _TIME_SIZE = 8, 32


def _zeroed(layer: nn.Conv2d | nn.Linear) -> nn.Module:
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.look = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.time = nn.Linear(_TIME_SIZE, width)
        self.mix = _zeroed(nn.Conv2d(width, width, 1))

    def forward(self, features: Tensor, time: Tensor) -> Tensor:
        return features + self.mix((self.look(features) + self.time(time)[..., None, None]).relu())


class _Blocks(nn.ModuleList):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__(_Block(width) for _ in range(depth))

    def forward(self, features: Tensor, time: Tensor) -> Tensor:
        for block in self:
            features = block(features, time)
        return features


class FlowNet(nn.Module):
    """It starts by answering zero. It knows place only from a learnt map, too coarse for a crease."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        top, steps = _WIDTHS[0], list(pairwise(_WIDTHS))
        self.time = nn.Sequential(nn.Linear(_WAVES, _TIME_SIZE), nn.SiLU())
        self.gains = _zeroed(nn.Linear(_TIME_SIZE, 2 * top))
        self.place = nn.Parameter(torch.zeros(1, _WIDTHS[1], 4, 4))
        self.stem = nn.Conv2d(channels, top, 3, padding=1)
        self.down = nn.ModuleList(nn.Conv2d(wide, deep, 2, 2) for wide, deep in steps)
        self.encode = nn.ModuleList(map(_Blocks, _WIDTHS[1:], _DEPTHS[1:]))
        self.up = nn.ModuleList(nn.Conv2d(deep, wide, 1) for wide, deep in reversed(steps))
        self.decode = nn.ModuleList(map(_Blocks, _WIDTHS[-2::-1], _DEPTHS[-2::-1]))
        self.head = _zeroed(nn.Conv2d(top, channels, 3, padding=1))

    def forward(self, state: Tensor, times: Tensor) -> Tensor:
        waves = torch.arange(1, _WAVES + 1, device=times.device) * (math.pi / 2)
        time = self.time(torch.cos(times[:, None] * waves))
        first_gain, last_gain = (1 + self.gains(time)[..., None, None]).chunk(2, dim=1)
        features, skips = self.stem(state) * first_gain, []
        for down, encode in zip(self.down, self.encode, strict=True):
            skips.append(features)
            features = down(features)
            if len(skips) == 1:
                place = functional.interpolate(self.place, size=GRID // 2, mode="bilinear")
                features = features + place.to(features.dtype)
            features = encode(features, time)
        for up, decode in zip(self.up, self.decode, strict=True):
            features = decode(skips.pop() + upsample(up(features)), time)
        return self.head(features * last_gain).float()
