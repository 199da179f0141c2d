"""An identity's creases, as quadratic Bézier curves in the unit square of a left palm, fingers up."""

from dataclasses import dataclass

import cv2
import numpy as np

from palmforge_models.seeds import Rng

# Rows: heart, head and life line. Columns: the (low, high) of x and y, for start, control and end point.
# The life line's y starts from the head line's.
_PRINCIPAL = np.array(
    [
        [[(1.02, 1.02), (0.18, 0.42)], [(0.40, 0.65), (0.24, 0.42)], [(0.05, 0.40), (0.05, 0.30)]],
        [[(-0.02, -0.02), (0.25, 0.48)], [(0.30, 0.58), (0.34, 0.52)], [(0.60, 0.95), (0.50, 0.92)]],
        [[(-0.02, -0.02), (0.00, 0.08)], [(0.28, 0.52), (0.52, 0.72)], [(0.30, 0.58), (1.02, 1.02)]],
    ]
)
_THUMB_BASE = np.array([-0.15, 1.0])
_STEPS = np.linspace(0, 1, 12)[:, None]
_BASIS = np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2])
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Creases:
    """Each field holds curves as (count, 3 control points, xy)."""

    principal: np.ndarray
    medium: np.ndarray
    fine: np.ndarray
    thenar: np.ndarray
    """The short, dense wrinkles on the ball of the thumb."""
    folds: np.ndarray
    """Broad, soft ridges and valleys."""


def sample_creases(rng: Rng, spread: float = 1.0, fine: bool = True) -> Creases:
    """`spread` below 1 keeps the principal lines near their average course.

    Without `fine`, there are only the principal and medium ones, which are the same either way.
    """
    position = 0.5 + spread * (rng.random(_PRINCIPAL.shape[:-1]) - 0.5)
    principal = _PRINCIPAL[..., 0] + position * (_PRINCIPAL[..., 1] - _PRINCIPAL[..., 0])
    principal[2, 0, 1] += principal[1, 0, 1]
    medium = sample_wrinkles(rng, int(rng.integers(3, 14)), lengths=(0.2, 0.6))
    if not fine:
        return Creases(principal, medium, *[medium[:0]] * 3)
    return Creases(
        principal,
        medium,
        fine=sample_wrinkles(rng, int(rng.integers(30, 131)), lengths=(0.06, 0.3)),
        thenar=_thenar(rng, int(rng.integers(5, 45))),
        folds=sample_wrinkles(rng, int(rng.integers(14, 30)), lengths=(0.2, 0.7)),
    )


def sample_wrinkles(rng: Rng, count: int, lengths: tuple[float, float]) -> np.ndarray:
    """Wrinkles fan out from the thumb's base, circle it, run up the palm, or go any way."""
    centre = rng.random((count, 2))
    outward = centre - _THUMB_BASE
    radial = np.arctan2(outward[:, 1], outward[:, 0])
    families = [radial, radial + np.pi / 2, np.full(count, np.pi / 2), rng.uniform(0, np.pi, count)]
    angle = np.choose(rng.integers(0, 4, count), families) + rng.normal(0, 0.2, count)
    return _curves(rng, centre, angle, lengths)


def _thenar(rng: Rng, count: int) -> np.ndarray:
    centre = rng.uniform((0, 0.5), (0.3, 1), (count, 2))
    angle = -1.3 * (1.02 - centre[:, 1]) + rng.normal(0, 0.1, count)
    return _curves(rng, centre, angle, lengths=(0.08, 0.25))


def _curves(rng: Rng, centre: np.ndarray, angle: np.ndarray, lengths: tuple[float, float]) -> np.ndarray:
    half = rng.uniform(*lengths, (len(angle), 1)) / 2 * np.stack([np.cos(angle), np.sin(angle)], axis=1)
    bend = rng.normal(0, 0.2, (len(angle), 1)) * half[:, ::-1] * (1, -1)
    return np.stack([centre - half, centre + bend, centre + half], axis=1)


def trace(curves: np.ndarray) -> np.ndarray:
    """Points along each curve."""
    return _BASIS @ curves


def stroke(canvas: np.ndarray, paths: np.ndarray, value: int = 255, width: int = 1) -> np.ndarray:
    """Draw traced paths on a square uint8 canvas, in place. `width` is in pixels of a 128 px palm."""
    side = len(canvas)
    points = (paths * (side << _SUBPIXEL_BITS)).astype(np.int32)
    thickness = max(1, round(width * side / 128))
    return cv2.polylines(canvas, list(points), False, (value,), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_lines(creases: Creases, side: int, fine: bool = True, thin: bool = False) -> np.ndarray:
    """The bare drawing: bright lines on black. In a `thin` one, only brightness tells the kinds apart."""
    canvas = np.zeros((side, side), np.uint8)
    if fine:
        stroke(canvas, trace(creases.fine), value=70 if thin else 90)
    stroke(canvas, trace(creases.medium), value=140 if thin else 190)
    return stroke(canvas, trace(creases.principal), width=1 if thin else 2)
