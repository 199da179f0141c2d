"""Runs a matcher over a set of palms."""

from collections.abc import Callable

import cv2
import numpy as np

from palmforge_models.matchers import Matcher
from palmforge_models.palms import Palms
from palmforge_models.parallel import chunks, thread_map, usable_cores
from palmforge_models.seeds import Rng, stream

Advance = Callable[[int], None]


def shake_matrix(rng: Rng, size: int, strength: float = 1.0) -> np.ndarray:
    """What a looser cropper would do: up to 5° of turn, 5% of scale, and 4 px in 128 of shift."""
    turn, scale, *shift = strength * rng.uniform(-1, 1, 4) * (5, 0.05, size / 32, size / 32)
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, turn, 1 + scale)
    matrix[:, 2] += shift
    return matrix


def move(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(image, matrix, image.shape[:2], borderMode=cv2.BORDER_REFLECT).reshape(image.shape)


def describe_all(matcher: Matcher, palms: Palms, advance: Advance, shake: bool = False) -> np.ndarray:
    """Every image's template. `advance(count)` hears of each batch, and may raise to stop."""
    cv2.setNumThreads(1)

    def read(number: int) -> np.ndarray:
        image = palms.image(number, matcher.size, matcher.channels)
        return move(image, shake_matrix(stream("shake", number), matcher.size)) if shake else image

    def describe(numbers: list[int]) -> np.ndarray:
        return matcher.describe(np.stack([read(number) for number in numbers]))

    templates = []
    for batch in thread_map(describe, chunks(range(len(palms)), 16), usable_cores()):
        templates.append(batch)
        advance(len(batch))
    return np.concatenate(templates)
