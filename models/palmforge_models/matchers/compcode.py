"""Competitive code (Kong and Zhang, 2004)."""

import itertools

import cv2
import numpy as np

_ORIENTATIONS = 6
_SHIFT = 4  # In cells of two pixels.
_BLOCK = 1024
# Three ±1 bits an orientation, chosen so that the bits that differ count the angular distance.
_BITS = np.where((np.arange(_ORIENTATIONS)[:, None] - np.arange(3)) % _ORIENTATIONS < 3, 1, -1).astype(
    np.int8
)


def _gabor(step: int) -> np.ndarray:
    kernel = cv2.getGaborKernel((25, 25), 3.2, np.pi * step / _ORIENTATIONS, 11, 0.6, 0, cv2.CV_32F)
    envelope = cv2.getGaborKernel((25, 25), 3.2, np.pi * step / _ORIENTATIONS, 1e9, 0.6, 0, cv2.CV_32F)
    return kernel - envelope * kernel.sum() / envelope.sum()


_KERNELS = [_gabor(step) for step in range(_ORIENTATIONS)]


class CompCode:
    """The darkest of six Gabor orientations at every second pixel, compared at shifts of up to 8 px."""

    size, channels = 128, 1

    def describe(self, images: np.ndarray) -> np.ndarray:
        responses = np.array(
            [[cv2.filter2D(image, cv2.CV_32F, kernel)[::2, ::2] for kernel in _KERNELS] for image in images]
        )
        return _BITS[responses.argmin(axis=1)]

    def compare(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """1 for equal codes, about 0 for unrelated ones. Each shift is one matrix product."""
        inner = first.shape[1] - 2 * _SHIFT

        def window(codes: np.ndarray, y: int, x: int) -> np.ndarray:
            return codes[:, y : y + inner, x : x + inner].astype(np.float32).reshape(len(codes), -1)

        best = np.full((len(first), len(second)), -np.inf, np.float32)
        for row, column in itertools.product(range(0, len(first), _BLOCK), range(0, len(second), _BLOCK)):
            block = best[row : row + _BLOCK, column : column + _BLOCK]
            fixed = window(first[row : row + _BLOCK], _SHIFT, _SHIFT)
            for y, x in itertools.product(range(2 * _SHIFT + 1), repeat=2):
                np.maximum(block, fixed @ window(second[column : column + _BLOCK], y, x).T, out=block)
        return best / np.float32(inner * inner * 3)
