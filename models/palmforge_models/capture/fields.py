"""Smooth fields over a square image, each given by its values at a few knots."""

from functools import cache

import cv2
import numpy as np

KNOTS = 5
GRID = np.array(np.meshgrid(*[np.linspace(-0.5, 0.5, KNOTS)] * 2))
"""(xy, knots, knots): where the knots lie, in image sides from the centre."""

_INNER = np.s_[..., 1:-1, 1:-1]
_INNER_POINTS = np.vstack([GRID[_INNER].reshape(2, -1), np.ones((KNOTS - 2) ** 2)])
_INNER_INVERSE = np.linalg.pinv(_INNER_POINTS)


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
    # OpenCV resamples four channels in half the time of three, and is slow wherever it looks past an edge.
    colour, margin = image.shape[2:] == (3,), len(image) // 12
    source = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA) if colour else image
    source = cv2.copyMakeBorder(source, margin, margin, margin, margin, cv2.BORDER_REFLECT)
    x, y = spread((places + 0.5) * len(image) + (margin - 0.5), side)
    moved = cv2.remap(source, x, y, cv2.INTER_CUBIC if sharp else cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB) if colour else moved.reshape(side, side, *image.shape[2:])


def at_knots(field: np.ndarray) -> np.ndarray:
    """The knots whose `spread` is nearest to a (…, side, side) field."""
    inverse = np.linalg.pinv(_weights(field.shape[-1]))
    return inverse @ field @ inverse.T


def affine_part(knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (…, 2, 3) affine map nearest to (…, xy, knots, knots) values, and what it leaves over.

    Only the inner knots count, since an image's edges say little.
    """
    inner = knots[_INNER].reshape(*knots.shape[:-2], -1)
    affine = inner @ _INNER_INVERSE
    return affine, inner - affine @ _INNER_POINTS
