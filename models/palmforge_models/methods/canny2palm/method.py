"""Canny2Palm (Lan et al., 2025)."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping
from functools import cache
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from palmforge_models.capture.fields import GRID, warp
from palmforge_models.card import ModelCard, Recipe
from palmforge_models.drawing.creases import sample_creases
from palmforge_models.drawing.exposure import expose
from palmforge_models.drawing.skin import draw_relief
from palmforge_models.errors import InputError
from palmforge_models.learnt_palms import SIDE
from palmforge_models.methods.base import GanRecipe, Identity, Materials, palm_region
from palmforge_models.methods.canny2palm import greedy, reed_solomon
from palmforge_models.methods.canny2palm.edges import blank, canny_texture
from palmforge_models.methods.conditioned import ConditionedMethod, PaintedOptions
from palmforge_models.palms import resize
from palmforge_models.seeds import Rng, key, stream

_SYNTHETIC_DONORS = 307
_OWN_BEND = 0.018


class Canny2PalmOptions(PaintedOptions):
    donors: Literal["synthetic", "real"] = Field(
        "synthetic", description="Palms of nobody, or the model's real ones, which make the dataset private."
    )
    backgrounds: Literal["synthetic", "real"] = Field(
        "synthetic", description="Whole hands: nobody's, or the model's real ones, which make it private."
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


class Canny2Palm(ConditionedMethod[Canny2PalmOptions]):
    """A plan's row is the donor of each block, in reading order."""

    name = "canny2palm"
    family = "blocks"
    Options = Canny2PalmOptions
    starter = "starter-canny2palm"
    takes_donors = True
    recipes: ClassVar[Mapping[Recipe, GanRecipe]] = {
        "default": GanRecipe(
            network="light",
            steps=4000,
            batch_size=8,
            learning_rate=1e-3,
            beta2=0.99,
            l1=50,
            kl=0.01,
            learnt_palms=_SYNTHETIC_DONORS,
        ),
        "paper": GanRecipe(
            network="pix2pix", steps=50_000, batch_size=4, width=64, learning_rate=2e-4, beta2=0.999, l1=100
        ),
    }

    def __init__(self, materials: Materials, options: Canny2PalmOptions, seed: int) -> None:
        super().__init__(materials, options, seed)
        real = options.donors == "real"
        self._source = hashlib.sha256(materials.donors.palms.data).hexdigest() if real else "synthetic"
        self._texture = self._real_texture if real else cache(self._synthetic_texture)
        cuts = [slice(*ends) for ends in itertools.pairwise(self.side * step // 3 for step in range(4))]
        self._blocks = list(itertools.product(cuts, cuts))
        if self.recipe == "paper" and not (self.region == "hand" and options.swap_backgrounds):
            self.paintings = 1  # pix2pix takes no noise, so one mosaic always gives one image.

    @classmethod
    def check(cls, card: ModelCard | None, options: Canny2PalmOptions, identities: int) -> None:
        super().check(card, options, identities)
        assert card
        if options.backgrounds == "real" and not card.backgrounds:
            raise InputError("Only a model trained here on whole hands holds real backgrounds.")
        donors = _donor_count(options, card.real_donors)
        if options.assignment == "reed-solomon":
            supported = reed_solomon.capacity(donors, options.max_shared_blocks, enough=identities)
        elif options.max_shared_blocks != reed_solomon.MOST_SHARED:
            raise InputError("max_shared_blocks applies only to the reed-solomon assignment.")
        else:
            supported = greedy.capacity(donors)
        if identities > supported:
            raise InputError(
                f"{donors} donors support {supported:,} identities under the {options.assignment} "
                f"assignment, and {identities:,} were requested."
            )

    @classmethod
    def real_pieces(cls, options: Canny2PalmOptions) -> bool:
        return "real" in (options.donors, options.backgrounds)

    extract = staticmethod(canny_texture)

    @staticmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        return float(np.abs(conditions.astype(np.int16) - blank(recipe)).mean())

    def plan(self, identities: int, earlier: np.ndarray | None = None) -> Iterator[np.ndarray]:
        assign = greedy.assign if self.options.assignment == "paper" else reed_solomon.assign
        numbers = np.arange(0 if earlier is None else len(earlier), identities)
        yield assign(_donor_count(self.options, len(self.materials.donors.palms)), numbers, self.seed)

    def identity(self, row: np.ndarray) -> Identity:
        palm = key(self.family, self._source, self.seed, *row.tolist())
        return Identity(palm, palm, self.options.flip and int(palm, 16) % 2 == 1)

    def palm_condition(self, row: np.ndarray, rng: Rng, session: int = 0) -> np.ndarray:
        as_published = self.recipe == "paper"
        textures = [self._texture(donor, 0 if as_published else session) for donor in row.tolist()]
        mosaic = np.empty_like(textures[0])
        for block, texture in zip(self._blocks, textures, strict=True):
            mosaic[block] = texture[block]
        if as_published:
            return mosaic
        # The identity's own bend moves its creases, and moves a shared block away from its other uses.
        bend = stream("shape", self.identity(row).palm).normal(0, _OWN_BEND, GRID.shape)
        return warp(mosaic, GRID + bend, self.side)

    def outline(self, person: Rng, gesture: Rng) -> np.ndarray:
        if self.options.backgrounds == "real":
            return self.materials.donors.background(person, gesture).copy()
        return super().outline(person, gesture)

    def _real_texture(self, donor: int, session: int) -> np.ndarray:
        return self.materials.donors.palms[donor, session]

    def _synthetic_texture(self, donor: int, session: int) -> np.ndarray:
        """A learnt palm while the model has any, and then a drawn one."""
        if donor < len(self.materials.learnt):
            grey = resize(self.materials.learnt[donor, session], self.side)
        else:
            rng = stream("donor", self.seed, donor)  # Principal lines keep close, so that blocks join up.
            relief = draw_relief(sample_creases(rng, spread=0.15), rng, max(self.side, SIDE))
            grey = expose(
                resize(relief, self.side), stream("donor", self.seed, donor, session), self.contrast
            )
        return canny_texture(grey, self.recipe, palm_region(self.side, "roi"))
