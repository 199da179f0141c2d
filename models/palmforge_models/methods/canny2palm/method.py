"""Canny2Palm (Lan et al., 2025)."""

import hashlib
import itertools
from functools import cache
from typing import ClassVar, Literal

import cv2
import numpy as np
from pydantic import Field

from palmforge_models.card import ModelCard, Recipe
from palmforge_models.donors import Donors
from palmforge_models.drawing.capture import expose, sample_bend, sample_pose, warp
from palmforge_models.drawing.creases import sample_creases
from palmforge_models.drawing.skin import draw_relief
from palmforge_models.errors import InputError
from palmforge_models.methods.base import GanRecipe, Method, MethodOptions, OnProgress, PaintedOptions
from palmforge_models.methods.canny2palm import greedy, reed_solomon
from palmforge_models.methods.canny2palm.edges import blank, canny_texture
from palmforge_models.seeds import Rng, key, stream

_SYNTHETIC_DONORS = 307
_SYNTHETIC_CAPTURES = 4


class Canny2PalmOptions(PaintedOptions):
    donors: Literal["synthetic", "real"] = Field(
        "synthetic",
        description="Palms drawn from the seed, or the model's real ones, which the images then resemble.",
    )
    donor_count: int | None = Field(
        None, ge=9, le=1009, description=f"By default {_SYNTHETIC_DONORS} synthetic, or all real, donors."
    )
    assignment: Literal["reed-solomon", "paper"] = Field(
        "reed-solomon", description="`paper` is Algorithm 1, which uses at most 30 donors."
    )
    max_shared_blocks: int = Field(
        reed_solomon.MOST_SHARED,
        ge=1,
        le=reed_solomon.MOST_SHARED,
        description="Reed–Solomon: the most blocks two identities may share. A job uses the fewest it can.",
    )
    flip: bool = Field(True, description="Mirror a random half of the identities into right hands.")


def _donor_count(options: Canny2PalmOptions, real_donors: int) -> int:
    if options.donors == "synthetic":
        return options.donor_count or _SYNTHETIC_DONORS
    if real_donors < (options.donor_count or 1):
        raise InputError(
            f"The model holds {real_donors} real donors, which is too few. Only a model trained here on "
            "labelled palms holds any; use synthetic donors."
        )
    return options.donor_count or real_donors


class Canny2Palm(Method):
    """A plan's row is the donor of each block, in reading order."""

    name = "canny2palm"
    family = "blocks"
    Options = Canny2PalmOptions
    options: Canny2PalmOptions
    starter = "starter-canny2palm"
    takes_donors = True
    recipes: ClassVar[dict[Recipe, GanRecipe]] = {
        "default": GanRecipe("light", l1=50, kl=0.01, learning_rate=1e-3, beta2=0.99),
        "paper": GanRecipe("pix2pix", l1=100, learning_rate=2e-4, beta2=0.999),
    }

    def __init__(self, card: ModelCard | None, donors: Donors, options: MethodOptions, seed: int) -> None:
        super().__init__(card, donors, options, seed)
        real = self.options.donors == "real"
        self._source = hashlib.sha256(donors.palms.data).hexdigest() if real else "synthetic"
        self._captures = donors.palms.shape[1] if real else _SYNTHETIC_CAPTURES
        self._textures = donors.palms.__getitem__ if real else cache(self._draw_donor)
        cuts = [slice(*ends) for ends in itertools.pairwise(self.side * step // 3 for step in range(4))]
        self._blocks = list(itertools.product(cuts, cuts))

    @classmethod
    def check(cls, card: ModelCard | None, options: MethodOptions, identities: int) -> None:
        super().check(card, options, identities)
        assert card is not None and isinstance(options, Canny2PalmOptions)
        donors = _donor_count(options, card.real_donors)
        if options.assignment == "paper":
            supported = greedy.capacity(donors)
        else:
            supported = reed_solomon.capacity(donors, options.max_shared_blocks, enough=identities)
        if identities > supported:
            raise InputError(
                f"{donors} donors support {supported:,} identities under the {options.assignment} "
                f"assignment, and {identities:,} were requested."
            )

    @classmethod
    def real_pieces(cls, card: ModelCard | None, options: MethodOptions) -> bool:
        return isinstance(options, Canny2PalmOptions) and options.donors == "real"

    extract = staticmethod(canny_texture)

    @staticmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        return float(np.abs(conditions.astype(np.int16) - blank(recipe)).mean())

    def plan(self, identities: int, on_progress: OnProgress) -> np.ndarray:
        assign = greedy.assign if self.options.assignment == "paper" else reed_solomon.assign
        return assign(_donor_count(self.options, len(self.donors.palms)), np.arange(identities), self.seed)

    def palm_key(self, row: np.ndarray) -> str:
        return key(self.family, self._source, self.seed, *row.tolist())

    def flipped(self, row: np.ndarray) -> bool:
        return self.options.flip and int(self.palm_key(row), 16) % 2 == 1

    def palm_condition(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        textures = [self._textures(donor) for donor in row.tolist()]
        mosaic = np.empty_like(textures[0][0])
        for block, captures in zip(self._blocks, textures, strict=True):
            mosaic[block] = captures[rng.integers(self._captures)][block]
        # The identity's own bend moves its creases, and moves a shared block away from its other uses.
        shape = sample_bend(stream("shape", self.palm_key(row)), 0.025)
        return warp(mosaic, shape + sample_pose(rng), self.side).reshape(mosaic.shape)

    def _draw_donor(self, donor: int) -> np.ndarray:
        """Several captures of a synthetic palm. Principal lines keep close, so that blocks join up."""
        rng = stream("donor", self.seed, donor)
        relief = draw_relief(sample_creases(rng, spread=0.15), rng, max(self.side, 128))
        relief = cv2.resize(relief, (self.side, self.side), interpolation=cv2.INTER_AREA)
        greys = (expose(relief, rng, self.contrast) for _ in range(self._captures))
        return np.stack([canny_texture(grey, self.recipe, (slice(None), slice(None))) for grey in greys])
