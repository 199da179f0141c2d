"""Robust line orientation code (Jia, Huang and Zhang, 2008), on 128 px drawings of bright lines."""

from itertools import product

import cv2
import numpy as np

ORIENTATIONS = 6
CELLS = 32
_STRIDE, _MASK, _LINE_WIDTH, _SHIFT = 4, 16, 4, 2


def _line_masks() -> np.ndarray:
    """Each mask holds the same number of pixels: those nearest to a line through its centre."""
    y, x = np.mgrid[:_MASK, :_MASK].reshape(2, -1) - (_MASK - 1) / 2
    angles = np.arange(ORIENTATIONS)[:, None] * np.pi / ORIENTATIONS
    distance = np.abs(y * np.cos(angles) - x * np.sin(angles)).round(6)
    rank = distance.argsort(axis=1, kind="stable").argsort(axis=1)
    return (rank < _MASK * _LINE_WIDTH).astype(np.float32).T


_SPAN = _MASK // _STRIDE
_ROW = CELLS + _SPAN - 1
# A mask covers 4×4 cells. Here is a row for each of them and each orientation, and a column a pixel.
_PIECES = np.einsum("aybxo->aboyx", _line_masks().reshape(*(_SPAN, _STRIDE) * 2, -1)).reshape(-1, _STRIDE**2)
_PRECEDENCE = np.arange(ORIENTATIONS, dtype=np.float32)[::-1, None] / 8


def encode(drawing: np.ndarray) -> np.ndarray:
    """The winning orientation of each cell, (32, 32). Sums are whole numbers, and ties go to the first."""
    margin = (_MASK - _STRIDE) // 2
    padded = cv2.copyMakeBorder(drawing, margin, margin + _STRIDE, margin, margin, cv2.BORDER_CONSTANT)
    cells = padded.reshape(-1, _STRIDE, _ROW, _STRIDE).transpose(1, 3, 0, 2).astype(np.float32, order="C")
    pieces = (_PIECES @ cells.reshape(_STRIDE**2, -1)).reshape(_SPAN, _SPAN, ORIENTATIONS, -1)
    sums = _PRECEDENCE.repeat(CELLS * _ROW, axis=1)
    for y, x in product(range(_SPAN), repeat=2):
        sums += pieces[y, x, :, y * _ROW + x :][:, : CELLS * _ROW]
    best = (8 * sums.max(axis=0)).astype(np.int32)
    return (ORIENTATIONS - 1 - (best & 7)).astype(np.int8).reshape(CELLS, _ROW)[:, :CELLS]


def pack(codes: np.ndarray) -> np.ndarray:
    """Codes (..., 32, 32) as bit planes (..., 32 rows, 6 orientations) of uint32."""
    planes = codes[..., None, :] == np.arange(ORIENTATIONS)[:, None]
    return np.packbits(planes, axis=-1, bitorder="little").view("<u4")[..., 0]


def similarity(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Pixel-to-area agreement of packed codes, the best over shifts and both directions. Broadcasts."""
    return np.maximum(_pixel_to_area(first, second), _pixel_to_area(second, first))


def _pixel_to_area(pixels: np.ndarray, other: np.ndarray) -> np.ndarray:
    area = other | (other << 1) | (other >> 1)
    area[..., 1:, :] |= other[..., :-1, :]
    area[..., :-1, :] |= other[..., 1:, :]
    scores = []
    for dx in range(-_SHIFT, _SHIFT + 1):
        moved = pixels << dx if dx >= 0 else pixels >> -dx
        for dy in range(-_SHIFT, _SHIFT + 1):
            rows = CELLS - abs(dy)
            both = moved[..., max(dy, 0) :, :][..., :rows, :] & area[..., max(-dy, 0) :, :][..., :rows, :]
            hits = np.bitwise_count(both.view(np.uint64)).sum(axis=(-2, -1), dtype=np.uint16)
            scores.append(hits / (rows * (CELLS - abs(dx))))
    return np.max(scores, axis=0)
