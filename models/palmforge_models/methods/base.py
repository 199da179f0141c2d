"""The interface of a synthesis method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from palmforge_models.card import ModelCard, Recipe, Region
from palmforge_models.donors import Donors
from palmforge_models.errors import InputError
from palmforge_models.hands.layout import palm_box
from palmforge_models.seeds import Rng, stream

OnProgress = Callable[[int], None]
BARE_SIZE = 128


class MethodOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PaintedOptions(MethodOptions):
    vary_latent: bool = Field(True, description="Give each sample its own light and skin.")
    swap_backgrounds: bool = Field(
        True, description="Whole hands: give each sample another gesture of the identity's one person."
    )


@dataclass(frozen=True)
class GanRecipe:
    """How a method's generator is trained."""

    network: str
    l1: float
    learning_rate: float
    beta2: float
    kl: float = 0.0
    identity: float = 0.0
    paired: bool = True
    """False pairs each real palm with an unrelated drawing instead of its own condition."""


def palm_region(size: int, region: Region) -> tuple[slice, slice]:
    return palm_box(size) if region == "hand" else (slice(0, size), slice(0, size))


class Method(ABC):
    """Plans a job's identities once, then maps a row of the plan and a random stream to a condition."""

    name: ClassVar[str]
    family: ClassVar[str]
    """Methods of one family make the same palms from the same seed."""
    Options: ClassVar[type[MethodOptions]]
    starter: ClassVar[str | None] = None
    """The default model, or None for a method whose conditions are its images."""
    recipes: ClassVar[dict[Recipe, GanRecipe]] = {}
    takes_donors: ClassVar[bool] = False

    def __init__(self, card: ModelCard | None, donors: Donors, options: MethodOptions, seed: int) -> None:
        self.donors, self.options, self.seed = donors, options, seed
        self.size = card.size if card else BARE_SIZE
        self.region: Region = card.region if card else "roi"
        self.recipe: Recipe = (card and card.recipe) or "default"
        self.contrast = card.contrast if card else 1.0
        self.box = palm_region(self.size, self.region)
        self.side = self.box[0].stop - self.box[0].start

    @classmethod
    def check(cls, card: ModelCard | None, options: MethodOptions, identities: int) -> None:
        """Refuse what is known to fail, before any work."""
        if cls.starter is None:
            if card is not None:
                raise InputError(f"The {cls.name} method uses no model. Leave `model` out.")
        elif card is None or card.kind != "generator" or card.method != cls.name:
            found = (card.method or card.kind) if card else "missing"
            raise InputError(f"The {cls.name} method needs a {cls.name} generator; this model is {found}.")
        elif card.region == "hand" and cls.recipes[card.recipe or "default"].paired and not card.backgrounds:
            raise InputError(
                "This generator paints whole hands but holds no hand outlines, which downloads leave out. "
                "Use the model where it was trained."
            )

    @classmethod
    def real_pieces(cls, card: ModelCard | None, options: MethodOptions) -> bool:
        """Whether the images hold pieces of real palms, which makes them as private as an import."""
        return False

    @staticmethod
    def extract(grey: np.ndarray, recipe: Recipe, box: tuple[slice, slice]) -> np.ndarray:
        """The condition of a real image whose palm lies in `box`, for methods with paired recipes."""
        raise NotImplementedError

    @staticmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        """How full conditions are. Training sets the card's contrast so that drawn ones match real ones."""
        raise NotImplementedError

    @abstractmethod
    def plan(self, identities: int, on_progress: OnProgress) -> np.ndarray:
        """An int64 row an identity. A longer plan starts with the rows of a shorter one."""

    @abstractmethod
    def palm_key(self, row: np.ndarray) -> str:
        """Equal for two identities, in any two datasets, exactly when they are the same palm."""

    @abstractmethod
    def palm_condition(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        """One capture of the palm region: (side, side, channels) uint8."""

    def flipped(self, row: np.ndarray) -> bool:
        """Whether the identity's images are mirrored into right hands."""
        return False

    def condition(self, row: np.ndarray, rng: Rng) -> np.ndarray:
        """The generator's input: the palm region, set into a hand if the model paints whole hands."""
        palm = self.palm_condition(row, rng)
        if self.region == "roi":
            return palm
        if self.donors.backgrounds.size:
            own = stream("background", self.palm_key(row))
            swap = isinstance(self.options, PaintedOptions) and self.options.swap_backgrounds
            frame = self.donors.background(own, rng if swap else own).copy()
        else:
            frame = np.zeros((self.size, self.size, palm.shape[-1]), np.uint8)
        frame[self.box] = palm
        return frame
