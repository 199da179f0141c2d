"""Canny textures, with the paper's thresholds."""

import cv2
import numpy as np

from palmforge_models.card import Recipe
from palmforge_models.drawing.filters import relative_detail, to_levels

_THRESHOLDS = (5, 30)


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
    detail = relative_detail(grey, 5)
    slopes = cv2.merge([cv2.Sobel(detail, -1, 1, 0), cv2.Sobel(detail, -1, 0, 1)])
    texture = np.full(slopes.shape, blank(recipe), np.uint8)
    return cv2.copyTo(to_levels(slopes, box, mean_level=20, zero=blank(recipe)), edges, texture)
