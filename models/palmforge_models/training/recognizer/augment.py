"""Training's augmentation: the capture model, and Canny2Palm's border cutout."""

from collections.abc import Sequence

import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.fields import affine_part
from palmforge_models.capture.shot import draw_shot
from palmforge_models.capture.strengths import EFFECTS, strengths_of
from palmforge_models.seeds import Rng
from palmforge_models.training.config import RecognizerConfig

_MILD_SHARE = 0.125
"""So many images get only a little pose and light, since some captures are good."""


class Augmenter:
    def __init__(self, config: RecognizerConfig) -> None:
        self._cutout = config.border_cutout
        full = strengths_of(config.augmentation)
        self._camera = Camera(full, whole_hand=config.region == "hand")
        mild = {name: 0.4 * getattr(full, name) for name in EFFECTS} | {"share": 0}
        self._mild = full.model_copy(update=mild)

    def __call__(self, images: Sequence[np.ndarray], rng: Rng) -> dict[str, np.ndarray]:
        """The images, and the affine map that moved each, for a square from -1 to 1."""
        camera = self._camera
        shots = [
            draw_shot(self._mild if rng.random() < _MILD_SHARE else camera.strengths, rng) for _ in images
        ]
        seen = np.stack(list(map(camera.take, images, shots)))
        for number in np.flatnonzero(rng.random(len(seen)) < self._cutout):
            for turn, depth in enumerate(rng.integers(seen.shape[1] // 4 + 1, size=4)):
                np.rot90(seen[number], turn)[:depth] = 0
        poses = affine_part(np.stack([camera.places(shot) for shot in shots]))[0] * (1, 1, 2)
        return {"image": seen, "pose": poses.astype(np.float32)}
