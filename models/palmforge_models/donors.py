"""Real textures that a generator keeps beside its graph. They are private and never downloaded."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from palmforge_models.card import DONORS
from palmforge_models.seeds import Rng


def _none() -> np.ndarray:
    return np.empty(0, np.uint8)


@dataclass(frozen=True)
class Donors:
    palms: np.ndarray = field(default_factory=_none)
    """Conditions of aligned palm regions: (donor, capture, y, x, channel)."""
    backgrounds: np.ndarray = field(default_factory=_none)
    """Conditions of whole hands, their palm regions blank: (photo, y, x, channel)."""
    background_people: np.ndarray = field(default_factory=_none)
    """Whose each background is, dense from 0."""

    def background(self, identity_rng: Rng, sample_rng: Rng) -> np.ndarray:
        """A gesture, by `sample_rng`, of the one person whom `identity_rng` picks."""
        person = identity_rng.integers(self.background_people.max() + 1)
        return self.backgrounds[sample_rng.choice(np.flatnonzero(self.background_people == person))]

    def write(self, folder: Path) -> None:
        if self.palms.size or self.backgrounds.size:
            np.savez_compressed(folder / DONORS, **vars(self))


def read_donors(folder: Path) -> Donors:
    with np.load(folder / DONORS) as stored:
        return Donors(**stored)
