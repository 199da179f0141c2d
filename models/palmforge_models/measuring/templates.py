"""Runs a matcher over a set of palms."""

from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from pathlib import Path
from tempfile import SpooledTemporaryFile

import cv2
import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.machine import allowed_cores
from palmforge_models.matchers import Matcher
from palmforge_models.palms import Palms
from palmforge_models.parallel import thread_map
from palmforge_models.seeds import Rng, stream

Advance = Callable[[int], None]
"""Hears of each batch of work, and may raise to stop."""
_BYTES_IN_MEMORY = 2**28


def shake_matrix(rng: Rng, size: int, strength: float = 1.0) -> np.ndarray:
    """What a looser cropper would do: up to 5° of turn, 5% of scale, and 4 px in 128 of shift."""
    turn, scale, *shift = strength * rng.uniform(-1, 1, 4) * (5, 0.05, size / 32, size / 32)
    matrix = cv2.getRotationMatrix2D(((size - 1) / 2,) * 2, turn, 1 + scale)
    matrix[:, 2] += shift
    return matrix


def move(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(image, matrix, image.shape[:2], borderMode=cv2.BORDER_REFLECT).reshape(image.shape)


def describe_all(
    matcher: Matcher, palms: Palms, advance: Advance, shake: bool = False, camera: Camera | None = None
) -> Iterator[np.ndarray]:
    """Every image's template, in batches. An image is shaken or captured alike for every matcher."""
    cv2.setNumThreads(1)

    def read(number: int) -> np.ndarray:
        image = palms.image(number, matcher.size, matcher.channels)
        return move(image, shake_matrix(stream("shake", number), matcher.size)) if shake else image

    def describe(numbers: tuple[int, ...]) -> np.ndarray:
        images = np.stack([read(number) for number in numbers])
        if camera:
            images = camera.capture(images, [stream("condition", number) for number in numbers])
        return matcher.describe(images)

    for batch in thread_map(describe, batched(range(len(palms)), 16), allowed_cores()):
        advance(len(batch))
        yield batch


class Templates:
    """Templates by image number. Many wait in a nameless file in `folder`, so memory does not grow."""

    def __init__(self, batches: Iterable[np.ndarray], folder: Path) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        try:
            for batch in batches:
                self._file.write(batch.tobytes())
                self._one = batch[0]
        except BaseException:
            self.close()
            raise

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        templates = np.empty((len(numbers), *self._one.shape), self._one.dtype)
        for template, number in zip(templates, numbers.tolist(), strict=True):
            self._file.seek(number * template.nbytes)
            self._file.readinto(template)
        return templates

    def close(self) -> None:
        self._file.close()
