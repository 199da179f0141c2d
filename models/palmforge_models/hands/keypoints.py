"""A hand's 21 keypoints, numbered as in MediaPipe, and the interface of whatever finds them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from palmforge_models.hands.warping import Pyramid, transform

WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE = 0, 5, 9, 13, 17
KNUCKLES = [INDEX_KNUCKLE, MIDDLE_KNUCKLE, RING_KNUCKLE, LITTLE_KNUCKLE]
MAX_HANDS = 4
LIKELY = 0.5


@dataclass(frozen=True)
class Hand:
    """`points` is (21, 2), in pixels. `right` is the models' belief, from 0 to 1, that it is a right hand."""

    points: np.ndarray
    right: float

    @classmethod
    def seen_in(cls, square: np.ndarray, points: np.ndarray, right: float) -> Hand:
        """From what the models report of one view, with `points` in its unit square."""
        mirrored = np.linalg.det(square[:, :2]) < 0
        return cls(transform(square, points), 1 - right if mirrored else right)

    @property
    def thumb_on_left(self) -> bool:
        """With the fingers up. True of a left palm, and of the back of a right hand."""
        index, little = self.points[[INDEX_KNUCKLE, LITTLE_KNUCKLE]] - self.points[WRIST]
        return bool(index[0] * little[1] - index[1] * little[0] > 0)

    @property
    def shows_palm(self) -> bool:
        return self.thumb_on_left == (self.right < 0.5)

    @property
    def length(self) -> float:
        """From the wrist to the middle knuckle."""
        return float(np.linalg.norm(self.points[MIDDLE_KNUCKLE] - self.points[WRIST]))

    @property
    def centre(self) -> np.ndarray:
        return (self.points[MIDDLE_KNUCKLE] + self.points[WRIST]) / 2


class HandFinder(Protocol):
    """Runs the two hand models. One finder serves any number of threads."""

    def find(self, photo: Pyramid, square: np.ndarray, least: float = LIKELY) -> list[Hand]:
        """Every hand in a square of a photo, where the detector's score is at least `least`."""
        ...

    def look(self, photo: Pyramid, square: np.ndarray) -> Hand | None:
        """The hand that stands upright in the square and about fills it."""
        ...
