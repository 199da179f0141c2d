"""From the bytes of an image file to upright 8-bit pixels."""

import io

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from palmforge_models.photos.formats import FORMATS
from palmforge_models.photos.pixels import drop_equal_channels
from palmforge_models.photos.refusal import Reason, Refused

MAX_PIXELS = 64_000_000
_DEEP_FORMATS = ("PNG", "TIFF", "PPM", "JPEG2000")
_PHOTOMETRIC, _WHITE_IS_ZERO, _SAMPLE_FORMAT, _SIGNED = 262, 0, 339, (2,)  # TIFF tags and values.

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def decode(data: bytes) -> np.ndarray:
    """The picture as a viewer shows it: EXIF rotation applied, and transparent parts black."""
    too_large = Refused(Reason.TOO_LARGE, f"The photo has more than {MAX_PIXELS:,} pixels.")
    try:
        with Image.open(io.BytesIO(data), formats=list(FORMATS)) as image:
            if image.width * image.height <= MAX_PIXELS:
                ImageOps.exif_transpose(image, in_place=True)
                return to_pixels(_with_low_bits(image, data))
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        pass
    except UnidentifiedImageError:
        raise Refused(Reason.UNREADABLE, "The file is not an image in a known format.") from None
    except Exception as error:  # What a damaged file makes Pillow raise is not documented.
        raise Refused(Reason.UNREADABLE, f"The image is damaged: {error}") from error
    raise too_large


def to_pixels(image: Image.Image) -> np.ndarray:
    tags = getattr(image, "tag_v2", {})
    if image.mode == "L" and tags.get(_SAMPLE_FORMAT) == _SIGNED:
        return np.asarray(image) ^ 128
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        grey = _to_eight_bits(np.where(values == image.info.get("transparency"), 0, values))
        return 255 - grey if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else grey
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return drop_equal_channels(np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB")))


def _with_low_bits(image: Image.Image, data: bytes) -> Image.Image:
    """Of 16-bit colour Pillow keeps the top byte, which is all but empty for a sensor of 14 bits or fewer."""
    if image.format not in _DEEP_FORMATS or image.mode not in ("RGB", "RGBA"):
        return image
    top = np.array(image)
    shown = top[..., 3:] > 0 if image.mode == "RGBA" else np.True_
    if (top[..., :3] * shown).max() > 64:
        return image
    deep = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if deep is None or deep.dtype != np.uint16 or deep.shape[:2] != top.shape[:2]:
        return image
    deep = deep[..., ::-1]
    if (
        np.abs((deep // 256).astype(np.int16) - top[..., :3]).max() > 1
    ):  # OpenCV misreads some layouts of TIFF.
        raise ValueError("its 16-bit layout is not read. Save it as PNG")
    top[..., :3] = _to_eight_bits(deep * shown)
    top[..., 3:] = top[..., 3:] / max(top[..., 3:].max(initial=0), 1) * 255  # It may have as few bits.
    return Image.fromarray(top)


def _to_eight_bits(values: np.ndarray) -> np.ndarray:
    """A file does not say how many of its bits the sensor filled: take the fewest that hold its values."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    low, top = float(values.min()), float(values.max())
    centred = -low > top / 8  # Signed values. A few just under zero are only noise in the black.
    if values.dtype.kind == "f" and max(top, -low) < 2:
        return np.rint(((values + 1) / 2 if centred else values).clip(0, 1) * 255).astype(np.uint8)
    depths = (8, 10, 12, 14, 16, 24, 32) if values.dtype.kind != "i" else (8, 10, 12, 14, 15, 16, 24, 31, 32)
    span = 2 * max(top, -low - 1) if centred else top
    step = 2.0 ** next((bits for bits in depths if span < 2**bits), 32) / 256
    return (values // np.float32(step) + 128 * centred).clip(0, 255).astype(np.uint8)
