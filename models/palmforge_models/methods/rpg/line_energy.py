"""A palm's line-energy map, which real and drawn palms can both be reduced to."""

from functools import reduce

import cv2
import numpy as np

from palmforge_models.drawing.filters import relative_detail, to_levels

_ORIENTATIONS = 8
_REACH = 2
FLAT = 48


def _line_kernel(angle: float) -> np.ndarray:
    """One tap a step along the line's longer axis. OpenCV skips the zeros, so these are cheap."""
    kernel = np.zeros((2 * _REACH + 1,) * 2, np.float32)
    direction = np.array([np.sin(angle), np.cos(angle)])
    steps = np.arange(-_REACH, _REACH + 1)
    y, x = np.rint(np.outer(direction / np.abs(direction).max(), steps)).astype(int) + _REACH
    kernel[y, x] = np.exp(-((steps / _REACH) ** 2))
    return kernel


_KERNELS = [_line_kernel(np.pi * step / _ORIENTATIONS) for step in range(_ORIENTATIONS)]


def line_energy(grey: np.ndarray, box: tuple[slice, slice] = (slice(None), slice(None))) -> np.ndarray:
    """How much each pixel lies on a dark line, against the average inside `box`: (y, x, 1) uint8.

    The map is not clamped: a clamped one is painted as flat-bottomed lines on blotchy skin.
    """
    darkness = -relative_detail(grey, 3)
    energy = reduce(cv2.max, (cv2.filter2D(darkness, -1, kernel) for kernel in _KERNELS))
    return to_levels(energy, box, mean_level=24, zero=FLAT)[..., None]
