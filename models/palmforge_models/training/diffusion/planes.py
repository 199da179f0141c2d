"""The form in which the model holds a palm: a few planes of cosine frequencies.

`palm` is the mean of four aligned captures. `captures` is how two sessions differ, and how two captures of
one session do, at half the resolution. `colour`, if there is any, is two differences between channels.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.flow import GRID

_WHITENING = 0.5
"""The share of the spectrum's slope that is taken out, so that the network spends itself on lines."""
_MIXES = [[0.25, 0.25, -0.25, -0.25], [0.5, -0.5, 0, 0]]
# Sampled differences mislead a recogniser more than real ones of the same power, so looks take a share.
_SIGNS = 0.3 * torch.tensor([[1.0, 1], [-1, -1], [1, -1], [-1, 1]])
_HUES = [[2**-0.5, 0, -(2**-0.5)], [6**-0.5, -2 * 6**-0.5, 6**-0.5]]
_MID_LEVEL = 112


def smoothed_power(spectra: Tensor) -> Tensor:
    """The mean square at each frequency. The lowest, where it changes fastest, are left unsmoothed."""
    power = spectra.square().mean(dim=0).clamp(min=1e-10).log()
    smooth = functional.avg_pool2d(functional.pad(power[None], (2, 2, 2, 2), mode="replicate"), 5, 1)[0]
    smooth[:, :6, :6] = power[:, :6, :6]
    return smooth.exp()


class Plane(nn.Module):
    """Its state is the spectrum of its images, less their mean, and partly whitened."""

    cosines: Tensor
    inverse: Tensor
    mean: Tensor
    variance: Tensor
    gain: Tensor
    output_gain: Tensor

    def __init__(self, images: Tensor, weight: float) -> None:
        """Fitted to (n, channels, side, side) examples. `weight` is the state's standard deviation."""
        super().__init__()
        self.channels, self.side = images.shape[1:3]
        steps = torch.arange(self.side)
        cosines = torch.cos(math.pi * steps[:, None] * (steps + 0.5) / self.side)
        self.register_buffer("cosines", functional.normalize(cosines))
        self.register_buffer("inverse", self.cosines.T.contiguous())
        # Only the broad shading of the mean is kept, so it shows no crease however few the palms are.
        broad = torch.exp(-((steps / 10) ** 2) / 2)
        self.register_buffer("mean", self.spectrum(images).mean(dim=0) * broad[:, None] * broad)
        power = smoothed_power(self.spectrum(images) - self.mean)
        gain = (power + 2 * power[:, -self.side // 8 :, -self.side // 8 :].mean() + 1e-6) ** (-_WHITENING / 2)
        gain *= weight / (gain**2 * power).mean(dim=(1, 2), keepdim=True).sqrt().clamp(min=1e-2)
        self.register_buffer("gain", gain)
        self.register_buffer("variance", gain**2 * power)
        self.register_buffer("output_gain", power.sqrt())

    def spectrum(self, images: Tensor) -> Tensor:
        return self.cosines @ images @ self.inverse

    def picture(self, spectra: Tensor) -> Tensor:
        return self.inverse @ spectra @ self.cosines

    def encode(self, images: Tensor) -> Tensor:
        return (self.spectrum(images) - self.mean) * self.gain

    def gaussian_variance(self, time: Tensor) -> Tensor:
        return time**2 * self.variance + (1 - time) ** 2

    def gaussian_rate(self, time: Tensor) -> Tensor:
        """The velocity of a state, over the state, if palms were Gaussian."""
        return (time * self.variance - (1 - time)) / self.gaussian_variance(time)

    def decode(self, unit: Tensor) -> Tensor:
        return self.picture(unit * self.output_gain + self.mean)

    def calibrate(self, sampled: Tensor) -> None:
        """Give each frequency of sampled palms the power of real ones, and what two resamplings will take."""
        kept = torch.sinc(torch.arange(self.side, device=sampled.device) / (2 * self.side)) ** 3
        self.output_gain = (self.variance / smoothed_power(sampled).clamp(min=0.1)).sqrt() / (
            self.gain * kept[:, None] * kept
        )


def _mixed(weights: list[list[float]], images: tuple[Tensor, ...]) -> Tensor:
    """A channel for each row of weights. As plain numbers, they need no copying to a GPU."""
    return torch.stack([torch.stack(list(map(torch.mul, images, row))).sum(dim=0) for row in weights], dim=1)


def split_captures(captures: Tensor) -> dict[str, Tensor]:
    """The planes' images, from (n, 4, y, x, channels) logarithms."""
    greys = captures.mean(dim=-1)
    planes = {
        "palm": greys.mean(dim=1, keepdim=True),
        "captures": functional.avg_pool2d(_mixed(_MIXES, greys.unbind(1)), 2),
    }
    if captures.shape[-1] == 3:
        hues = _mixed(_HUES, captures.mean(dim=1).unbind(-1))
        planes["colour"] = functional.avg_pool2d(hues, hues.shape[-1] // GRID)
    return planes


def join_looks(palm: Tensor, captures: Tensor, colour: Tensor | None = None) -> Tensor:
    """(n, 4, y, x, channels) bytes at a middle tone. The looks alternate between two sessions."""
    changes = functional.conv2d(captures, _SIGNS.to(palm)[..., None, None])
    logs = palm + functional.interpolate(changes, scale_factor=2.0, mode="bilinear")
    light = ((_MID_LEVEL + 4) * logs.exp())[:, :, None]
    if colour is not None:
        tints = functional.conv2d(colour, palm.new_tensor(_HUES).T[..., None, None]).exp()
        scale = float(palm.shape[-1] // GRID)
        light = light * functional.interpolate(tints, scale_factor=scale, mode="bilinear")[:, None]
    return (light - 3.5).clamp(0, 255).to(torch.uint8).permute(0, 1, 3, 4, 2)
