"""What differs between two captures of one palm: pose, the bending of skin, fading and noise."""

from functools import cache

import cv2
import numpy as np

from palmforge_models.drawing.skin import blur, smooth_noise, white_noise
from palmforge_models.seeds import Rng

_KNOTS = 4


@cache
def _splines(side: int) -> np.ndarray:
    """(side, knots) weights of the cubic through equally spaced knots. It reproduces straight lines."""
    knots = np.vander(np.linspace(-0.5, 0.5, _KNOTS))
    pixels = np.vander((np.arange(side) + 0.5) / side - 0.5, _KNOTS)
    return (pixels @ np.linalg.inv(knots)).astype(np.float32)


def sample_bend(rng: Rng, amount: float) -> np.ndarray:
    """A smooth displacement, as (xy, knots, knots) in palm sides."""
    return rng.normal(0, amount, (2, _KNOTS, _KNOTS))


def sample_pose(rng: Rng) -> np.ndarray:
    """Where each knot of a capture lies on the palm, about its centre: turned, scaled, shifted and bent."""
    turn = rng.normal(0, 0.022)
    matrix = (1 + rng.normal(0, 0.015)) * np.array([[1, -turn], [turn, 1]]) + rng.normal(0, 0.01, (2, 2))
    knots = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, _KNOTS)] * 2))
    shift = rng.normal(0, 0.014, (2, 1, 1))
    return np.einsum("ij,jyx->iyx", matrix, knots) + shift + sample_bend(rng, 0.005)


def warp(image: np.ndarray, pose: np.ndarray, side: int, sharp: bool = False) -> np.ndarray:
    """Resample a square image to `side` pixels under a pose. `sharp` is slower and blurs less."""
    weights = _splines(side)
    x, y = weights @ ((pose + 0.5) * len(image) - 0.5).astype(np.float32) @ weights.T
    return cv2.remap(
        image, x, y, cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )


def expose(relief: np.ndarray, rng: Rng) -> np.ndarray:
    """One capture's view of a relief: parts faded, passing folds, sensor noise, imperfect focus."""
    side = len(relief)
    view = relief * (1 + 0.2 * smooth_noise(rng, side, 5))
    view += rng.uniform(0.5, 1.6) * smooth_noise(rng, side, 20)
    view += rng.uniform(1.0, 2.6) * white_noise(rng, side)
    return blur(view, rng.uniform(0.4, 0.8))
