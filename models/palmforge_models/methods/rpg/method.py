"""RPG-Palm (Shen et al., 2023)."""

from functools import lru_cache
from typing import ClassVar

import numpy as np

from palmforge_models.card import ModelCard, Recipe
from palmforge_models.donors import Donors
from palmforge_models.drawing.capture import expose, sample_pose, warp
from palmforge_models.drawing.skin import draw_relief
from palmforge_models.methods.base import GanRecipe, MethodOptions, PaintedOptions
from palmforge_models.methods.bezier.method import CreaseMethod, CreaseOptions
from palmforge_models.methods.rpg.line_energy import FLAT, line_energy
from palmforge_models.seeds import Rng, stream

_CACHED_PIXELS = 2048 * 128 * 128


class RpgOptions(CreaseOptions, PaintedOptions):
    pass


class Rpg(CreaseMethod):
    """The paper's generator paints bare drawings. The default one paints line-energy maps."""

    name = "rpg"
    Options = RpgOptions
    starter = "starter-rpg"
    recipes: ClassVar[dict[Recipe, GanRecipe]] = {
        "default": GanRecipe("light", l1=30, kl=0.01, learning_rate=1e-3, beta2=0.99),
        "paper": GanRecipe(
            "cadain", l1=10, kl=0.01, identity=5, learning_rate=2e-4, beta2=0.99, paired=False
        ),
    }

    def __init__(self, card: ModelCard | None, donors: Donors, options: MethodOptions, seed: int) -> None:
        super().__init__(card, donors, options, seed)
        self._relief = lru_cache(_CACHED_PIXELS // max(self.side, 128) ** 2)(self._draw_relief)

    @staticmethod
    def extract(grey: np.ndarray, recipe: Recipe, box: tuple[slice, slice]) -> np.ndarray:
        return line_energy(grey, box)

    @staticmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        """Maps are scaled to one mean, so stronger lines leave less for the skin between them."""
        return float(np.median(np.abs(conditions.astype(np.int16) - FLAT), axis=(1, 2, 3)).mean())

    def palm_condition(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        if self.recipe == "paper":
            return self.drawing(row, rng)
        return line_energy(expose(warp(self._relief(int(row[0])), sample_pose(rng), self.side), rng))

    def _draw_relief(self, candidate: int) -> np.ndarray:
        rng = stream("skin", self.seed, candidate)
        return draw_relief(self.creases(candidate), rng, max(self.side, 128), line_depth=self.contrast)
