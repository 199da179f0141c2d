"""Smooth fields over a square image, each given by its values at a few knots."""

from functools import cache

import cv2
import numpy as np

KNOTS = 5
GRID = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, KNOTS)] * 2))
"""(xy, knots, knots): where the knots lie, in image sides from the centre."""


@cache
def _weights(side: int) -> np.ndarray:
    """(side, knots) weights of the polynomial through the knots. It reproduces straight lines."""
    knots = np.vander(np.linspace(-0.5, 0.5, KNOTS))
    pixels = np.vander((np.arange(side) + 0.5) / side - 0.5, KNOTS)
    return (pixels @ np.linalg.inv(knots)).astype(np.float32)


def spread(knots: np.ndarray, side: int) -> np.ndarray:
    """(…, knots, knots) values as (…, side, side) float32."""
    weights = _weights(side)
    return weights @ knots.astype(np.float32) @ weights.T


def warp(image: np.ndarray, places: np.ndarray, side: int, sharp: bool = False) -> np.ndarray:
    """Resample to `side` pixels, each knot from its place in the image. `sharp` is slower and blurs less."""
    x, y = spread((places + 0.5) * len(image) - 0.5, side)
    method = cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR
    return cv2.remap(image, x, y, method, borderMode=cv2.BORDER_REFLECT).reshape(side, side, *image.shape[2:])


def at_knots(field: np.ndarray) -> np.ndarray:
    """The knots whose `spread` is nearest to a (…, side, side) field."""
    inverse = np.linalg.pinv(_weights(field.shape[-1]))
    return inverse @ field @ inverse.T
