"""Copies of a real hand photo as awkward cameras would take it. Each comes with where its keypoints went."""

import cv2
import numpy as np

from palmforge_models.hands.keypoints import KNUCKLES
from palmforge_models.photos.pixels import to_grey

PALM_OUTLINE = [0, 1, 2, *KNUCKLES]
# Gaps between two palm regions' knuckles, in palm widths. Two photos of one hand differ by about 0.03.
RIGHT, WRONG = 0.15, 0.25


def palm_width(points):
    return np.linalg.norm(points[KNUCKLES[0]] - points[KNUCKLES[-1]])


def gap(found, points):
    return np.linalg.norm(found[KNUCKLES] - points[KNUCKLES], axis=1).mean() / palm_width(points)


def cut(image, points, chosen, margin):
    corner = (points[chosen].min(axis=0) - margin).clip(min=0).astype(int)
    right, bottom = (points[chosen].max(axis=0) + margin).astype(int)
    return np.ascontiguousarray(image[corner[1] : bottom, corner[0] : right]), points - corner


def tight(image, points, rng):
    return cut(image, points, slice(None), 10)


def grey(image, points, rng):
    return to_grey(image), points


def close_up(image, points, rng):
    """The palm, and at most the roots of the fingers."""
    return cut(image, points, PALM_OUTLINE, rng.uniform(0.05, 0.3) * palm_width(points))


def far_away(image, points, rng):
    """A palm 55 to 80 px wide, which is a hand of about 100, somewhere in 12 million pixels."""
    scale = rng.uniform(55, 80) / palm_width(points)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    photo = cv2.resize(small[:1, :1], (4000, 3000))
    left, top = rng.integers(0, np.subtract((4000, 3000), small.shape[1::-1]))
    photo[top : top + small.shape[0], left : left + small.shape[1]] = small
    return photo, points * scale + (left, top)


def grey_on_clutter(image, points, rng):
    """The hand is cut from its plain ground by its colour."""
    skin = cv2.medianBlur((cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)[..., 1] > 134).astype(np.uint8), 7)
    cv2.fillConvexPoly(skin, cv2.convexHull(points[PALM_OUTLINE].astype(np.int32)), 1)
    share = cv2.GaussianBlur(skin.astype(np.float32), (0, 0), 1)
    return np.rint(share * to_grey(image) + (1 - share) * clutter(skin.shape, rng)).astype(np.uint8), points


def clutter(shape, rng):
    """Boxes, discs and bars of every size and grey."""
    ground = np.full(shape, 128, np.uint8)
    for size in np.geomspace(200, 8, rng.integers(60, 400)):
        place, level = rng.integers(0, shape[::-1]), int(rng.integers(256))
        end = (place + rng.normal(0, size, 2)).astype(int).tolist()
        match rng.integers(3):
            case 0:
                cv2.rectangle(ground, place.tolist(), end, level, -1)
            case 1:
                cv2.circle(ground, place.tolist(), int(size / 2), level, -1)
            case 2:
                cv2.line(ground, place.tolist(), end, level, int(size / 8) + 1)
    return (cv2.GaussianBlur(ground, (0, 0), 1) + rng.normal(0, 4, shape)).clip(0, 255)
