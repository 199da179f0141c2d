"""Image filters that real and drawn palms both go through."""

import cv2
import numpy as np


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    width = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(image, (width, width), sigma)


def relative_detail(grey: np.ndarray, sigma: float) -> np.ndarray:
    """Each pixel against its surroundings. As a ratio it hides the lighting, which is left to the latent."""
    image = grey.astype(np.float32)
    smooth = blur(image, sigma)
    return (image - smooth) / (smooth + 24)


def to_levels(values: np.ndarray, box: tuple[slice, slice], mean_level: float, zero: int) -> np.ndarray:
    """Bytes around `zero`, scaled so that the mean magnitude inside `box` is `mean_level`."""
    gain = mean_level / max(float(np.abs(values[box]).mean()), 1e-6)
    return cv2.addWeighted(values, gain, values, 0, zero, dtype=cv2.CV_8U)
