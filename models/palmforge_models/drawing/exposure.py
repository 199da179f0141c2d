"""How a drawn palm looks in one session, for models that hold no learnt palms."""

import cv2
import numpy as np

from palmforge_models.drawing.creases import sample_wrinkles
from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import BROAD, draw_folds, enlarge, smooth_noise, white_noise
from palmforge_models.seeds import Rng


def expose(relief: np.ndarray, rng: Rng, gain: float = 1.0) -> np.ndarray:
    """One capture of a relief, around mid-grey.

    Coarse shading changes a lot and fine lines little, as between real sessions. That balance is what a
    recogniser learns to trust, and it decides how well the data transfers.
    """
    side = len(relief)
    view = relief * (1 + 0.3 * smooth_noise(rng, side, 5))
    focus, across, along = (smooth_noise(rng, side, 3) for _ in range(3))
    soft = blur(view, 1.4)
    view += 0.35 * focus * (view - soft)
    # Slanting light brightens one wall of a crease and darkens the other.
    view += 0.18 * (across * cv2.Sobel(soft, -1, 1, 0) + along * cv2.Sobel(soft, -1, 0, 1))
    broad = rng.uniform(0, 30) * draw_folds(sample_wrinkles(rng, 8, lengths=(0.3, 0.8)))
    broad += 7 * smooth_noise(rng, BROAD, 5) + rng.uniform(0.7, 1.7) * smooth_noise(rng, BROAD, 16)
    broad += rng.uniform(0.5, 1.4) * white_noise(rng, BROAD)
    view += enlarge(broad, side) + rng.uniform(1.4, 2.2) * white_noise(rng, side)
    view = blur(view, rng.uniform(0.5, 0.8))
    return cv2.addWeighted(view, gain, view, 0, 128, dtype=cv2.CV_8U)
