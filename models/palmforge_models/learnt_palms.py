"""Palms of nobody, sampled once from a diffusion model, that the other methods use as donors and skin."""

from pathlib import Path

import numpy as np
from PIL import Image

from palmforge_models.card import LEARNT_PALMS
from palmforge_models.errors import InputError

SIDE, SESSIONS = 128, 2
NONE = np.empty((0, SESSIONS, SIDE, SIDE), np.uint8)


def write_learnt_palms(palms: np.ndarray, folder: Path) -> None:
    """(palm, session, y, x) grey bytes, as one picture with a row for each palm."""
    Image.fromarray(palms.swapaxes(1, 2).reshape(-1, SESSIONS * SIDE)).save(
        folder / LEARNT_PALMS, quality=88, optimize=True
    )


def read_learnt_palms(folder: Path, count: int) -> np.ndarray:
    if not count:
        return NONE
    try:
        with Image.open(folder / LEARNT_PALMS, formats=["JPEG"]) as picture:
            if (picture.size, picture.mode) != ((SESSIONS * SIDE, count * SIDE), "L"):
                raise InputError(f"{LEARNT_PALMS} does not hold the {count} palms that the card promises.")
            return np.asarray(picture).reshape(count, SIDE, SESSIONS, SIDE).swapaxes(1, 2)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"The model's {LEARNT_PALMS} is missing or damaged.") from error
