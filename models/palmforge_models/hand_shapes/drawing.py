"""A picture of a hand that no one has: shaded and creased, but with no lines in the palm region."""

from functools import cache

import cv2
import numpy as np

from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import smooth_noise, white_noise
from palmforge_models.hand_shapes.creases import DRAWN_SIDE, draw_creases
from palmforge_models.hand_shapes.light import GREY, SIDE, WEIGHTS, light_maps, shading
from palmforge_models.hand_shapes.model import HandModel, Traits
from palmforge_models.hand_shapes.outline import DIGITS, INDEX, SHIFT, Bones, bones, outline, to_pixels
from palmforge_models.hands.layout import palm_box
from palmforge_models.seeds import Rng

_REACH = 2.5  # No trait is drawn further than this many spreads from its mean.
_BRIGHTEST_SKIN = np.log(240)
_FLATTEST_RIM, _LEAST_CONTRAST = -0.25, 0.4
_PALM_DETAIL = 0.06
# What shade, and blood near the surface, do to each channel. Light that leaves shaded skin is redder.
_RESPONSES = {1: [(1.0, -0.05)], 3: [(0.88, 0.0), (1.04, -0.08), (1.12, -0.06)]}
# The palm's relief, as x, y, width, height, light and flush: the two large mounds, the hollow between them,
# the pads under the fingers, and the fold beside the thumb.
_MOUNDS = np.array(
    [
        (0.44, 0.91, 0.08, 0.09, 0.09, 0.6),
        (0.76, 0.84, 0.06, 0.13, 0.06, 0.6),
        (0.59, 0.75, 0.07, 0.10, -0.03, -0.4),
        (0.45, 0.56, 0.04, 0.035, 0.08, 0.5),
        (0.59, 0.54, 0.04, 0.035, 0.08, 0.5),
        (0.72, 0.58, 0.04, 0.035, 0.08, 0.5),
        (0.35, 0.80, 0.04, 0.06, -0.2, 0.2),
        (0.60, 1.02, 0.05, 0.09, -0.12, 0.0),
    ]
)


def draw_hand(model: HandModel, size: int, channels: int, person_rng: Rng, gesture_rng: Rng) -> np.ndarray:
    """A normalised frame, (size, size, channels) uint8. The same streams give the same hand at any size."""
    side = max(size, DRAWN_SIDE)
    traits = _sample(model.shape, person_rng) | _sample(model.gesture, gesture_rng)
    skin = _sample(model.skin, person_rng)
    light = person_rng.random() < model.light_share
    backdrop = _sample(model.light_backdrop if light else model.dark_backdrop, person_rng)
    if not light:
        backdrop["tone"] = min(backdrop["tone"], skin["tone"] - _LEAST_CONTRAST)

    digits = bones(traits)
    cover = _cover(outline(traits, digits), side)
    silhouette = cv2.resize(cover, (SIDE, SIDE), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    skin_maps, backdrop_maps = light_maps(silhouette)
    shade, flush = _flesh(digits, person_rng)
    shade += shading(skin | {"rim": min(skin["rim"], _FLATTEST_RIM)}, skin_maps)
    # Little light reaches the backdrop between digits that touch.
    _, enclosed = cv2.threshold(1 - skin_maps[WEIGHTS.index("rim")], 0, 0, cv2.THRESH_TOZERO)
    shadow = cv2.scaleAdd(enclosed, -1.6, shading(backdrop, backdrop_maps))
    shadow += smooth_noise(person_rng, SIDE, 10) * np.float32(0.004 if light else 0.04)

    # Fine detail is a gain around 200, and takes in the surface's share of each pixel.
    raw = person_rng.bit_generator.random_raw(-(-side * side // 8)).view(np.uint8)[: side * side]
    noise = cv2.GaussianBlur(raw.reshape(side, side), (3, 3), 0)
    grain, speckle = person_rng.uniform(0.06, 0.11), 0.02 if light else person_rng.uniform(0.15, 0.5)
    detail = cv2.addWeighted(noise, grain, draw_creases(digits, side, person_rng), -0.5, 200 - 128 * grain)
    gain = cv2.multiply(detail, cover, scale=1 / 255)
    plain = cv2.addWeighted(noise, speckle, cover, -200 / 255, 200 - 128 * speckle)
    behind = _expose(shadow + backdrop["tone"], plain)

    hue, cast = _hue(skin, channels), np.exp(_hue(backdrop, channels))
    levels = hue + min(skin["tone"], _BRIGHTEST_SKIN - hue.max())
    planes = [
        cv2.addWeighted(_expose(cv2.addWeighted(shade, dark, flush, pink, level), gain), 1, behind, tint, 0)
        for (dark, pink), level, tint in zip(_RESPONSES[channels], levels, cast, strict=True)
    ]
    frame = cv2.merge(planes)
    if size < side:
        frame = cv2.resize(frame, (size, size), interpolation=cv2.INTER_AREA)
    return frame.reshape(size, size, channels)


def draw_surroundings(model: HandModel, size: int, person_rng: Rng, gesture_rng: Rng) -> np.ndarray:
    """A grey hand, (size, size), to extract a condition from before a palm's own is set into it.

    Conditions are scaled by the detail in their palm region, so noise stands in for the missing lines.
    """
    grey = draw_hand(model, size, 1, person_rng, gesture_rng)[..., 0]
    palm = grey[palm_box(size)]
    palm[:] = (palm * (1 + _PALM_DETAIL * blur(white_noise(person_rng, len(palm)), 0.7))).clip(0, 255)
    return grey


def _sample(group: Traits, rng: Rng) -> dict[str, float]:
    traits = vars(group)
    draws = rng.standard_normal(len(traits)).clip(-_REACH, _REACH).tolist()
    return {name: mean + spread * z for (name, (mean, spread)), z in zip(traits.items(), draws, strict=True)}


def _cover(curve: np.ndarray, side: int) -> np.ndarray:
    """How much of each pixel is hand, out of 255. A seam parts digits that touch."""
    canvas, points = np.zeros((2 * side, 2 * side), np.uint8), to_pixels(curve, 2 * side)
    cv2.fillPoly(canvas, [points], 255, shift=SHIFT)
    for digit in DIGITS:  # Where two overlap, the curve crosses itself and has left a hole.
        cv2.fillConvexPoly(canvas, points[digit], 255, shift=SHIFT)
        cv2.polylines(canvas, [points[digit]], False, 0, shift=SHIFT)
    canvas[palm_box(2 * side)] = 255
    return blur(cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA), 0.55 * side / DRAWN_SIDE)


@cache
def _mounds() -> np.ndarray:
    y, x = (np.indices((SIDE // 2, SIDE // 2)).reshape(2, -1) + 0.5) / (SIDE // 2)
    centre_x, centre_y, width, height = _MOUNDS.T[:4, :, None]
    return np.exp(-(((x - centre_x) / width) ** 2 + ((y - centre_y) / height) ** 2) / 2).astype(np.float32)


def _flesh(digits: Bones, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Light and flush: mounds on the palm, pads between the joints, pink fingertips, and mottling."""
    side = SIDE // 2
    weights = _MOUNDS.T[4:] * rng.uniform(0.3, 1.5, (2, len(_MOUNDS)))
    shade, flush = (weights.astype(np.float32) @ _mounds()).reshape(2, side, side)
    marks = np.zeros((2, side, side), np.uint8)
    bands = to_pixels(digits.centres[..., None] + digits.across[..., None] * [-1, 1], side)
    cv2.polylines(marks[0], list(bands[INDEX:, (0, 2, 4)].reshape(-1, 2, 2)), False, 1, shift=SHIFT)
    cv2.polylines(marks[1], list(to_pixels(digits.centres[:, 5:], side)), False, 1, 5, shift=SHIFT)
    joints, tips, mottle = rng.uniform((0.08, 0.3, 0.02), (0.2, 1.1, 0.04)).astype(np.float32)
    shade += mottle * white_noise(rng, side) - joints * marks[0]
    flush += np.float32(0.35) * white_noise(rng, side) + tips * marks[1]
    return cv2.pyrUp(shade), cv2.pyrUp(blur(flush, 0.8))


def _hue(traits: dict[str, float], channels: int) -> np.ndarray:
    """The logarithm of each channel against grey."""
    hue = np.array([traits["warmth"] / 2, traits["green"], -traits["warmth"] / 2])
    return hue - np.log(np.exp(hue) @ GREY) if channels == 3 else np.zeros(1)


def _expose(logarithm: np.ndarray, gain: np.ndarray) -> np.ndarray:
    levels = cv2.resize(cv2.convertScaleAbs(cv2.exp(logarithm)), gain.shape)
    return cv2.multiply(levels, gain, scale=1 / 200)
