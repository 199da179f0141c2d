"""Bare drawings of creases (Zhao et al., 2022)."""

import cv2
import numpy as np
from pydantic import Field

from palmforge_models.drawing.creases import draw_lines
from palmforge_models.drawing.skin import smooth_noise
from palmforge_models.methods.base import Materials, Shapes
from palmforge_models.methods.bezier.identities import CreaseMethod, CreaseOptions
from palmforge_models.painter import Brief
from palmforge_models.seeds import Rng


class BezierOptions(CreaseOptions):
    colour: bool = Field(False, description="As in the papers: each sample has its own ink and background.")


class Bezier(CreaseMethod[BezierOptions]):
    name = "bezier"
    Options = BezierOptions

    def __init__(self, materials: Materials, options: BezierOptions, seed: int) -> None:
        super().__init__(materials, options, seed)
        if options.colour:
            self.channels, self.paintings = 3, None

    def brief(self, row: np.ndarray, painting: int, rng: Rng, shapes: Shapes) -> Brief:
        lines = draw_lines(self.creases(row[0]), self.size)[..., None]
        if not self.options.colour:
            return Brief({"image": 255 - lines}, rng)
        clouds = cv2.merge([smooth_noise(rng, self.size, int(rng.integers(3, 24))) for _ in range(3)])
        background = rng.uniform(90, 230, 3) + clouds @ rng.normal(0, 10, (3, 3))
        image = background + lines / 255 * (rng.uniform(0, 110, 3) - background)
        return Brief({"image": image.clip(0, 255).astype(np.uint8)}, rng)
