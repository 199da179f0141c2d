"""Images as files: single pictures and contact sheets."""

from collections.abc import Sequence

import cv2
import numpy as np

_PARAMETERS = {"jpg": [cv2.IMWRITE_JPEG_QUALITY, 95], "png": []}


def encode_image(image: np.ndarray, image_format: str) -> bytes:
    """A (y, x, channels) grey or RGB image as `jpg` or `png`."""
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.shape[-1] == 3 else image
    return cv2.imencode(f".{image_format}", pixels, _PARAMETERS[image_format])[1].tobytes()


def contact_sheet(images: Sequence[np.ndarray] | np.ndarray, columns: int) -> bytes:
    """A PNG of equally sized (y, x, channels) images in reading order, on white."""
    tiles = np.pad(
        np.asarray(images), ((0, -len(images) % columns), (1, 1), (1, 1), (0, 0)), constant_values=255
    )
    _, height, width, channels = tiles.shape
    grid = tiles.reshape(-1, columns, height, width, channels).swapaxes(1, 2)
    return encode_image(grid.reshape(-1, columns * width, channels), "png")
