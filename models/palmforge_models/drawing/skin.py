"""Creases and skin as a relief: the grey levels that a palm adds to even lighting."""

import cv2
import numpy as np

from palmforge_models.drawing.creases import Creases, stroke, trace
from palmforge_models.drawing.filters import blur
from palmforge_models.seeds import Rng

BROAD = 40
"""The side at which broad features are drawn, before they are enlarged."""


def white_noise(rng: Rng, side: int) -> np.ndarray:
    """Zero mean, unit variance. Random bytes cost a tenth of Gaussian draws, and blur to the same."""
    raw = rng.bit_generator.random_raw(-(-side * side // 8)).view(np.int8)[: side * side]
    return (raw.reshape(side, side) + np.float32(0.5)) * np.float32(1 / 73.9)


def enlarge(field: np.ndarray, side: int) -> np.ndarray:
    return cv2.resize(field, (side, side), interpolation=cv2.INTER_CUBIC)


def smooth_noise(rng: Rng, side: int, cells: int) -> np.ndarray:
    """Noise of about unit variance with `cells` independent values along each side."""
    return enlarge(white_noise(rng, cells), side)


def _grooves(paths: np.ndarray, side: int, softness: float) -> np.ndarray:
    """Soft lines, up to 1 deep. All are drawn faint, and most again without their ends, so they taper."""
    canvas = np.zeros((side, side), np.uint8)
    stroke(canvas, paths, 120)
    stroke(canvas, paths[::2, :-1], 190)
    stroke(canvas, paths[::3, :-3], 255)
    return blur(canvas * np.float32(1 / 255), softness)


def _strands(principal: np.ndarray, rng: Rng) -> np.ndarray:
    """A principal line is a braid: three strands that wander a little and part toward its end."""
    paths = trace(principal).repeat(3, axis=0)
    parting = np.linspace(0, 1, paths.shape[1])[:, None] ** 3 * rng.normal(0, 0.03, (len(paths), 1, 2))
    return paths + parting + rng.normal(0, 0.005, paths.shape)


def draw_folds(curves: np.ndarray) -> np.ndarray:
    """Half the curves as soft ridges and half as valleys, at the broad size."""
    valleys, ridges = np.array_split(trace(curves), 2)
    return _grooves(ridges, BROAD, 1.0) - _grooves(valleys, BROAD, 0.9)


def draw_creases(creases: Creases, rng: Rng, side: int, wrinkles: float = 1.0) -> np.ndarray:
    """How many grey levels darker than the skin each pixel is. `wrinkles` scales all but principal lines."""
    scale = side / 128
    principal, medium, fine = (rng.uniform((21, 8, 4), (34, 20, 15)) * (1, wrinkles, wrinkles)).tolist()
    lines = principal * _grooves(_strands(creases.principal, rng), side, rng.uniform(0.7, 1.3) * scale)
    lines += medium * _grooves(trace(creases.medium), side, rng.uniform(0.7, 1.2) * scale)
    lines += fine * _grooves(trace(np.concatenate([creases.fine, creases.thenar])), side, 0.55 * scale)
    return lines * (1 + 0.22 * smooth_noise(rng, side, 14))


def draw_relief(creases: Creases, rng: Rng, side: int, line_depth: float = 1.0) -> np.ndarray:
    """Float32 grey levels around zero, creases negative. All of it is fixed for the identity."""
    lines = line_depth * draw_creases(creases, rng, side)
    broad = rng.uniform(10, 20) * draw_folds(creases.folds)
    broad -= rng.uniform(2, 8) * _grooves(trace(creases.principal), BROAD, 1.3)
    grain, mottle, blotch = rng.uniform((3.5, 1.5, 1.3), (7.0, 2.8, 2.6)).tolist()
    broad += mottle * white_noise(rng, BROAD) + blotch * smooth_noise(rng, BROAD, 14)
    return enlarge(broad, side) + grain * blur(white_noise(rng, side), 0.9) - lines
