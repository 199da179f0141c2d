"""An image is a uint8 array: (height, width) if it is grey, (height, width, 3) if it is RGB."""

import hashlib

import cv2
import numpy as np


def drop_equal_channels(image: np.ndarray) -> np.ndarray:
    """A grey picture as a 2-D array, however it was stored. A colour picture is returned as it is."""
    if image.ndim == 2:
        return image
    for part in (image[::16, ::16], image):  # The sample settles it at once for a colour photo.
        if (part != part[..., :1]).any():
            return image
    return np.ascontiguousarray(image[..., 0])


def to_grey(image: np.ndarray) -> np.ndarray:
    if image.ndim == 3 and image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return image.reshape(image.shape[:2])


def pixel_digest(image: np.ndarray) -> str:
    """16 hex digits that name the pixels, whatever file format or channel count they came in."""
    pixels = np.ascontiguousarray(drop_equal_channels(image))
    digest = hashlib.sha256("x".join(map(str, pixels.shape)).encode())
    digest.update(pixels.data)
    return digest.hexdigest()[:16]
