"""Applies a shot to an image, in the order of the world: pose, light, lens, sensor, compression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from palmforge_models.capture.fields import GRID, KNOTS, spread, warp
from palmforge_models.capture.shot import Shot, draw_shot
from palmforge_models.capture.strengths import Strengths
from palmforge_models.hands.layout import PALM_LEFT, PALM_SIDE, PALM_TOP
from palmforge_models.seeds import Rng, stream

_POINTS = np.vstack([GRID.reshape(2, -1), np.ones(KNOTS**2)])
_PALM_CENTRE = np.array([PALM_LEFT, PALM_TOP])[:, None] + PALM_SIDE / 2 - 0.5
# Fingers sway more than the palm bends.
_SWAY = np.linspace(2.5, 0.5, KNOTS)[:, None].clip(1)
_UNIT_GAIN = 100
_GRAIN = 0.9


@dataclass(frozen=True)
class Camera:
    strengths: Strengths
    whole_hand: bool = False
    """The images are normalised hands, so the palm is only a part of each."""
    grain: bool = False
    """The images are painted, and lack the faint noise that any sensor leaves."""

    def capture(self, images: Sequence[np.ndarray] | np.ndarray, rngs: Sequence[Rng]) -> np.ndarray:
        """A random shot of each square (y, x, channels) uint8 image."""
        shots = (draw_shot(self.strengths, rng) for rng in rngs)
        return np.stack([self.take(image, shot) for image, shot in zip(images, shots, strict=True)])

    def take(self, image: np.ndarray, shot: Shot) -> np.ndarray:
        side = len(image)
        palm = side * PALM_SIDE if self.whole_hand else side
        seen = _light(warp(image, self.places(shot), side), shot)
        seen = _lens(seen, shot, palm)
        if shot.noise:
            noise = math.hypot(shot.noise, _GRAIN * self.grain)
            seen = cv2.addWeighted(seen, 1, _piece(_noise_pool(), seen, shot.seed), noise / 32, -4 * noise)
        elif self.grain:
            up, down = (_piece(pool, seen, shot.seed) for pool in _grain_pools())
            seen = cv2.subtract(cv2.add(seen, up), down)
        if shot.quality < 100:
            compressed = cv2.imencode(".jpg", seen, (cv2.IMWRITE_JPEG_QUALITY, shot.quality))[1]
            seen = cv2.imdecode(compressed, cv2.IMREAD_UNCHANGED)  # type: ignore[assignment]
        return seen.reshape(image.shape)

    def places(self, shot: Shot) -> np.ndarray:
        """Where on the image each knot of the capture lies: a homography about the palm, then the bend."""
        unit, centre = (PALM_SIDE, _PALM_CENTRE) if self.whole_hand else (1, 0)
        turn, (wide, skew), (x, y) = math.radians(shot.turn), shot.stretch, shot.shift
        cos, sin = math.cos(turn) / shot.scale, math.sin(turn) / shot.scale
        matrix = [[cos + wide, skew - sin, unit * x], [skew + sin, cos - wide, unit * y], [*shot.tilt, 1]]
        points = _POINTS - np.vstack([centre, 0]) if self.whole_hand else _POINTS
        moved = np.array(matrix) @ points
        bend = unit * _SWAY * shot.bend if self.whole_hand else shot.bend
        return (moved[:2] / moved[2] + centre).reshape(GRID.shape) + bend


def _light(image: np.ndarray, shot: Shot) -> np.ndarray:
    side, gain = len(image), _UNIT_GAIN * shot.exposure
    gains = spread(gain * shot.shading, side)
    if shot.shadow:
        gains *= 1 - np.float32(shot.shadow) * _cast(shot.seed, side)
    levels = cv2.convertScaleAbs(gains)
    if image.shape[-1] == 3:
        tinted = (cv2.convertScaleAbs(levels, alpha=1 + sign * shot.tint) for sign in (1, -1))
        levels = cv2.merge([next(tinted), levels, next(tinted)])
    lit = cv2.multiply(image, levels, scale=1 / _UNIT_GAIN)
    if shot.glare:
        sheen = cv2.convertScaleAbs(_spot(shot.seed, side), alpha=255 * shot.glare)
        lit = cv2.add(lit, cv2.merge([sheen] * image.shape[-1]))
    return lit


def _cast(seed: int, side: int) -> np.ndarray:
    """1 in a shadow and 0 outside it. Its edge is a wavy line, or several, and hard or soft."""
    rng = np.random.default_rng(seed)
    angle, offset, waviness, softness = rng.random(4).tolist()
    slope = math.cos(math.tau * angle) * GRID[0] + math.sin(math.tau * angle) * GRID[1]
    edge = slope + 0.6 * offset - 0.4 + 0.25 * waviness**2 * rng.standard_normal(slope.shape)
    return (spread(edge * 25 / 8**softness, side).clip(-1, 1) + 1) / 2


def _spot(seed: int, side: int) -> np.ndarray:
    """An oval highlight, 1 at its centre."""
    centre, width = np.random.default_rng(seed).uniform([[[0.1]], [[0.06]]], [[[0.9]], [[0.3]]], (2, 2, 1))
    return np.outer(*np.exp(-(((np.linspace(0, 1, side) - centre) / width) ** 2)).astype(np.float32))


def _lens(image: np.ndarray, shot: Shot, palm: float) -> np.ndarray:
    """`palm` is the palm's side in pixels."""
    side = len(image)
    if shot.defocus:
        image = cv2.GaussianBlur(image, (0, 0), shot.defocus * palm)
    if shot.motion:
        image = cv2.filter2D(image, -1, _streak(round(shot.motion * palm / 2), shot.seed % 24))
    if shot.resolution < 1:
        far = max(8, round(side * shot.resolution))
        small = cv2.resize(cv2.GaussianBlur(image, (0, 0), 0.3 / shot.resolution), (far, far))
        image = cv2.resize(small, (side, side))
    return image


@cache
def _streak(reach: int, direction: int) -> np.ndarray:
    kernel, angle = np.zeros((2 * reach + 1,) * 2, np.float32), math.pi * direction / 24
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), (1,))
    return kernel / kernel.sum()


@cache
def _noise_pool() -> np.ndarray:
    """Bytes around 128, with a standard deviation of 32: enough for the largest image, at any offset."""
    draws = stream("sensor").integers(0, 64, (3, 2**22), np.uint8)
    return draws.sum(axis=0, dtype=np.uint8) + np.uint8(33)


@cache
def _grain_pools() -> list[np.ndarray]:
    """The grain's rises and its falls. Adding bytes costs a fraction of weighing them."""
    levels = np.rint((np.arange(256) - 128) * _GRAIN / 32)
    return [cv2.LUT(_noise_pool(), (sign * levels).clip(0).astype(np.uint8)).ravel() for sign in (1, -1)]


def _piece(pool: np.ndarray, image: np.ndarray, seed: int) -> np.ndarray:
    start = seed % (len(pool) - image.size)
    return pool[start : start + image.size].reshape(image.shape)
