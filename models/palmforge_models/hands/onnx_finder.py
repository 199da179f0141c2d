"""MediaPipe's hand pipeline on ONNX Runtime: a palm detector, then a landmark network on each palm."""

import numpy as np

from palmforge_models.hands.conversion import tflite_to_onnx
from palmforge_models.hands.keypoints import LIKELY, MAX_HANDS, Hand
from palmforge_models.hands.warping import Pyramid, square_at, transform, unit
from palmforge_models.hands.weights import Weights
from palmforge_models.sessions import open_session

DETECTOR_SIZE, LANDMARKER_SIZE = 192, 224


def _anchors(cells: int, each: int) -> np.ndarray:
    centres = (np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells
    return np.repeat(centres, each, axis=0)


ANCHORS = np.concatenate([_anchors(24, 2), _anchors(12, 6)])


class OnnxFinder:
    """The default `HandFinder`."""

    def __init__(self, weights: Weights) -> None:
        self.detector, self.landmarker = (open_session(tflite_to_onnx(model)) for model in weights)

    def find(self, photo: Pyramid, square: np.ndarray, least: float = LIKELY) -> list[Hand]:
        hands = (self.look(photo, around) for around in self._detect(photo, square, least))
        return [hand for hand in hands if hand]

    def look(self, photo: Pyramid, square: np.ndarray) -> Hand | None:
        points, present, right, _ = self.landmarker.run(None, _feed(photo.rgb_view(square, LANDMARKER_SIZE)))
        if present.item() < 0.5:
            return None
        return Hand.seen_in(square, points.reshape(21, 3)[:, :2] / LANDMARKER_SIZE, right.item())

    def _detect(self, photo: Pyramid, whole: np.ndarray, least: float) -> list[np.ndarray]:
        """The square around each hand, cut as MediaPipe cuts it."""
        offsets, logits = self.detector.run(None, _feed(photo.rgb_view(whole, DETECTOR_SIZE)))
        likely = np.flatnonzero(logits.ravel() > np.log(least / (1 - least)))
        likely = likely[np.argsort(-logits.ravel()[likely])]
        scores = 1 / (1 + np.exp(-logits.ravel()[likely]))
        # A row holds a box's centre, its size, and seven keypoints.
        palms = offsets[0, likely].reshape(-1, 9, 2) / DETECTOR_SIZE
        palms[:, [0, *range(2, 9)]] += ANCHORS[likely, None]
        squares: list[np.ndarray] = []
        while len(palms) and len(squares) < MAX_HANDS:
            same = _overlaps_first(palms[:, 0], palms[:, 1])
            palm = np.average(palms[same], axis=0, weights=scores[same])
            centre, _, wrist, _, knuckle = transform(whole, palm[:5])
            up, side = unit(knuckle - wrist), palm[1].max() * np.linalg.norm(whole[:, 0])
            squares.append(square_at(centre + up * side / 2, up, 2.6 * side))
            palms, scores = palms[~same], scores[~same]
        return squares


def _feed(view: np.ndarray) -> dict[str, np.ndarray]:
    return {"image": np.multiply(view.transpose(2, 0, 1)[None], 1 / 255, dtype=np.float32, order="C")}


def _overlaps_first(centres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    low, high = centres - sizes / 2, centres + sizes / 2
    shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(min=0).prod(axis=1)
    areas = sizes.prod(axis=1)
    same = shared > 0.3 * (areas + areas[0] - shared)
    same[0] = True
    return same
