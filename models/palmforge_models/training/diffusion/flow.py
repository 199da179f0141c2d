"""Flow matching (Lipman et al., 2023): a straight path from noise, at time 0, to a palm, at time 1."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.flow import GRID, FlowNet
from palmforge_models.networks.layers import in_float32
from palmforge_models.training.diffusion.planes import Plane, join_looks, split_captures
from palmforge_models.training.steps import Batch

_WEIGHTS = {"palm": 1.0, "captures": 0.4, "colour": 0.4}
_TIME_SHIFT = -0.6
# Creases take shape early on the path, and after its last part only the Gaussian's own noise is left to add.
_SAMPLING_TIMES = [0.85 * (step / 8) ** 1.5 for step in range(9)]
_GUIDANCE = 1.35
"""Corrections are overdone, which steers away from Gaussian mottle and toward whole, sharp creases."""


class Flow(nn.Module):
    """The velocity that Gaussian palms would have is known exactly, so the network learns only the rest."""

    def __init__(self, examples: Tensor) -> None:
        super().__init__()
        images = split_captures(examples)
        self.names = list(images)
        self.planes = [Plane(images[name], _WEIGHTS[name]) for name in self.names]
        self.fitted = nn.ModuleList(self.planes)
        self._depths = [plane.channels * (plane.side // GRID) ** 2 for plane in self.planes]
        self.network = FlowNet(sum(self._depths))

    def correction(self, states: list[Tensor], times: Tensor) -> list[Tensor]:
        """What the network adds to the Gaussian velocity."""
        folds = [plane.side // GRID for plane in self.planes]
        with in_float32(times):
            folded = map(functional.pixel_unshuffle, map(Plane.picture, self.planes, states), folds)
            seen = torch.cat(list(folded), dim=1) / (times**2 + (1 - times) ** 2).sqrt()[:, None, None, None]
        learnt = self.network(seen.contiguous(memory_format=torch.channels_last), times)
        with in_float32(times):
            unfolded = map(functional.pixel_shuffle, learnt.split(self._depths, dim=1), folds)
            return list(map(Plane.spectrum, self.planes, unfolded))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        captures = batch["captures"]
        with in_float32(captures):
            ends = list(map(Plane.encode, self.planes, split_captures(captures).values()))
        starts = [torch.randn_like(end) for end in ends]
        times = (1.1 * torch.randn(len(captures), device=captures.device) + _TIME_SHIFT).sigmoid()
        done = times[:, None, None, None]
        states = [start.lerp(end, done) for start, end in zip(starts, ends, strict=True)]
        paths = zip(self.planes, states, self.correction(states, times), starts, ends, strict=True)
        errors = [
            (state * plane.gaussian_rate(done) + learnt - (end - start)).flatten(1)
            for plane, state, learnt, start, end in paths
        ]
        return {"flow": torch.cat(errors, dim=1).square().mean()}

    def noise(self, count: int, generator: torch.Generator) -> dict[str, Tensor]:
        return {
            name: torch.randn(count, *plane.mean.shape, generator=generator).to(plane.mean.device)
            for name, plane in zip(self.names, self.planes, strict=True)
        }

    def follow(self, units: list[Tensor]) -> list[Tensor]:
        """From noise to palms. In units of the Gaussian path's spread, only corrections move them."""
        for start, end in pairwise(_SAMPLING_TIMES):
            middle = torch.tensor([(start + end) / 2], device=units[0].device)
            spreads = [plane.gaussian_variance(middle).sqrt() for plane in self.planes]
            corrections = self.correction(list(map(torch.mul, units, spreads)), middle)
            units = [
                unit + learnt * (_GUIDANCE * (end - start) / spread)
                for unit, learnt, spread in zip(units, corrections, spreads, strict=True)
            ]
        return units


class Sampler(nn.Module):
    """As exported: noise for each plane in, and four looks of a palm out."""

    def __init__(self, flow: Flow) -> None:
        super().__init__()
        self.flow = flow

    def forward(self, *noise: Tensor) -> Tensor:
        return join_looks(*map(Plane.decode, self.flow.planes, self.flow.follow(list(noise))))
