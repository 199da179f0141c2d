"""Ways to say how alike two palms are."""

from typing import Protocol

import numpy as np


class Matcher(Protocol):
    size: int
    channels: int

    def describe(self, images: np.ndarray) -> np.ndarray:
        """A template for each (size, size, channels) uint8 image."""

    def compare(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The float32 similarity, from -1 to 1, of every template in `first` to every one in `second`."""
