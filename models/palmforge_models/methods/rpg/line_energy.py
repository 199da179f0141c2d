"""A palm's line-energy map, which real and drawn palms can both be reduced to."""

import cv2
import numpy as np

from palmforge_models.drawing.skin import blur

_ORIENTATIONS = 8
_REACH = 3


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
    """How much each pixel lies on a dark line, against the average inside `box`: (y, x, 1) uint8."""
    image = np.asarray(grey, np.float32)
    darkness = blur(image, 2.5) - image
    energy = np.zeros_like(darkness)
    for kernel in _KERNELS:
        cv2.max(energy, cv2.filter2D(darkness, -1, kernel), energy)
    gain = 255 / 2 / max(float(energy[box].mean()), 1e-3)
    return cv2.addWeighted(energy, gain, energy, 0, -1.3 * 255 / 2, dtype=cv2.CV_8U)[..., None]
