"""One lighting for all training images, for generators that have no latent to account for theirs.

Light that a generator cannot know is most of its L1 loss, and drowns the creases that it could learn.
"""

import numpy as np

from palmforge_models.drawing.filters import blur
from palmforge_models.palms import resize

_SIDE, _SIGMA = 32, 2


class EvenLight:
    """Gives the palm in `box` the mean lighting of the (n, y, x, channels) `images`."""

    def __init__(self, images: np.ndarray, box: tuple[slice, slice]) -> None:
        self._box = box
        self._light = np.mean([self._light_of(image) for image in images], axis=0)

    def _light_of(self, image: np.ndarray) -> np.ndarray:
        return 1 + blur(resize(image[self._box].mean(axis=-1, dtype=np.float32), _SIDE), _SIGMA)

    def __call__(self, image: np.ndarray) -> np.ndarray:
        gain = resize(self._light / self._light_of(image), len(image[self._box]))
        around = np.pad(gain, [(side.start, len(image) - side.stop) for side in self._box], mode="edge")
        return (image * around[..., None]).round().clip(0, 255).astype(np.uint8)
