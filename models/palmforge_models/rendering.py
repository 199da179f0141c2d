"""Makes samples, one after another: it paints an identity when first needed, and captures that painting."""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.shot import Shot, draw_shot
from palmforge_models.capture.strengths import strengths_of
from palmforge_models.card import GRAPH, read_card
from palmforge_models.errors import InputError
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import AnyMethod, Identity, Materials
from palmforge_models.painter import Inputs
from palmforge_models.seeds import stream
from palmforge_models.sessions.base import Feed
from palmforge_models.sheets import encode_image

Pair = tuple[int, int]
Rows = Mapping[int, np.ndarray]
"""The plan's row for each identity at hand."""


class Made(NamedTuple):
    identity: int
    sample: int
    data: bytes
    who: Identity
    capture: dict[str, float]


class _Painting(NamedTuple):
    who: Identity
    looks: list[np.ndarray]


@dataclass(frozen=True)
class Commission:
    """All that decides a job's images. It is small, so that any process can be handed it."""

    method: str
    model: Path | None
    options: Mapping[str, object]
    seed: int
    variation: str | Mapping[str, float]

    def build_method(self) -> AnyMethod:
        kind = METHODS[self.method]
        options = kind.Options.model_validate(self.options)
        card = read_card(self.model) if self.model else None
        kind.check(card, options, 1)
        real = kind.real_pieces(options)
        materials = Materials.read(self.model, card, real) if self.model and card else Materials()
        return kind(materials, options, self.seed)


class Renderer:
    """It keeps the paintings of the last `kept` identities. `paint` runs the model's graph, if any."""

    def __init__(
        self,
        commission: Commission,
        inputs: Inputs,
        kept: int,
        paint: Callable[[list[Feed]], list[np.ndarray]],
        method: AnyMethod | None = None,
    ) -> None:
        cv2.setNumThreads(1)  # Renderers work side by side; OpenCV's threads would only contend with them.
        self._method = method = method or commission.build_method()
        self._inputs, self._paint = inputs, paint
        strengths = method.strengths(strengths_of(commission.variation, method.population.captures))
        self._camera = Camera(strengths, whole_hand=method.region == "hand", grain=bool(commission.model))
        self._kept: OrderedDict[Pair, _Painting] = OrderedDict()
        self._most_kept = kept * (method.paintings or 0)

    def images(self, rows: Rows, pairs: Sequence[Pair]) -> list[np.ndarray]:
        return [image for image, _, _ in self._render(rows, pairs)]

    def samples[T](
        self, rows: Rows, pairs: Sequence[Pair], image_format: str, pack: Callable[..., T]
    ) -> list[T]:
        return [
            pack(*pair, encode_image(image, image_format), who, shot.record())
            for pair, (image, who, shot) in zip(pairs, self._render(rows, pairs), strict=True)
        ]

    def _render(self, rows: Rows, pairs: Sequence[Pair]) -> Iterator[tuple[np.ndarray, Identity, Shot]]:
        shared = self._method.paintings
        # An identity with a later sample has the earlier ones too, so their paintings join the batch.
        wanted = dict.fromkeys(
            (identity, number)
            for identity, sample in pairs
            for number in (range(min(sample + 1, shared)) if shared else [sample])
        )
        missing = [name for name in wanted if name not in self._kept]
        self._kept.update(zip(missing, self._paintings(rows, missing), strict=True))
        for identity, sample in pairs:
            turn, number = divmod(sample, shared) if shared else (0, sample)
            who, looks = self._kept[identity, number]
            shot = draw_shot(self._camera.strengths, stream("sample", self._method.seed, identity, sample))
            image = self._camera.take(looks[turn % len(looks)], shot)
            yield cv2.flip(image, 1).reshape(image.shape) if who.flipped else image, who, shot
        while len(self._kept) > self._most_kept:
            self._kept.popitem(last=False)

    def _paintings(self, rows: Rows, names: list[Pair]) -> Iterator[_Painting]:
        """For each (identity, painting number)."""
        method, inputs = self._method, self._inputs
        briefs = [
            method.brief(
                rows[identity], number, stream("painting", method.seed, identity, number), inputs.shapes
            )
            for identity, number in names
        ]
        if briefs and method.materials.card:
            feeds = [inputs.feed(batch) for batch in batched(briefs, inputs.batch)]
            images = [image for batch in self._paint(feeds) for image in batch]
        else:
            images = [brief.given["image"] for brief in briefs]
        for (identity, _), brief, image in zip(names, briefs, images, strict=True):
            if (image.dtype, image.shape[-1]) != (np.uint8, method.channels):
                raise InputError(
                    f"{GRAPH} gives {image.shape[-1]} channels of {image.dtype}, "
                    f"but its card promises {method.channels} of uint8."
                )
            yield _Painting(method.identity(rows[identity]), method.looks(rows[identity], image, brief.rng))
