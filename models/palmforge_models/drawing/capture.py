"""A random pose, for generator training."""

import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.fields import warp
from palmforge_models.capture.shot import draw_shot
from palmforge_models.capture.strengths import KIOSK
from palmforge_models.seeds import Rng

__all__ = ["sample_pose", "warp"]


def sample_pose(rng: Rng) -> np.ndarray:
    return Camera(KIOSK).places(draw_shot(KIOSK, rng))
