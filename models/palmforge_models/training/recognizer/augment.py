"""The papers' augmentations: pose, brightness, contrast, motion blur and border cutout."""

import cv2
import numpy as np

from palmforge_models.measuring.templates import move, shake_matrix
from palmforge_models.seeds import Rng

_BLUR_SHARE = 0.2
_MOTION_KERNELS = [
    kernel / 3 for kernel in (np.ones((1, 3)), np.ones((3, 1)), np.eye(3), np.eye(3)[::-1].copy())
]


def augment(image: np.ndarray, rng: Rng, border_cutout: float) -> np.ndarray:
    size = len(image)
    matrix, stretch = shake_matrix(rng, size), rng.normal(0, 0.015, (2, 2))
    matrix[:, :2] += stretch
    matrix[:, 2] -= stretch.sum(axis=1) * size / 2
    seen = move(image, matrix)
    contrast, brightness, blur, cutout = rng.random(4).tolist()
    gain = 0.75 + 0.45 * contrast
    seen = cv2.addWeighted(seen, gain, seen, 0, 128 * (1 - gain) + 40 * (brightness - 0.5))
    if blur < _BLUR_SHARE:
        seen = cv2.filter2D(seen, -1, _MOTION_KERNELS[rng.integers(len(_MOTION_KERNELS))])
    if cutout < border_cutout:
        np.rot90(seen, int(rng.integers(4)))[: rng.integers(1, size // 6)] = 0
    return seen.reshape(image.shape)
