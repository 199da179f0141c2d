"""What differs between two captures of one palm: pose, the bending of skin, fading and noise."""

from functools import cache

import cv2
import numpy as np

from palmforge_models.drawing.creases import sample_wrinkles
from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import BROAD, draw_folds, enlarge, smooth_noise, white_noise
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


def expose(relief: np.ndarray, rng: Rng, gain: float = 1.0) -> np.ndarray:
    """One capture of a relief, around mid-grey.

    Coarse shading changes a lot and fine lines little, as between real sessions. That balance is what a
    recogniser learns to trust, and it decides how well the data transfers.
    """
    side = len(relief)
    view = relief * (1 + 0.3 * smooth_noise(rng, side, 5))
    focus, across, along = (smooth_noise(rng, side, 3) for _ in range(3))
    soft = blur(view, 1.4)
    view += 0.35 * focus * (view - soft)
    # Slanting light brightens one wall of a crease and darkens the other.
    view += 0.18 * (across * cv2.Sobel(soft, -1, 1, 0) + along * cv2.Sobel(soft, -1, 0, 1))
    broad = rng.uniform(0, 30) * draw_folds(sample_wrinkles(rng, 8, lengths=(0.3, 0.8)))
    broad += 7 * smooth_noise(rng, BROAD, 5) + rng.uniform(0.7, 1.7) * smooth_noise(rng, BROAD, 16)
    broad += rng.uniform(0.5, 1.4) * white_noise(rng, BROAD)
    view += enlarge(broad, side) + rng.uniform(1.4, 2.2) * white_noise(rng, side)
    view = blur(view, rng.uniform(0.5, 0.8))
    return cv2.addWeighted(view, gain, view, 0, 128, dtype=cv2.CV_8U)
