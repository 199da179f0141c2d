"""From a photo of a hand to its palm region and normalised frame, the same at import and at deployment."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from palmforge_models.errors import InputError
from palmforge_models.hands import layout
from palmforge_models.hands.keypoints import KNUCKLES, HandFinder
from palmforge_models.hands.search import locate_hand
from palmforge_models.hands.warping import Pyramid, fit_similarity, transform
from palmforge_models.hands.weights import load_weights
from palmforge_models.photos.decoding import decode, to_pixels
from palmforge_models.photos.pixels import drop_equal_channels
from palmforge_models.photos.quality import SIDE, require_exposure, require_quality
from palmforge_models.photos.refusal import Reason, Refused, require_width

Photo = str | os.PathLike[str] | bytes | Image.Image | np.ndarray
RUNTIME_SETTING = "PALMFORGE_HAND_RUNTIME"
MIN_VISIBLE = 0.8  # The share of the palm region that must lie inside the photo.
# The frame's unit square, in units of the palm region.
FRAME = np.array([[1, 0, -layout.PALM_LEFT], [0, 1, -layout.PALM_TOP], [0, 0, layout.PALM_SIDE]])


@dataclass(frozen=True)
class AlignedHand:
    """A hand in the one layout. Both images are 2-D if the photo was grey, and RGB otherwise."""

    palm: np.ndarray
    frame: np.ndarray
    hand: Literal["left", "right"]
    keypoints: np.ndarray  # (21, 2): x and y in the upright photo.


def align(image: Photo, size: int = 128) -> np.ndarray:
    """The palm region of a photo, exactly as an import stores it.

    `image` is a path, a file's bytes, a Pillow image, or a uint8 array (grey or RGB). Raises `Refused`, with
    the reason that an import would give, if the photo does not show one palm.
    """
    return align_hand(read_photo(image), size).palm


def align_hand(
    image: np.ndarray, size: int = 128, frame_size: int = 256, finder: HandFinder | None = None
) -> AlignedHand:
    if min(size, frame_size) < 1:
        raise InputError("The size must be at least 1 pixel.")
    require_width(min(image.shape[:2]), size)
    require_exposure(image)
    photo = Pyramid(image)
    hand = locate_hand(finder or hand_finder(), photo)
    if not hand.shows_palm:
        raise Refused(Reason.BACK_OF_HAND, "The photo shows the back of a hand.")
    # The knuckles alone: the wrist's keypoint wanders when it is out of the picture or under a sleeve.
    palm = fit_similarity(np.array(layout.KNUCKLES), hand.points[KNUCKLES], mirrored=not hand.thumb_on_left)
    require_width(float(np.linalg.norm(palm[:, 0])), size)
    if (visible := _visible_share(palm, image)) < MIN_VISIBLE:
        raise Refused(Reason.PALM_CUT_OFF, f"Only {visible:.0%} of the palm region is inside the photo.")
    require_quality(photo.view(palm, SIDE, oversample=2))
    return AlignedHand(
        palm=photo.view(palm, size, oversample=2),
        frame=photo.view(palm @ FRAME / layout.PALM_SIDE, frame_size, oversample=2),
        hand="left" if hand.thumb_on_left else "right",
        keypoints=hand.points,
    )


@cache
def hand_finder() -> HandFinder:
    """The process's finder, on the runtime that PALMFORGE_HAND_RUNTIME names."""
    match os.environ.get(RUNTIME_SETTING) or "onnx":
        case "onnx":
            from palmforge_models.hands.onnx_finder import OnnxFinder

            return OnnxFinder(load_weights())
        case "mediapipe":
            from palmforge_models.hands.mediapipe_finder import MediaPipeFinder

            return MediaPipeFinder(load_weights())
        case other:
            raise InputError(f"{RUNTIME_SETTING} is {other!r}; it must be onnx or mediapipe.")


def _visible_share(square: np.ndarray, image: np.ndarray) -> float:
    points = transform(square, (np.indices((16, 16)).reshape(2, -1).T + 0.5) / 16)
    return float(((points >= 0) & (points <= image.shape[1::-1])).all(axis=1).mean())


def read_photo(image: Photo) -> np.ndarray:
    """The upright uint8 pixels of anything that `align` takes."""
    if isinstance(image, Image.Image):
        return to_pixels(ImageOps.exif_transpose(image))
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
            raise InputError(
                f"An image array must be uint8, shaped (height, width) or (height, width, 3) in RGB order; "
                f"this one is {image.dtype}, shaped {image.shape}."
            )
        return np.ascontiguousarray(drop_equal_channels(image))
    return decode(image if isinstance(image, bytes) else Path(image).read_bytes())
