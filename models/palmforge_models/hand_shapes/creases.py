"""The lines of a hand outside its palm region: creases at the joints, and fine wrinkles."""

import cv2
import numpy as np

from palmforge_models.drawing.filters import blur
from palmforge_models.hand_shapes.outline import INDEX, SHIFT, THUMB, Bones, to_pixels
from palmforge_models.hands.layout import palm_box
from palmforge_models.seeds import Rng

DRAWN_SIDE = 256
"""The size at which a crease is a pixel wide. Smaller hands are shrunk from it."""
# Joint creases, as digit, place along it and strength. Those at a root and a middle joint come in pairs.
_FINGER_CREASES = ((-0.15, 1.0), (0.25, 0.6), (1.85, 0.8), (2.1, 1.0), (2.3, 0.4), (4.0, 0.9), (4.2, 0.3))
_THUMB_CREASES = ((-0.2, 0.7), (0.3, 0.5), (2.5, 1.0), (2.8, 0.6))
_CREASES = np.array(
    [(THUMB, *crease) for crease in _THUMB_CREASES]
    + [(finger, *crease) for finger in range(INDEX, 5) for crease in _FINGER_CREASES]
)
_WRINKLES = 100


def _along(values: np.ndarray, digit: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Centres or widths between the places at which bones have them."""
    before = place.astype(int)
    return values[digit, before] + (place - before) * (values[digit, before + 1] - values[digit, before])


def draw_creases(digits: Bones, side: int, rng: Rng) -> np.ndarray:
    """The depth of joint creases and fine wrinkles, out of 255."""
    canvas, scale = np.zeros((side, side), np.uint8), side / DRAWN_SIDE

    def stroke(paths: np.ndarray, depth: float, line: int) -> None:
        cv2.polylines(canvas, list(to_pixels(paths, side)), False, depth, round(scale), line, SHIFT)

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
    spots = rng.uniform((0.3, 0.55), (0.86, 1.0), (_WRINKLES // 2, 2)).view(complex)
    on_palm = spots + (0.014 + 0.003j + jitter(0.009, len(spots), 1)) * [-1, 1]
    spots = rng.uniform((0.28, 0.84), (0.6, 1.0), (20, 2)).view(complex)
    on_heel = spots + (0.035 - 0.008j + jitter(0.008, len(spots), 1)) * [-1, 1]
    wrinkles, creases = rng.uniform((20, 55), (48, 115)).tolist()
    stroke(np.concatenate([on_digits, on_palm, on_heel]), wrinkles, cv2.LINE_8)
    stroke(web + rays, 1.6 * wrinkles, cv2.LINE_AA)

    digit, place, strength = _CREASES.T
    place = place + rng.normal(0, 0.06, len(place)) + rng.normal(0, 0.06, 5)[digit.astype(int)]
    centre, across = (_along(values, digit.astype(int), place)[:, None] for values in digits)
    span = np.linspace(-1, 1, 4) * (0.5 + 0.45 * strength[:, None])
    paths = centre + across * (span + jitter(0.05, len(place), 4) + jitter(0.08, len(place), 1) * span)
    for low, high in ((0, 0.55), (0.55, 0.85), (0.85, 1)):
        stroke(paths[(low < strength) & (strength <= high)], creases * high, cv2.LINE_AA)
    canvas[palm_box(side)] = 0
    return blur(canvas, 0.7 * scale)
