"""Canny textures, with the paper's thresholds."""

import cv2
import numpy as np

from palmforge_models.card import Recipe
from palmforge_models.drawing.skin import blur

_THRESHOLDS = (5, 30)
_MEAN_SLOPE = 20


def blank(recipe: Recipe) -> int:
    """The value of a pixel that is on no edge."""
    return 0 if recipe == "paper" else 128


def canny_texture(grey: np.ndarray, recipe: Recipe, box: tuple[slice, slice]) -> np.ndarray:
    """The paper's binary edges, or by default the same edges holding their x and y slopes.

    A binary edge does not say which side is dark, and a light generator never learns to guess it well.
    """
    edges = cv2.Canny(grey, *_THRESHOLDS)
    if recipe == "paper":
        return edges[..., None]
    image = grey.astype(np.float32)
    detail = image - blur(image, 5)
    slopes = cv2.merge([cv2.Sobel(detail, -1, 1, 0), cv2.Sobel(detail, -1, 0, 1)])
    gain = _MEAN_SLOPE / max(float(np.abs(slopes[box]).mean()), 1e-3)
    texture = np.full(slopes.shape, blank(recipe), np.uint8)
    return cv2.copyTo(
        cv2.addWeighted(slopes, gain, slopes, 0, blank(recipe), dtype=cv2.CV_8U), edges, texture
    )
