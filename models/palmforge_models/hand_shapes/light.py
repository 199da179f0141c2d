"""Shading as a weighted sum of maps made from a silhouette. Fitting solves for the weights; drawing sums."""

import cv2
import numpy as np

from palmforge_models.drawing.filters import blur

SIDE = 128
"""Silhouettes are read, and shading is worked out, at this size."""
WEIGHTS = ("slope_x", "slope_y", "vignette", "rim", "rim_x", "rim_y")
GREY = np.array([0.299, 0.587, 0.114])
_Y, _X = (np.indices((SIDE, SIDE), np.float32) + 0.5) / SIDE
_LAMP = _X - 0.6, _Y - 0.7, 2 * ((_X - 0.6) ** 2 + (_Y - 0.6) ** 2)


def light_maps(silhouette: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The maps of `WEIGHTS` for the skin and for the backdrop, from a float32 silhouette of 0 to 1."""
    broad = cv2.resize(blur(cv2.pyrDown(silhouette), 2.4), (SIDE, SIDE))
    height = cv2.addWeighted(blur(silhouette, 1.5), 1.2, broad, 0.8, 0)  # 1 on the outline, 2 well inside.
    facing = [cv2.Sobel(height, -1, *axis, scale=0.4) for axis in ((1, 0), (0, 1))]
    return [*_LAMP, 2 - height, *facing], [*_LAMP, height, *facing]


def shading(traits: dict[str, float], maps: list[np.ndarray]) -> np.ndarray:
    """The logarithm of the light on a surface. Neither a rim nor a shadow may glow."""

    def total(first: int) -> np.ndarray:
        one, two, three = ((maps[place], traits[WEIGHTS[place]]) for place in range(first, first + 3))
        return cv2.scaleAdd(*one, cv2.addWeighted(*two, *three, 0))

    return total(0) + cv2.threshold(total(3), 0, 0, cv2.THRESH_TRUNC)[1]
