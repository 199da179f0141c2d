"""Lays captures of one palm over each other, and measures how they differed."""

from collections.abc import Sequence

import cv2
import numpy as np

from palmforge_models.capture.fields import GRID, affine_part, at_knots, warp
from palmforge_models.capture.strengths import KIOSK_SPREAD, Spread
from palmforge_models.drawing.filters import blur
from palmforge_models.palms import resize

_SIDE = 64
_LEAST_LIKENESS = 0.3
_LEAST_PAIRS = 8


def _lines(image: np.ndarray) -> np.ndarray:
    """Creases at an even contrast, whatever the light."""
    logs = np.log(resize(image, 2 * _SIDE).mean(axis=-1, dtype=np.float32) + 8)
    band = resize(blur(logs, 1) - blur(logs, 5), _SIDE)
    return cv2.addWeighted(band / (blur(np.abs(band), 8) + 1e-3), 25, band, 0, 128, dtype=cv2.CV_8U)


def align_captures(images: Sequence[np.ndarray]) -> dict[int, np.ndarray]:
    """By number, the displacement at each knot that lays a capture over the first, if their creases match."""
    first, moves = _lines(images[0]), {0: np.zeros_like(GRID)}
    for number, image in enumerate(images[1:], 1):
        lines = _lines(image)
        flow = cv2.calcOpticalFlowFarneback(first, lines, None, 0.5, 2, 17, 3, 5, 1.1, 0)
        move = at_knots(flow.transpose(2, 0, 1)) / _SIDE
        likeness = cv2.matchTemplate(warp(lines, GRID + move, _SIDE), first, cv2.TM_CCOEFF_NORMED)
        if likeness.item() > _LEAST_LIKENESS:
            moves[number] = move
    return moves


def fit_spread(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Spread:
    """From pairs of (y, x, channels) captures of one palm. Too few leave the `kiosk` preset as it is."""
    moves = [move for pair in pairs if (move := align_captures(pair).get(1)) is not None]
    if len(moves) < _LEAST_PAIRS:
        return KIOSK_SPREAD
    affine, bend = affine_part(np.array(moves))
    (xx, xy, x), (yx, yy, y) = affine.transpose(1, 2, 0)
    differences = {
        "turn": np.degrees(yx - xy) / 2,
        "scale": (xx + yy) / 2,
        "shift": np.r_[x, y],
        "stretch": np.r_[xx - yy, xy + yx] / 2,
        "bend": bend,
        "exposure": np.array([np.log((first.mean() + 1) / (second.mean() + 1)) for first, second in pairs]),
    }
    most = {name: schema["maximum"] for name, schema in Spread.model_json_schema()["properties"].items()}
    # The median difference of two normal draws is 0.95 of their standard deviation.
    fitted = {
        name: min(np.median(np.abs(values)) / 0.954, most[name]) for name, values in differences.items()
    }
    return KIOSK_SPREAD.model_copy(update={name: round(float(value), 4) for name, value in fitted.items()})
