"""Methods that draw a condition for a GAN to paint."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from pydantic import Field

from palmforge_models.capture.strengths import Strengths
from palmforge_models.card import ModelCard, Recipe
from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.drawing import draw_surroundings
from palmforge_models.hand_shapes.model import HandModel
from palmforge_models.learnt_palms import SESSIONS
from palmforge_models.methods.base import GanRecipe, Materials, Method, MethodOptions, Shapes
from palmforge_models.painter import Brief
from palmforge_models.seeds import Rng, stream

_OWN_LATENT = 0.8
"""The share of the latent's variance that belongs to the identity."""


class PaintedOptions(MethodOptions):
    vary_latent: bool = Field(True, description="Vary the light and skin of an identity's samples.")
    swap_backgrounds: bool = Field(True, description="Whole hands: vary the gesture of an identity's hand.")


class ConditionedMethod[P: PaintedOptions](Method[P]):
    """A default recipe paints an identity once for each of two sessions. A paper's paints every sample."""

    recipes: ClassVar[Mapping[Recipe, GanRecipe]]

    def __init__(self, materials: Materials, options: P, seed: int) -> None:
        super().__init__(materials, options, seed)
        assert materials.card
        self.recipe: Recipe = materials.card.recipe or "default"
        self.contrast = materials.card.contrast
        self.paintings = SESSIONS if self.recipe == "default" else None

    @classmethod
    def check(cls, card: ModelCard | None, options: P, identities: int) -> None:
        super().check(card, options, identities)
        assert card
        has_outline = card.region == "hand" and cls.recipes[card.recipe or "default"].paired
        if not options.swap_backgrounds and not has_outline:
            raise InputError("swap_backgrounds applies only to models that set palms into whole hands.")

    @staticmethod
    @abstractmethod
    def extract(grey: np.ndarray, recipe: Recipe, box: tuple[slice, slice]) -> np.ndarray:
        """The condition of an image whose palm lies in `box`."""

    @staticmethod
    @abstractmethod
    def density(conditions: np.ndarray, recipe: Recipe) -> float:
        """How full conditions are. Training sets the card's contrast so that drawn ones match real ones."""

    @abstractmethod
    def palm_condition(self, row: np.ndarray, rng: Rng, session: int = 0) -> np.ndarray:
        """The palm region: (side, side, channels) uint8."""

    def condition(self, row: np.ndarray, rng: Rng, session: int = 0) -> np.ndarray:
        """The generator's input: the palm region, set into a hand if the model paints whole hands."""
        palm = self.palm_condition(row, rng, session)
        if self.region == "roi":
            return palm
        if self.recipes[self.recipe].paired:
            subject = self.identity(row).subject
            gesture = rng if self.options.swap_backgrounds else stream("gesture", subject)
            frame = self.outline(stream("hand", subject), gesture)
        else:
            frame = np.zeros((self.size, self.size, palm.shape[-1]), np.uint8)
        frame[self.box] = palm
        return frame

    def outline(self, person: Rng, gesture: Rng) -> np.ndarray:
        """The condition of a hand of nobody."""
        hand = draw_surroundings(self.population.hands or HandModel(), self.size, person, gesture)
        return self.extract(hand, self.recipe, self.box)

    def brief(self, row: np.ndarray, painting: int, rng: Rng, shapes: Shapes) -> Brief:
        given = {"condition": self.condition(row, rng, painting % SESSIONS)}
        if (shape := shapes.get("latent")) and not self.options.vary_latent:
            given["latent"] = np.zeros(shape, np.float32)
        elif shape and self.recipe == "default":
            own = stream("latent", self.identity(row).subject).standard_normal(shape, np.float32)
            fresh = rng.standard_normal(shape, np.float32)
            given["latent"] = _OWN_LATENT**0.5 * own + (1 - _OWN_LATENT) ** 0.5 * fresh
        return Brief(given, rng)

    def looks(self, row: np.ndarray, painted: np.ndarray, rng: Rng) -> list[np.ndarray]:
        return self.toned([painted], self.identity(row).subject) if self.recipe == "default" else [painted]

    def strengths(self, asked: Strengths) -> Strengths:
        return asked if self.options.vary_latent else asked.model_copy(update={"light": 0})
