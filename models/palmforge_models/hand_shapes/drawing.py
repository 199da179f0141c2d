"""A picture of a hand that no one has: shaded and creased, but with no lines in the palm region."""

from functools import cache

import cv2
import numpy as np

from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import smooth_noise, white_noise
from palmforge_models.hand_shapes.light import GREY, SIDE, WEIGHTS, light_maps
from palmforge_models.hand_shapes.model import HandModel, Traits
from palmforge_models.hand_shapes.outline import DIGITS, INDEX, THUMB, Bones, bones, outline
from palmforge_models.hands.layout import palm_box
from palmforge_models.seeds import Rng

REACH = 2.5
"""No trait is drawn further than this many spreads from its mean."""
_DRAWN_SIDE = 256
_SHIFT = 4
_BRIGHTEST_SKIN = np.log(240)
# What shade, and blood near the surface, do to red, green and blue. Light that leaves shaded skin is redder.
_SHADE, _FLUSH = np.array([0.88, 1.04, 1.12]), np.array([0.0, -0.08, -0.06])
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
# Joint creases, as digit, place along it and strength. Those at a root and a middle joint come in pairs.
_FINGER_CREASES = ((-0.15, 1.0), (0.25, 0.6), (1.85, 0.8), (2.1, 1.0), (2.3, 0.4), (4.0, 0.9), (4.2, 0.3))
_THUMB_CREASES = ((-0.2, 0.7), (0.3, 0.5), (2.5, 1.0), (2.8, 0.6))
_CREASES = np.array(
    [(THUMB, *crease) for crease in _THUMB_CREASES]
    + [(finger, *crease) for finger in range(INDEX, 5) for crease in _FINGER_CREASES]
)
_WRINKLES = 150


def draw_hand(model: HandModel, size: int, channels: int, person_rng: Rng, gesture_rng: Rng) -> np.ndarray:
    """A normalised frame, (size, size, channels) uint8. The same streams give the same hand at any size."""
    side = max(size, _DRAWN_SIDE)
    traits = _sample(model.shape, person_rng) | _sample(model.gesture, gesture_rng)
    skin = _sample(model.skin, person_rng)
    light = person_rng.random() < model.light_share
    backdrop = _sample(model.light_backdrop if light else model.dark_backdrop, person_rng)

    digits = bones(traits)
    cover = _cover(outline(traits, digits), side)
    silhouette = cv2.resize(cover, (SIDE, SIDE), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    skin_maps, backdrop_maps = light_maps(silhouette)
    shade, flush = _flesh(digits, person_rng)
    hand = _paint(
        skin, [_shading(skin, skin_maps, shade), flush], [_SHADE, _FLUSH], channels, _BRIGHTEST_SKIN
    )
    cloth = smooth_noise(person_rng, SIDE, 10) * np.float32(0.004 if light else 0.04)
    behind = _paint(backdrop, [_shading(backdrop, backdrop_maps, cloth)], [np.ones(3)], channels)

    lines = _lines(digits, side, person_rng)
    noise = cv2.GaussianBlur(person_rng.integers(256, size=(side, side), dtype=np.uint8), (3, 3), 0)
    grain = person_rng.uniform(0.06, 0.11)
    detail = cv2.addWeighted(noise, grain, lines, -0.5, 200 - 128 * grain)
    speckle = 0.02 if light else 0.2
    plain = cv2.convertScaleAbs(noise, alpha=speckle, beta=200 - 128 * speckle)
    frame = cv2.add(_layer(hand, detail, cover), _layer(behind, plain, ~cover))
    if size < side:
        frame = cv2.resize(frame, (size, size), interpolation=cv2.INTER_AREA)
    return frame.reshape(size, size, channels)


def _sample(group: Traits, rng: Rng) -> dict[str, float]:
    traits = vars(group)
    draws = rng.standard_normal(len(traits)).clip(-REACH, REACH).tolist()
    return {name: mean + spread * z for (name, (mean, spread)), z in zip(traits.items(), draws, strict=True)}


def _pixels(points: np.ndarray, side: int) -> np.ndarray:
    """OpenCV's fixed-point coordinates."""
    return ((points[..., None].view(float) * side - 0.5) * 2**_SHIFT + 0.5).astype(np.int32)


def _cover(curve: np.ndarray, side: int) -> np.ndarray:
    """How much of each pixel is hand, out of 255. A seam parts digits that touch."""
    canvas, points = np.zeros((2 * side, 2 * side), np.uint8), _pixels(curve, 2 * side)
    cv2.fillPoly(canvas, [points], 255, shift=_SHIFT)
    for digit in DIGITS:  # Where two overlap, the curve crosses itself and has left a hole.
        cv2.fillConvexPoly(canvas, points[digit], 255, shift=_SHIFT)
    cv2.polylines(canvas, [points], True, 0, shift=_SHIFT)
    canvas[palm_box(2 * side)] = 255
    return blur(cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA), 0.55 * side / _DRAWN_SIDE)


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
    bands = _pixels(digits.centres[..., None] + digits.across[..., None] * [-1, 1], side)
    cv2.polylines(marks[0], bands[INDEX:, (0, 2, 4)].reshape(-1, 2, 2), False, 1, shift=_SHIFT)
    cv2.polylines(marks[1], _pixels(digits.centres[:, 5:], side), False, 1, 5, shift=_SHIFT)
    joints, tips, mottle = rng.uniform((0.08, 0.3, 0.02), (0.2, 1.1, 0.04)).astype(np.float32)
    shade += mottle * white_noise(rng, side) - joints * marks[0]
    flush += np.float32(0.35) * white_noise(rng, side) + tips * marks[1]
    return cv2.pyrUp(shade), cv2.pyrUp(blur(flush, 0.8))


def _shading(traits: dict[str, float], maps: list[np.ndarray], total: np.ndarray) -> np.ndarray:
    """Adds the light to `total`. Neither a rim nor a shadow may glow."""
    slope_x, slope_y, rim, rim_x, rim_y = (traits[name] for name in WEIGHTS)
    edges = cv2.scaleAdd(maps[2], rim, cv2.addWeighted(maps[3], rim_x, maps[4], rim_y, 0))
    _, edges = cv2.threshold(edges, 0, 0, cv2.THRESH_TRUNC)
    return total + edges + cv2.addWeighted(maps[0], slope_x, maps[1], slope_y, 0)


def _paint(
    traits: dict[str, float],
    fields: list[np.ndarray],
    tints: list[np.ndarray],
    channels: int,
    brightest: float = np.inf,
) -> np.ndarray:
    """A surface's colour, changed by each field in the proportions of its tint."""
    hue = np.array([traits["warmth"] / 2, traits["green"], -traits["warmth"] / 2])
    hue = hue - np.log(np.exp(hue) @ GREY) if channels == 3 else np.zeros(1)
    levels = min(traits["tone"], brightest - hue.max()) + hue
    planes = []
    for channel, level in enumerate(levels):
        weights = [tint[channel] if channels == 3 else tint @ GREY for tint in tints]
        logarithm = cv2.addWeighted(fields[0], weights[0], fields[-1], sum(weights[1:]), level)
        planes.append(cv2.convertScaleAbs(cv2.exp(logarithm)))
    return cv2.merge(planes)


def _along(values: np.ndarray, digit: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Centres or widths between the places at which bones have them."""
    before = place.astype(int)
    return values[digit, before] + (place - before) * (values[digit, before + 1] - values[digit, before])


def _lines(digits: Bones, side: int, rng: Rng) -> np.ndarray:
    """The depth of joint creases and fine wrinkles, out of 255."""
    canvas, scale = np.zeros((side, side), np.uint8), side / _DRAWN_SIDE

    def stroke(paths: np.ndarray, depth: float, line: int) -> None:
        cv2.polylines(canvas, _pixels(paths, side), False, depth, round(scale), line, _SHIFT)

    def jitter(spread: float, *shape: int) -> np.ndarray:
        return rng.normal(0, spread, (*shape, 2)).view(complex)[..., 0]

    # Wrinkles run along and across the digits, fan out from the thumb's web, and cross the heel.
    digit, place = rng.integers(5, size=_WRINKLES), rng.uniform(-0.9, 5, _WRINKLES)
    centre, across = (_along(values, digit, place) for values in digits)
    turn = np.where(np.arange(_WRINKLES) % 2, 0.5j, 0.4) + jitter(0.1, _WRINKLES)
    middle = centre + across * rng.uniform(-0.7, 0.7, _WRINKLES)
    on_digits = middle[:, None] + (across * turn)[:, None] * [-1, 1]
    web = digits.centres[THUMB, 0] + digits.across[THUMB, 0]
    rays = np.exp(1j * rng.uniform(-1.3, 1.6, (14, 1))) * rng.uniform((0, 0.05), (0.04, 0.16), (14, 2))
    spots = rng.uniform((0.3, 0.55), (0.86, 1.0), (_WRINKLES, 2)).view(complex)
    on_palm = spots + (0.014 + 0.003j + jitter(0.009, _WRINKLES, 1)) * [-1, 1]
    wrinkles, creases = rng.uniform((16, 45), (40, 95)).tolist()
    stroke(np.concatenate([on_digits, on_palm]), wrinkles, cv2.LINE_8)
    stroke(web + rays, 1.6 * wrinkles, cv2.LINE_AA)

    digit, place, strength = _CREASES.T
    place = place + rng.normal(0, 0.06, len(place)) + rng.normal(0, 0.06, 5)[digit.astype(int)]
    centre, across = (_along(values, digit.astype(int), place)[:, None] for values in digits)
    span = np.linspace(-1, 1, 4) * (0.5 + 0.45 * strength[:, None])
    paths = centre + across * (span + jitter(0.05, len(place), 4) + jitter(0.08, len(place), 1) * span)
    for low, high in ((0, 0.55), (0.55, 0.85), (0.85, 1)):
        stroke(paths[(low < strength) & (strength <= high)], creases * high, cv2.LINE_AA)
    canvas[palm_box(side)] = 0
    return blur(canvas, 0.75 * scale)


def _layer(colour: np.ndarray, detail: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """A smooth colour, times fine detail around 200, times its share of each pixel."""
    gain = cv2.multiply(detail, cover, scale=1 / 255)
    if colour.ndim == 3:
        gain = cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB)
    return cv2.multiply(cv2.resize(colour, cover.shape), gain, scale=1 / 200)
