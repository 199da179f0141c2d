"""Identities made of Bézier creases, and their bare drawings."""

import numpy as np
from pydantic import Field

from palmforge_models.card import ModelCard
from palmforge_models.drawing.capture import sample_pose, warp
from palmforge_models.drawing.creases import Creases, draw_lines, sample_creases
from palmforge_models.errors import InputError
from palmforge_models.methods.base import Method, MethodOptions, OnProgress
from palmforge_models.methods.bezier.lookalikes import MOST_FILTERED, distinct_candidates
from palmforge_models.seeds import Rng, key, stream


class CreaseOptions(MethodOptions):
    rloc_threshold: float = Field(
        0.9,
        gt=0,
        le=1,
        description="Reject an identity whose RLOC similarity to an earlier one is higher. 1 rejects none.",
    )


class CreaseMethod(Method):
    """A plan's row is the number of a candidate drawing that passed the look-alike filter."""

    family = "creases"
    options: CreaseOptions

    @classmethod
    def check(cls, card: ModelCard | None, options: MethodOptions, identities: int) -> None:
        super().check(card, options, identities)
        assert isinstance(options, CreaseOptions)
        if options.rloc_threshold < 1 and identities > MOST_FILTERED:
            raise InputError(
                f"The look-alike filter supports {MOST_FILTERED:,} identities, not {identities:,}. "
                "Ask for fewer, or set rloc_threshold to 1."
            )

    def creases(self, candidate: int) -> Creases:
        return sample_creases(stream("creases", self.seed, candidate))

    def plan(self, identities: int, on_progress: OnProgress) -> np.ndarray:
        return distinct_candidates(self.creases, identities, self.options.rloc_threshold, on_progress)[
            :, None
        ]

    def palm_key(self, row: np.ndarray) -> str:
        return key(self.family, self.seed, row[0])

    def drawing(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        lines = draw_lines(self.creases(row[0]), max(self.side, 128))
        return warp(lines, sample_pose(rng), self.side)[..., None]


class Bezier(CreaseMethod):
    name = "bezier"
    Options = CreaseOptions

    def palm_condition(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        return 255 - self.drawing(row, rng)
