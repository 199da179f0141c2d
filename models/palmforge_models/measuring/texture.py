"""What palm images look like, measured with no recogniser."""

import cv2
import numpy as np

from palmforge_models.palms import Palms

SIDE = 128
_IMAGES = 200


def smooth(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def texture(palms: Palms) -> dict[str, float]:
    """Medians over the images, which are spread evenly over the set."""
    numbers = np.unique(np.linspace(0, len(palms) - 1, _IMAGES).astype(int))
    figures = np.median([_measure(palms.image(number, SIDE, 1)[..., 0]) for number in numbers], axis=0)
    return dict(zip(("contrast", "coverage", "grain"), figures.tolist(), strict=True))


def _measure(image: np.ndarray) -> tuple[float, float, float]:
    grey = image.astype(np.float32)
    soft, light = smooth(grey, 1), smooth(grey, 8) + 4
    creases, speckle = (soft - smooth(grey, 3)) / light, (grey - soft) / light
    contrast = float(creases.std())
    cells = np.sqrt(np.square(creases).reshape(16, 8, 16, 8).mean(axis=(1, 3)))
    quiet, busy = np.percentile(cells, (25, 90)).tolist()
    return contrast, quiet / max(busy, 1e-6), float(speckle.std()) / max(contrast, 1e-6)
