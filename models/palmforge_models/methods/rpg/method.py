"""RPG-Palm (Shen et al., 2023)."""

from collections.abc import Mapping
from typing import ClassVar

import cv2
import numpy as np

from palmforge_models.card import Recipe
from palmforge_models.drawing.creases import draw_lines
from palmforge_models.drawing.exposure import expose
from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import draw_creases, draw_relief, smooth_noise
from palmforge_models.learnt_palms import SIDE
from palmforge_models.methods.base import GanRecipe, Materials
from palmforge_models.methods.bezier.identities import CreaseMethod, CreaseOptions
from palmforge_models.methods.conditioned import ConditionedMethod, PaintedOptions
from palmforge_models.methods.rpg.learnt_skin import LearntSkin
from palmforge_models.methods.rpg.line_energy import FLAT, line_energy
from palmforge_models.palms import resize
from palmforge_models.seeds import Rng, stream


class RpgOptions(CreaseOptions, PaintedOptions):
    pass


class Rpg(CreaseMethod[RpgOptions], ConditionedMethod[RpgOptions]):
    """The paper's generator paints bare drawings. The default one paints line-energy maps."""

    name = "rpg"
    Options = RpgOptions
    starter = "starter-rpg"
    recipes: ClassVar[Mapping[Recipe, GanRecipe]] = {
        "default": GanRecipe(
            network="light",
            steps=4000,
            batch_size=8,
            learning_rate=1e-3,
            beta2=0.99,
            l1=30,
            kl=0.01,
            learnt_palms=96,
        ),
        "paper": GanRecipe(
            network="cadain",
            steps=50_000,
            batch_size=4,
            width=64,
            learning_rate=2e-4,
            beta2=0.99,
            l1=10,
            kl=0.01,
            identity=5,
            paired=False,
        ),
    }

    def __init__(self, materials: Materials, options: RpgOptions, seed: int) -> None:
        super().__init__(materials, options, seed)
        self._skin = LearntSkin(materials.learnt) if len(materials.learnt) else None

    @staticmethod
    def extract(grey: np.ndarray, recipe: Recipe, box: tuple[slice, slice]) -> np.ndarray:
        return line_energy(grey, box)

    @staticmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        """Maps are scaled to one mean, so stronger lines leave less for the skin between them."""
        return float(np.median(np.abs(conditions.astype(np.int16) - FLAT), axis=(1, 2, 3)).mean())

    def palm_condition(self, row: np.ndarray, rng: Rng, session: int = 0) -> np.ndarray:
        creases, own = self.creases(row[0]), stream("skin", self.seed, row[0])
        if self.recipe == "paper":
            # A line that is wider than a real crease gets painted as its two edges.
            return resize(draw_lines(creases, max(self.side, SIDE), thin=True), self.side)[..., None]
        if self._skin is None:
            relief = draw_relief(creases, own, max(self.side, SIDE), line_depth=self.contrast)
            return line_energy(expose(resize(relief, self.side), rng))
        # Creases deepen and fade as the hand tenses.
        lines = blur(draw_creases(creases, own, SIDE, wrinkles=0.5), 0.6) * (
            1 + 0.2 * smooth_noise(rng, SIDE, 5)
        )
        grey = cv2.addWeighted(
            self._skin.relief(own, session), 1, lines, -self.contrast, 128, dtype=cv2.CV_8U
        )
        return line_energy(resize(grey, self.side))
