"""Whether two crops show one palm, from their lines alone. With no trained model, the scale never changes."""

import itertools

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from palmforge_models.photos.pixels import to_grey

# Strangers score about 0.2, and the likest pair in thousands 0.36. Good photos of one palm score 0.5 to 0.8.
SURE, POSSIBLE = 0.45, 0.31
SIDE, BLOCK, REACH, SHIFT = 64, 14, 14, 9  # In pixels of a line map.
_CORNERS = np.array(list(itertools.product(range(4, SIDE - BLOCK, BLOCK), repeat=2)))
_POSES = [
    scale * np.exp(1j * np.radians(degrees))
    for scale in (0.91, 0.955, 1, 1.045, 1.09)
    for degrees in range(-9, 10, 3)
]
# How far each pose moves each block, as an offset into that block's table of correlations.
_MOVES = np.outer(np.subtract(_POSES, 1), (_CORNERS + (BLOCK - SIDE) / 2) @ [1, 1j])
_ROWS, _COLUMNS = (np.rint(part).astype(int) + REACH - SHIFT for part in (_MOVES.real, _MOVES.imag))


def line_map(palm: np.ndarray) -> np.ndarray:
    """A crop's lines, with the light taken out and the same contrast everywhere."""
    grey = cv2.resize(to_grey(palm).astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    lines = cv2.GaussianBlur(grey, (0, 0), 0.6) - cv2.GaussianBlur(grey, (0, 0), 1.3)
    return lines / np.sqrt(cv2.GaussianBlur(lines * lines, (0, 0), 2.5) + 0.01)


def sketch(lines: np.ndarray) -> np.ndarray:
    """Which way the lines run in each part of a palm: a short vector, good only for finding candidates."""
    down, across = cv2.Sobel(lines, cv2.CV_32F, 0, 1), cv2.Sobel(lines, cv2.CV_32F, 1, 0)
    directions = cv2.GaussianBlur(cv2.merge([across * across - down * down, 2 * across * down]), (0, 0), 2)
    return cv2.resize(directions, (12, 12), interpolation=cv2.INTER_AREA).ravel()


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The mean correlation of 16 blocks, under the best turn, scale and shift, with a pixel's play each."""
    middle = first[8:-8, 8:-8]
    if (whole := float(cv2.matchTemplate(second, middle, cv2.TM_CCORR).max()) / middle.size) >= SURE:
        return whole  # A shift alone settles most true pairs, in a twentieth of the time.
    padded, window = np.pad(second, REACH), BLOCK + 2 * REACH
    tables = [
        cv2.matchTemplate(
            padded[y : y + window, x : x + window], first[y : y + BLOCK, x : x + BLOCK], cv2.TM_CCORR
        )
        for y, x in _CORNERS
    ]
    loose = np.array([cv2.dilate(table, np.ones((2, 2), np.uint8)) for table in tables])
    shifts = sliding_window_view(loose, (2 * SHIFT + 1, 2 * SHIFT + 1), axis=(1, 2))
    return float(shifts[np.arange(len(_CORNERS)), _ROWS, _COLUMNS].mean(axis=1).max()) / BLOCK**2
