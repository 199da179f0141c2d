"""Creases and skin as a relief: the grey levels that a palm adds to even lighting."""

import cv2
import numpy as np

from palmforge_models.drawing.creases import Creases, stroke, trace
from palmforge_models.seeds import Rng


def white_noise(rng: Rng, side: int) -> np.ndarray:
    """Zero mean, unit variance. Random bytes cost a tenth of Gaussian draws, and blur to the same."""
    raw = rng.bit_generator.random_raw(-(-side * side // 8)).view(np.int8)[: side * side]
    return (raw.reshape(side, side) + np.float32(0.5)) * np.float32(1 / 73.9)


def smooth_noise(rng: Rng, side: int, cells: int) -> np.ndarray:
    """Noise of about unit variance with `cells` independent values along each side."""
    return cv2.resize(white_noise(rng, cells), (side, side), interpolation=cv2.INTER_CUBIC)


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    width = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(image, (width, width), sigma)


def draw_relief(creases: Creases, rng: Rng, side: int, line_depth: float = 1.0) -> np.ndarray:
    """Float32 grey levels around zero, creases negative. All of it is fixed for the identity."""
    scale = side / 128

    def grooves(curves: np.ndarray, width: int, softness: float) -> np.ndarray:
        paths = trace(curves)
        paths += rng.normal(0, 0.0025, paths.shape)
        canvas = np.zeros((side, side), np.uint8)
        # Every crease is drawn faint, and most again without their ends, so that they taper.
        stroke(canvas, paths, 130, width)
        stroke(canvas, paths[::2, :-2], 200, width)
        stroke(canvas, paths[1::3, :-4], 255, width)
        return blur(canvas.astype(np.float32), softness * scale)

    principal, medium, fine = (rng.uniform((14, 8, 3), (28, 20, 14)) * line_depth / 255).tolist()
    lines = principal * grooves(creases.principal, 2, rng.uniform(0.7, 1.4))
    lines += medium * grooves(creases.medium, 1, rng.uniform(0.7, 1.2))
    lines += fine * grooves(np.concatenate([creases.fine, creases.thenar]), 1, 0.6)
    lines *= 1 + 0.25 * smooth_noise(rng, side, 12)

    grain, mottle, folds = rng.uniform((3.5, 1.5, 2.0), (7.5, 3.2, 4.0)).tolist()
    skin = grain * blur(white_noise(rng, side), 0.9)
    skin += mottle * blur(smooth_noise(rng, side, 36), scale)
    skin += folds * smooth_noise(rng, side, 13)
    return skin - lines
