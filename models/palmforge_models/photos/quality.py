"""Refuses a palm that holds too little detail to be told from a stranger's."""

import cv2
import numpy as np

from palmforge_models.photos.pixels import to_grey
from palmforge_models.photos.refusal import Reason, Refused

SIDE = 128  # A crop is judged at this size, whatever size it has.
DARK, DIM, GLARING, WHITE = 30, 50, 230, 250  # Grey levels.
MAX_WHITE = 1 / 3
MIN_DETAIL = 0.03

_CYCLES = np.hypot(*np.indices((SIDE, SIDE))).clip(min=0.1) / 2
# In cycles across the palm: its folds and shading, its lines, and what is mostly the sensor's noise.
_BANDS = [np.exp(-0.5 * (np.log(_CYCLES / centre) / 0.22) ** 2).astype(np.float32) for centre in (4, 13, 40)]
# Turns the last band into a bound on the noise in the second. The margin keeps pure noise from passing.
_NOISE_IN_LINES = 1.2 * float(np.linalg.norm(_BANDS[1]) / np.linalg.norm(_BANDS[2]))


def require_quality(palm: np.ndarray) -> None:
    """Raise `Refused` as `too_dark`, `too_bright` or `blurred`. `palm` is a uint8 crop, grey or RGB."""
    grey = _at_side(palm)
    brightness, white = float(grey.mean()), float((grey >= WHITE).mean())
    if brightness >= DARK and white <= MAX_WHITE and detail(grey) >= MIN_DETAIL:
        return
    if brightness < DIM:
        raise Refused(Reason.TOO_DARK, "The palm is too dark to show its lines. Add light.")
    if brightness > GLARING or white > MAX_WHITE / 2:
        raise Refused(Reason.TOO_BRIGHT, "The palm is too bright to show its lines. Lower the exposure.")
    raise Refused(Reason.BLURRED, "The palm is too blurred to show its lines. Hold it still and in focus.")


def require_exposure(photo: np.ndarray) -> None:
    """Refuse a whole photo that is dark, or white, all over, before a hand is looked for in it."""
    step = max(1, min(photo.shape[:2]) // 300)
    grey = cv2.blur(to_grey(photo[::step, ::step]), (3, 3))  # Hot pixels and specks do not count.
    if grey.max() < DIM:
        raise Refused(Reason.TOO_DARK, "The photo is too dark to show a palm. Add light.")
    if grey.min() > GLARING:
        raise Refused(Reason.TOO_BRIGHT, "The photo is too bright to show a palm. Lower the exposure.")


def detail(palm: np.ndarray) -> float:
    """The contrast of a palm's lines above the noise.

    It is measured against both brightness and shading, so neither skin tone nor smooth skin reads as blur.
    Medians keep the edge of a shadow, or of the hand, from counting as lines.
    """
    grey = _at_side(palm)
    spectrum = cv2.dct(grey.astype(np.float32))
    shading, lines, noise = (
        float(np.median(abs(cv2.idct(spectrum * band)[8:-8:2, 8:-8:2]))) for band in _BANDS
    )
    signal = max(lines**2 - (_NOISE_IN_LINES * noise) ** 2, 0)
    return float(np.sqrt(signal / (max(shading, 0.5) * max(grey.mean(), 1))))


def _at_side(palm: np.ndarray) -> np.ndarray:
    method = cv2.INTER_AREA if len(palm) > SIDE else cv2.INTER_CUBIC
    return cv2.resize(to_grey(palm), (SIDE, SIDE), interpolation=method)
