"""An identity's skin, as a patchwork of learnt palms with their principal lines smoothed away."""

from functools import cache

import cv2
import numpy as np

from palmforge_models.capture.fields import KNOTS, spread
from palmforge_models.drawing.filters import blur
from palmforge_models.learnt_palms import SIDE
from palmforge_models.seeds import Rng

_PIECES = 3
_REACH = 14
_SQUARE = np.ones((5, 5), np.uint8)


class LearntSkin:
    def __init__(self, palms: np.ndarray) -> None:
        self._palms = palms
        self._bare = cache(self._remove_lines)

    def relief(self, rng: Rng, session: int) -> np.ndarray:
        """Grey levels around zero, 128 px. `rng` is the identity's, and picks the pieces and their places."""
        numbers = rng.integers(len(self._palms), size=_PIECES).tolist()
        corners = rng.integers(2 * _REACH + 1, size=(_PIECES, 2)).tolist()
        weights = np.square(spread(rng.random((_PIECES, KNOTS, KNOTS)), SIDE)) + np.float32(0.01)
        pieces = [
            self._bare(number)[session, y : y + SIDE, x : x + SIDE]
            for number, (y, x) in zip(numbers, corners, strict=True)
        ]
        return (weights * pieces).sum(axis=0) / np.sqrt(np.square(weights).sum(axis=0))

    def _remove_lines(self, number: int) -> np.ndarray:
        looks = 128 * np.log1p(self._palms[number], dtype=np.float32)
        details = [look - blur(look, 6) for look in looks]
        depth = blur(sum(details) / len(details), 1.2)  # type: ignore[arg-type]
        lines = blur(cv2.dilate((depth < -2 * depth.std()).astype(np.float32), _SQUARE), 1.2)
        bare = [detail - lines * blur(detail, 0.7) for detail in details]
        return np.pad(bare, ((0, 0), (_REACH, _REACH), (_REACH, _REACH)), "reflect")
