"""The few numbers that decide one capture. Lengths are in palm sides, and angles in degrees."""

import math
from dataclasses import dataclass

import numpy as np

from palmforge_models.capture.fields import KNOTS
from palmforge_models.capture.strengths import Strengths
from palmforge_models.seeds import Rng

_TINT = 0.1
"""Against the spread of exposure."""


@dataclass(slots=True)
class Shot:
    turn: float
    scale: float
    shift: tuple[float, float]
    stretch: tuple[float, float]
    tilt: tuple[float, float]
    bend: np.ndarray
    """(xy, knots, knots) displacements."""
    exposure: float
    shading: np.ndarray
    """(knots, knots) gains, around 1."""
    tint: float
    seed: int
    """For the outline of a shadow, the path of a shake and the sensor's noise."""
    shadow: float = 0
    """The share of the light that it takes."""
    glare: float = 0
    defocus: float = 0
    motion: float = 0
    resolution: float = 1
    """The share of the pixels, along a side, that a far palm keeps."""
    noise: float = 0
    """In grey levels, at 128 px."""
    quality: int = 100
    """JPEG's. 100 is no compression."""

    def record(self) -> dict[str, float]:
        """For a sample's `.json`. Every key is always there, and always a float."""
        values = {
            "turn": self.turn,
            "scale": self.scale,
            "shift_x": self.shift[0],
            "shift_y": self.shift[1],
            "tilt_x": self.tilt[0],
            "tilt_y": self.tilt[1],
            "bend": math.sqrt(np.vdot(self.bend, self.bend) / self.bend.size),
            "exposure": self.exposure,
            "shadow": self.shadow,
            "glare": self.glare,
            "defocus": self.defocus,
            "motion": self.motion,
            "resolution": self.resolution,
            "noise": self.noise,
            "quality": self.quality,
        }
        return {name: int(value * 1e4) / 1e4 for name, value in values.items()}


def draw_shot(strengths: Strengths, rng: Rng) -> Shot:
    """It takes as many numbers whatever the strengths, so changing one effect leaves the others alone."""
    normal = rng.standard_normal((4, KNOTS, KNOTS)).clip(-2.5, 2.5)
    turn, scale, x, y, wide, skew, across, along, exposure, tint = normal[3, :2].ravel().tolist()
    shaded, blurred, far, dim, shadow, glare, blur, motion, distance, noise, seed = rng.random(11).tolist()
    pose, light, share, spread = strengths.pose, strengths.light, strengths.share, strengths.spread
    shot = Shot(
        turn=spread.turn * pose * turn,
        scale=math.exp(spread.scale * pose * scale),
        shift=(spread.shift * pose * x, spread.shift * pose * y),
        stretch=(spread.stretch * pose * wide, spread.stretch * pose * skew),
        tilt=(spread.tilt * pose * across, spread.tilt * pose * along),
        bend=spread.bend * strengths.bend * normal[:2],
        exposure=math.exp(spread.exposure * light * exposure),
        shading=1 + spread.shading * light * normal[2],
        tint=_TINT * spread.exposure * light * tint,
        seed=int(seed * 2**53),
    )
    if shaded < share and glare < 0.25:
        shot.glare = strengths.shadow * (0.12 + 0.3 * shadow)
    elif shaded < share:
        shot.shadow = min(0.9, strengths.shadow * (0.2 + 0.35 * shadow))
    if blurred < share and motion < 0.4:
        shot.motion = strengths.blur * (0.024 + 0.048 * blur)
    elif blurred < share:
        shot.defocus = strengths.blur * (0.005 + 0.011 * blur)
    if far < share:
        shot.resolution = 1 / (1 + strengths.distance * (0.65 + 1.75 * distance))
    if dim < share and strengths.noise:
        shot.exposure /= 1 + strengths.noise * noise
        shot.noise = strengths.noise * (0.8 + 2.8 * dim / share)
        shot.quality = max(10, round(100 - strengths.noise * (16 + 40 * (7 * noise % 1))))
    return shot
