"""The interface of a synthesis method."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict

from palmforge_models.capture.strengths import Strengths
from palmforge_models.card import ModelCard, Recipe, Region
from palmforge_models.donors import Donors, read_donors
from palmforge_models.errors import InputError
from palmforge_models.hands.layout import palm_box
from palmforge_models.learnt_palms import NONE, read_learnt_palms
from palmforge_models.painter import Brief
from palmforge_models.population import Population
from palmforge_models.seeds import Rng, stream

BARE_SIZE = 128
Shapes = Mapping[str, tuple[int, ...]]


class MethodOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True, kw_only=True)
class Training:
    """How one of a method's generators is trained."""

    steps: int
    batch_size: int
    learning_rate: float
    width: int | None = None
    """The first layer's channels, where the user may choose them."""
    identity: float = 0.0
    """The weight of the identity loss."""
    learnt_palms: int = 0
    """How many palms of nobody the model keeps."""
    views_a_palm: int | None = None
    """How often training may show each palm, for a model that could come to know them by heart. The time
    that this takes grows in step with the number of palms."""

    def most_steps(self, palms: int, batch_size: int) -> int:
        return max(1, self.views_a_palm * palms // batch_size) if self.views_a_palm else sys.maxsize


@dataclass(frozen=True, kw_only=True)
class GanRecipe(Training):
    network: str
    l1: float
    beta2: float
    kl: float = 0.0
    paired: bool = True
    """False pairs each real palm with an unrelated drawing instead of its own condition."""


@dataclass(frozen=True)
class Materials:
    """What a model gives a method besides its graph."""

    card: ModelCard | None = None
    donors: Donors = field(default_factory=Donors)
    learnt: np.ndarray = field(default_factory=lambda: NONE)

    @classmethod
    def read(cls, model: Path, card: ModelCard, real_pieces: bool) -> Materials:
        donors = read_donors(model) if real_pieces else Donors()
        return cls(card, donors, read_learnt_palms(model, card.learnt_palms))


class Identity(NamedTuple):
    palm: str
    """Equal for two identities, in any two datasets, exactly when they are the same palm."""
    subject: str
    flipped: bool = False
    """Its images are mirrored into right hands."""


def palm_region(size: int, region: Region) -> tuple[slice, slice]:
    return palm_box(size) if region == "hand" else (slice(0, size), slice(0, size))


class Method[Chosen: MethodOptions](ABC):
    """Plans a job's identities once, and says what to paint for each. Samples are captures of paintings."""

    name: ClassVar[str]
    family: ClassVar[str]
    """Methods of one family make the same palms from the same seed."""
    Options: ClassVar[type[MethodOptions]]
    starter: ClassVar[str | None] = None
    """The default model, or None for a method that needs none."""
    recipes: ClassVar[Mapping[Recipe, Training]] = {}
    takes_donors: ClassVar[bool] = False
    paintings: int | None = 1
    """How many an identity's samples share. None paints each sample anew."""

    def __init__(self, materials: Materials, options: Chosen, seed: int) -> None:
        card = materials.card
        self.materials, self.options, self.seed = materials, options, seed
        self.size = card.size if card else BARE_SIZE
        self.channels: Literal[1, 3] = card.channels if card else 1
        self.region: Region = card.region if card else "roi"
        self.population = (card and card.population) or Population()
        self.box = palm_region(self.size, self.region)
        self.side = self.box[0].stop - self.box[0].start

    @classmethod
    def check(cls, card: ModelCard | None, options: Chosen, identities: int) -> None:
        """Refuse what is known to fail, before any work."""
        if cls.starter is None:
            if card is not None:
                raise InputError(f"The {cls.name} method uses no model. Leave `model` out.")
        elif card is None or card.kind != "generator" or card.method != cls.name:
            found = (card.method or card.kind) if card else "missing"
            raise InputError(f"The {cls.name} method needs a {cls.name} generator; this model is {found}.")

    @classmethod
    def real_pieces(cls, options: Chosen) -> bool:
        """Whether the images hold pieces of real palms, which makes them as private as an import."""
        return False

    @abstractmethod
    def plan(self, identities: int, earlier: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """An int64 row an identity, in pieces, going on after the `earlier` rows. A piece may be empty.

        A longer plan starts with the rows of a shorter one.
        """

    def whole_plan(self, identities: int) -> np.ndarray:
        return np.concatenate(list(self.plan(identities)))

    @abstractmethod
    def identity(self, row: np.ndarray) -> Identity: ...

    @abstractmethod
    def brief(self, row: np.ndarray, painting: int, rng: Rng, shapes: Shapes) -> Brief:
        """The inputs of a graph that takes these `shapes`. With no model, `image` is the painting itself."""

    def looks(self, row: np.ndarray, painted: np.ndarray, rng: Rng) -> list[np.ndarray]:
        """The (y, x, channels) images that a painting gives. Samples take them in turn."""
        return [painted]

    def strengths(self, asked: Strengths) -> Strengths:
        return asked

    def toned(self, images: list[np.ndarray], subject: str) -> list[np.ndarray]:
        """In the subject's own skin tone, whatever light they were painted in."""
        if not self.population.tones:
            return images
        tone = self.population.tone(stream("tone", subject).random())[: self.channels]
        gains = (tone / np.maximum(cv2.mean(image[self.box])[: self.channels], 1) for image in images)
        return [
            cv2.transform(image, np.diag(gain)).reshape(image.shape)
            for image, gain in zip(images, gains, strict=True)
        ]


AnyMethod = Method[Any]
