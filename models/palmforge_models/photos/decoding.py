"""From the bytes of an image file to upright 8-bit pixels."""

import io

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from palmforge_models.photos.formats import FORMATS
from palmforge_models.photos.pixels import drop_equal_channels
from palmforge_models.photos.refusal import Reason, Refused

MAX_PIXELS = 64_000_000

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def decode(data: bytes) -> np.ndarray:
    """The picture as a viewer shows it: EXIF rotation applied, and transparent parts black."""
    too_large = Refused(Reason.TOO_LARGE, f"The photo has more than {MAX_PIXELS:,} pixels.")
    try:
        with Image.open(io.BytesIO(data), formats=list(FORMATS)) as image:
            if image.width * image.height <= MAX_PIXELS:
                ImageOps.exif_transpose(image, in_place=True)
                return to_pixels(image)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        pass
    except UnidentifiedImageError:
        raise Refused(Reason.UNREADABLE, "The file is not an image in a known format.") from None
    except Exception as error:  # What a damaged file makes Pillow raise is not documented.
        raise Refused(Reason.UNREADABLE, f"The image is damaged: {error}") from error
    raise too_large


def to_pixels(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        return _to_eight_bits(np.asarray(image))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return drop_equal_channels(np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB")))


def _to_eight_bits(values: np.ndarray) -> np.ndarray:
    """Sensors store 10 or 12 bits in 16, which would come out black if all 16 were taken as the range."""
    top = float(values.max())
    if values.dtype.kind == "f" and top <= 1:
        return np.rint(values.clip(min=0) * 255).astype(np.uint8)
    spare_bits = next((bits for bits in (0, 2, 4, 8) if top < 256 << bits), 24)
    return (values.clip(min=0) // (1 << spare_bits)).astype(np.uint8)
