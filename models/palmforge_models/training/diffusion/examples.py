"""Training examples: four captures of one real palm, laid over each other, as logarithms of their light."""

from functools import cache, lru_cache, partial

import cv2
import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.fields import warp
from palmforge_models.capture.fitting import align_captures
from palmforge_models.capture.shot import draw_shot
from palmforge_models.capture.strengths import Strengths
from palmforge_models.palms import Palms
from palmforge_models.seeds import Rng, stream
from palmforge_models.training.population import across_sessions, by_palm

_MOST_CAPTURES = 20
_CACHED_BYTES = 2**29
_LOGS = np.log(np.arange(256, dtype=np.float32) + 4)
# Each example is moved and bent a little, so that no palm is ever seen twice alike.
_MOVER = Camera(Strengths(pose=0.4, bend=0.75))


class Examples:
    def __init__(self, palms: Palms, side: int, channels: int) -> None:
        self._sessions, self._groups, self._side = palms.rows["session"], by_palm(palms), side
        read = partial(palms.image, size=side, channels=channels)
        self._image = lru_cache(_CACHED_BYTES // (side**2 * channels))(read)
        self._aligned = cache(self._align)

    def __len__(self) -> int:
        return len(self._groups)

    def draw(self, rng: Rng, count: int) -> np.ndarray:
        """(count, 4, y, x, channels): two captures of one session, then two of another, each of mean 0."""
        return np.stack([self._example(palm, rng) for palm in rng.integers(len(self), size=count).tolist()])

    def _example(self, palm: int, rng: Rng) -> np.ndarray:
        moves = self._aligned(palm)
        numbers = np.array(list(moves))
        chosen = [
            half[n % len(half)]
            for half in across_sessions(numbers, self._sessions[numbers], rng)
            for n in (0, 1)
        ]
        places = _MOVER.places(draw_shot(_MOVER.strengths, rng))
        logs = (cv2.LUT(self._image(number), _LOGS).reshape(self._side, self._side, -1) for number in chosen)
        moved = np.stack(
            [
                warp(log, places + moves[n], self._side, sharp=True)
                for log, n in zip(logs, chosen, strict=True)
            ]
        )
        return moved - moved.mean(axis=(1, 2), keepdims=True)

    def _align(self, palm: int) -> dict[int, np.ndarray]:
        """By image number, the displacement that lays each capture over the palm's mean pose."""
        numbers = stream("captures", palm).permutation(self._groups[palm])[:_MOST_CAPTURES].tolist()
        moves = align_captures([self._image(number) for number in numbers])
        mean = np.mean(list(moves.values()), axis=0)
        return {numbers[place]: move - mean for place, move in moves.items()}
