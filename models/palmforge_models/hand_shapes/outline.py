"""From a hand's traits to its bones and outline. Points are complex: x + iy, in widths of the frame."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from palmforge_models.hands import layout

MM = 1 / 175
SHIFT = 4
THUMB, INDEX, MIDDLE, RING, LITTLE = range(5)
# Places along a digit, from its root to its tip. Joints are at the third and the fifth.
_ALONG = np.array([0.03, 0.18, 0.36, 0.51, 0.65, 0.8, 0.93, 1.0])
_BULGE = np.array([0, 0, 1, -0.5, 0.5, 0.3, 0, 0])
_CONTOURS = np.array([[1.15, 0.95, 0.98, 0.96, 0.98, 0.92, 0.78, 0.3], *[[1, 1, 1, 1, 1, 1, 0.92, 0.4]] * 4])
_FLEX = np.array([[-0.1, -0.3, -0.3, 0.1, 0.6, 0.8, 0.9, 0.9], *[_ALONG - 0.3] * 4])
_WIDTHS = np.array([1, 1, 0.95, 0.87])
_CORNER = complex(layout.PALM_LEFT, layout.PALM_TOP)
_KNUCKLES = _CORNER + layout.PALM_SIDE * np.array(layout.KNUCKLES) @ [1, 1j]
_ROOT_SHIFT = np.array([-0.5 - 2j, 0, 0.5, 1]) * MM
_TOUCHING = -3  # The angle between two tapering fingers that lie side by side.
_SIDE = len(_ALONG)
_STEPS = 3
# The outline starts with two points on the wrist. Then come a digit, and the points that lead to the next.
DIGITS = [slice(_STEPS * start, _STEPS * (start + 2 * _SIDE)) for start in (2, 21, 38, 55, 72)]


class Bones(NamedTuple):
    """Each is (..., digit, place along it). `across` reaches from the centre line to the right edge."""

    centres: np.ndarray
    across: np.ndarray


def bones(traits: Mapping[str, np.ndarray | float]) -> Bones:
    """The digits of one hand, or of many if the traits of `Shape` and `Gesture` are arrays."""

    def columns(*values: np.ndarray | complex) -> np.ndarray:
        return np.array(values).T

    lean, zero = traits["lean"], traits["lean"] * 0
    gaps = columns(*(traits["fan"] + traits[name] for name in ("index_gap", "ring_gap", "little_gap")))
    index, ring, little = np.maximum(gaps, _TOUCHING).T
    swing = np.minimum(traits["thumb"], lean - index - 6)  # The thumb stops at the index finger.
    angles = columns(swing, lean - index, lean, lean + ring, lean + ring + little)
    bends = columns(traits["thumb_bend"], traits["index_bend"], zero, zero, traits["little_bend"])
    extras = columns(
        traits["thumb_length"], traits["index_length"], zero, traits["ring_length"], traits["little_length"]
    )
    length, width, taper, joints, webs = (
        np.asarray(traits[name])[..., None] for name in ("length", "width", "taper", "joints", "webs")
    )
    # The thumb's knuckle swings about the wrist, so it rises as the thumb closes.
    thumb = (traits["thumb_x"] + 1j * (traits["thumb_y"] - 0.3 * (swing + 36))) * MM
    fingers = _KNUCKLES + _ROOT_SHIFT - 1j * MM * webs * np.exp(1j * np.radians(angles[..., INDEX:]))
    roots = np.concatenate([columns(thumb), fingers], -1)
    widths = np.concatenate([columns(traits["thumb_width"]), width * _WIDTHS], -1)

    turns = np.exp(1j * np.radians(angles[..., None] + bends[..., None] * _FLEX))
    steps = -1j * MM * turns * (length + extras)[..., None] * np.diff(_ALONG, prepend=0)
    profile = (1 - taper * _ALONG + joints * _BULGE)[..., None, :] * _CONTOURS
    across = turns * (MM / 2) * widths[..., None] * profile
    return Bones(roots[..., None] + steps.cumsum(-1), across)


def outline(traits: Mapping[str, np.ndarray | float], digits: Bones) -> np.ndarray:
    """A closed curve, clockwise from the thumb's side of the wrist, which lies just below the frame."""
    left, right = digits.centres - digits.across, digits.centres + digits.across
    wrist, inner, outer = (
        np.asarray(traits[name])[..., None] * MM for name in ("wrist_x", "thumb_edge", "little_edge")
    )
    # The thumb's web is a curve from the thumb's inner edge to the palm's, which closes as they meet.
    fork = right[..., THUMB, 1:2]
    opening = np.maximum(inner - fork.real, 0)
    crotch = fork.imag + 0.35 * opening
    right[..., THUMB, :1] = fork + opening * (0.4 + 0.4j)
    webs = (right[..., INDEX:LITTLE, 0] + left[..., MIDDLE:, 0]) / 2 + 2.5j * MM
    heel = (outer + wrist + 40 * MM) / 2
    after = [
        [inner - 0.01 + 1j * crotch, inner + 1j * (crotch + 1.3) / 3, inner + 0.6j],
        *([webs[..., gap, None]] for gap in range(3)),
        [outer - 0.004 + 0.65j, (outer + heel) / 2 + 0.82j, heel - 0.02 + 0.98j, wrist + 0.17 + 1.1j],
    ]
    parts = [wrist - 0.17 + 1.14j, left[..., THUMB, :1].real / 2 + wrist / 2 - 0.13 + 1.03j]
    for digit, points in enumerate(after):
        parts += [left[..., digit, :], right[..., digit, ::-1], *points]
    return _smooth(np.concatenate([*parts, wrist + 0.17 + 1.2j], -1))


def to_pixels(points: np.ndarray, side: int) -> np.ndarray:
    """OpenCV's coordinates, with `SHIFT` bits of fraction."""
    return (points[..., None].view(float) * (side << SHIFT) + (0.5 - 2 ** (SHIFT - 1))).astype(np.int32)


_T = (np.arange(_STEPS) + 0.5) / _STEPS
_SPLINE = np.array([(1 - _T) ** 2 / 2, 0.5 + _T - _T**2, _T**2 / 2], complex)


def _smooth(points: np.ndarray) -> np.ndarray:
    """The closed quadratic B-spline of the points."""
    windows = (np.arange(points.shape[-1])[:, None] + [-1, 0, 1]) % points.shape[-1]
    return (points[..., windows] @ _SPLINE).reshape(*points.shape[:-1], -1)
