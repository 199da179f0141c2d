"""Affine maps, as 2×3 matrices on coordinates in which the centre of the first pixel is (0.5, 0.5)."""

import cv2
import numpy as np

UP = np.array([0, -1])


def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ matrix[:, :2].T + matrix[:, 2]


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def square_at(centre: np.ndarray, up: np.ndarray, side: float, mirrored: bool = False) -> np.ndarray:
    """The map from the unit square onto the square of a photo whose top faces the unit vector `up`."""
    across = np.array([-up[1], up[0]]) * (-1 if mirrored else 1)
    return np.column_stack([across * side, -up * side, centre + (up - across) * side / 2])


def fit_similarity(source: np.ndarray, target: np.ndarray, mirrored: bool) -> np.ndarray:
    """The least-squares turn, scale and shift from `source` points, mirrored if asked, to `target` points."""
    flip = -1 if mirrored else 1
    turn, shift = np.polyfit(source @ [flip, 1j], target @ [1, 1j], 1)
    return np.array([[flip * turn.real, -turn.imag, shift.real], [flip * turn.imag, turn.real, shift.imag]])


class Pyramid:
    """An image and its halvings, made as needed, so that a small view of a huge photo is cheap and smooth."""

    def __init__(self, image: np.ndarray, fill: list[float] | None = None, stretch: bool = False) -> None:
        """`fill` is the colour beyond the image: by default, the usual colour of its edge.

        `stretch` draws the edge outwards instead, which makes the stumps of cut-off fingers into fingers.
        """
        self._border = cv2.BORDER_REPLICATE if stretch else cv2.BORDER_CONSTANT
        self.levels = [image]
        edge = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
        self.fill = fill or np.median(edge, axis=0).ravel().tolist()

    def view(self, square: np.ndarray, size: int, oversample: int = 1) -> np.ndarray:
        """Render the part of the image onto which the matrix `square` maps the unit square.

        With `oversample` above 1, each pixel is the mean of that many cubic samples a side: fine lines then
        do not alias.
        """
        side = size * oversample
        step = np.linalg.norm(square[:, :2], 2) / side
        level = max(0, int(np.log2(step) + 0.5))
        matrix = square / [side, side, 1]
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV puts pixel centres on whole numbers.
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if oversample > 1 else cv2.INTER_LINEAR)
        view = cv2.warpAffine(
            self._level(level),
            matrix / 2**level,
            (side, side),
            flags=flags,
            borderMode=self._border,
            borderValue=self.fill,
        )
        return cv2.resize(view, (size, size), interpolation=cv2.INTER_AREA)

    def rgb_view(self, square: np.ndarray, size: int) -> np.ndarray:
        view = self.view(square, size)
        return cv2.cvtColor(view, cv2.COLOR_GRAY2RGB) if view.ndim == 2 else view

    def whole(self, zoom: float = 1, up: np.ndarray = UP) -> np.ndarray:
        """The square around the image, enlarged `zoom` times."""
        height, width = self.levels[0].shape[:2]
        return square_at(np.array([width, height]) / 2, up, zoom * max(height, width))

    def _level(self, level: int) -> np.ndarray:
        while len(self.levels) <= level:
            self.levels.append(cv2.pyrDown(self.levels[-1]))
        return self.levels[level]
