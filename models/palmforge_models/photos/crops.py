"""Ready palm crops."""

import cv2
import numpy as np

from palmforge_models.photos.quality import require_quality
from palmforge_models.photos.refusal import Reason, Refused, require_width

MAX_ASPECT = 1.3  # Just under a camera's 4:3, so that a whole photo is not taken for a crop.


def fit_crop(image: np.ndarray, size: int, mirror: bool) -> np.ndarray:
    """A crop at the stored size. One that already has it keeps its pixels. Raises `Refused`."""
    short, long = sorted(image.shape[:2])
    require_width(short, size)
    if long > MAX_ASPECT * short:
        raise Refused(
            Reason.NOT_A_CROP,
            f"The image is {image.shape[1]}×{image.shape[0]}, and a palm crop is about square. "
            "Import photos of whole hands with the kind `hand`.",
        )
    require_quality(image)
    if mirror:
        image = cv2.flip(image, 1)
    return cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA if long > size else cv2.INTER_CUBIC)
