"""Identities made of Bézier creases, which `bezier` and `rpg` share."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pydantic import Field

from palmforge_models.card import ModelCard
from palmforge_models.drawing.creases import Creases, sample_creases
from palmforge_models.errors import InputError
from palmforge_models.methods.base import Identity, Method, MethodOptions
from palmforge_models.methods.bezier.lookalikes import MOST_FILTERED, distinct_candidates
from palmforge_models.seeds import key, stream


class CreaseOptions(MethodOptions):
    rloc_threshold: float = Field(
        0.9,
        gt=0,
        le=1,
        description="Reject an identity whose RLOC similarity to an earlier one is higher. 1 rejects none.",
    )


class CreaseMethod[C: CreaseOptions](Method[C]):
    """A plan's row is the number of a candidate drawing that passed the look-alike filter."""

    family = "creases"

    @classmethod
    def check(cls, card: ModelCard | None, options: C, identities: int) -> None:
        super().check(card, options, identities)
        if options.rloc_threshold < 1 and identities > MOST_FILTERED:
            raise InputError(
                f"The look-alike filter supports {MOST_FILTERED:,} identities, not {identities:,}. "
                "Ask for fewer, or set rloc_threshold to 1."
            )

    def creases(self, candidate: int, fine: bool = True) -> Creases:
        return sample_creases(stream("creases", self.seed, candidate), fine=fine)

    def plan(self, identities: int, earlier: np.ndarray | None = None) -> Iterator[np.ndarray]:
        passed = () if earlier is None else earlier[:, 0]
        main = partial(self.creases, fine=False)
        for numbers in distinct_candidates(main, identities, self.options.rloc_threshold, passed):
            yield numbers[:, None]

    def identity(self, row: np.ndarray) -> Identity:
        palm = key(self.family, self.seed, row[0])
        return Identity(palm, palm)
