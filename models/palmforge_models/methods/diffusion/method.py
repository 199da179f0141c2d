"""Identities from a flow-matching model (Lipman et al., 2023), which is sampled once for each."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import ClassVar

import cv2
import numpy as np
from pydantic import Field

from palmforge_models.card import Recipe
from palmforge_models.hand_shapes.drawing import draw_hand
from palmforge_models.hand_shapes.model import HandModel
from palmforge_models.methods.base import Identity, Method, MethodOptions, Shapes, Training
from palmforge_models.painter import Brief
from palmforge_models.palms import resize
from palmforge_models.seeds import Rng, key, stream

VIEWS_A_PALM = 320
# How much of their starting noise a person's two hands share: from this to that at the lowest frequency,
# falling away over this many half-cycles a palm.
_KINSHIP, _KINSHIP_REACH = (0.6, 0.95), 14


class DiffusionOptions(MethodOptions):
    both_hands: bool = Field(True, description="Identities 2k and 2k+1 are one person's left and right hand.")


class Diffusion(Method[DiffusionOptions]):
    """A plan's row is the identity's number.

    The graph takes `palm`, noise for each of the palm's cosine frequencies, and gives several looks of the
    palm at once, which differ as real captures do.
    """

    name = "diffusion"
    family = "learnt"
    Options = DiffusionOptions
    starter = "starter-diffusion"
    recipes: ClassVar[Mapping[Recipe, Training]] = {
        "default": Training(steps=5000, batch_size=16, learning_rate=3e-3, views_a_palm=VIEWS_A_PALM)
    }

    def plan(self, identities: int, earlier: np.ndarray | None = None) -> Iterator[np.ndarray]:
        yield np.arange(0 if earlier is None else len(earlier), identities)[:, None]

    def identity(self, row: np.ndarray) -> Identity:
        number = int(row[0]) if self.options.both_hands else 2 * int(row[0])
        person, right = divmod(number, 2)
        return Identity(
            key(self.family, self.seed, number), key(self.family, self.seed, 2 * person), right == 1
        )

    def brief(self, row: np.ndarray, painting: int, rng: Rng, shapes: Shapes) -> Brief:
        palm, subject, right = self.identity(row)
        own = stream("palm", palm)
        noise = own.standard_normal(shapes["palm"], np.float32)
        if right:
            left = stream("palm", subject).standard_normal(shapes["palm"], np.float32)
            shared = np.float32(own.uniform(*_KINSHIP)) * _low_frequencies(noise.shape[-1])
            noise = shared * left + np.sqrt(1 - shared**2) * noise
        return Brief({"palm": noise}, own)

    def looks(self, row: np.ndarray, painted: np.ndarray, rng: Rng) -> list[np.ndarray]:
        subject, palms = self.identity(row).subject, list(painted)
        if self.region == "hand":
            model = self.population.hands or HandModel()
            hands = [
                draw_hand(model, self.size, self.channels, stream("hand", subject), rng) for _ in range(2)
            ]
            palms = [self._set_into(hands[number % 2], palm) for number, palm in enumerate(palms)]
        return self.toned(palms, subject)

    def _set_into(self, hand: np.ndarray, palm: np.ndarray) -> np.ndarray:
        """The palm's detail under the hand's own light, fading out just beyond the palm region."""
        margin, palm = self.side // 8, resize(palm, self.side)
        light = resize(cv2.GaussianBlur(resize(palm, 16), (0, 0), 1.3), self.side)
        detail = cv2.copyMakeBorder(
            cv2.divide(palm, light, scale=128), margin, margin, margin, margin, cv2.BORDER_REFLECT
        )
        fade = _fade(len(detail), margin)
        detail = cv2.blendLinear(detail, np.full_like(detail, 128), fade, 1 - fade)
        top, left = (edge.start - margin for edge in self.box)
        frame = hand.copy()
        skin = frame[top : top + len(detail), left : left + len(detail)]
        skin[:] = cv2.multiply(skin, detail, scale=1 / 128).reshape(skin.shape)
        return frame


@cache
def _low_frequencies(side: int) -> np.ndarray:
    falling = np.exp(-((np.arange(side, dtype=np.float32) / _KINSHIP_REACH) ** 2) / 2)
    return np.outer(falling, falling)


@cache
def _fade(side: int, margin: int) -> np.ndarray:
    steps = np.arange(side, dtype=np.float32)
    rising = ((np.minimum(steps, steps[::-1]) - margin / 3) / margin).clip(0, 1)
    return np.outer(rising, rising)
