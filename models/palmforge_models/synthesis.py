"""Turns identity and sample numbers into images. Each is a pure function of the model, options and seed."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.capture.shot import Shot, draw_shot
from palmforge_models.capture.strengths import strengths_of
from palmforge_models.card import GRAPH, read_card
from palmforge_models.errors import InputError
from palmforge_models.machine import allowed_cores
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import Identity, Materials
from palmforge_models.painter import Painter
from palmforge_models.parallel import chunks, thread_map
from palmforge_models.seeds import stream
from palmforge_models.sessions import Device
from palmforge_models.sheets import contact_sheet, encode_image

Pair = tuple[int, int]
_CHUNK = 8
_KEPT_IDENTITIES = 288
"""A window of a dataset's order, and a few more for the threads that have reached the next."""


class Made(NamedTuple):
    identity: int
    sample: int
    data: bytes
    who: Identity
    capture: dict[str, float]


class _Painting(NamedTuple):
    who: Identity
    looks: list[np.ndarray]


class Synthesizer:
    """One job's method, model and seed. It keeps recent paintings, so keep it across the job's shards."""

    def __init__(
        self,
        method: str,
        model: Path | None,
        options: Mapping[str, object],
        seed: int,
        device: Device = "cpu",
        threads: int | None = None,
        variation: str | Mapping[str, float] = "kiosk",
    ) -> None:
        cv2.setNumThreads(1)  # Threads work on whole samples; OpenCV's own would only contend with them.
        kind = METHODS[method]
        parsed = kind.Options.model_validate(options)
        self._card = card = read_card(model) if model else None
        kind.check(card, parsed, 1)
        self.real_pieces = kind.real_pieces(parsed)
        materials = Materials.read(model, card, self.real_pieces) if model and card else Materials()
        self.method = kind(materials, parsed, seed)
        self._painter = Painter(model, device) if model else None
        self._batch = self._painter.batch if self._painter else 1
        self._threads = threads or allowed_cores()
        strengths = self.method.strengths(strengths_of(variation, self.method.population.captures))
        self._camera = Camera(strengths, whole_hand=self.method.region == "hand", grain=bool(model))
        self._kept: OrderedDict[Pair, _Painting] = OrderedDict()
        self._keeping = threading.Lock()

    def plan(self, identities: int) -> np.ndarray:
        """The table of identities, a row each."""
        self.method.check(self._card, self.method.options, identities)
        return self.method.whole_plan(identities)

    def images(self, plan: np.ndarray, pairs: Iterable[Pair]) -> Iterator[np.ndarray]:
        """(y, x, channels) uint8 images, grey or RGB, in the order of the (identity, sample) pairs."""
        work = thread_map(lambda chunk: list(self._render(plan, chunk)), self._chunks(pairs), self._threads)
        return (image for image, _, _ in itertools.chain.from_iterable(work))

    def samples(self, plan: np.ndarray, pairs: Iterable[Pair], image_format: str) -> Iterator[Made]:
        """The same images, encoded."""

        def make(chunk: list[Pair]) -> list[Made]:
            return [
                Made(*pair, encode_image(image, image_format), who, shot.record())
                for pair, (image, who, shot) in zip(chunk, self._render(plan, chunk), strict=True)
            ]

        for made in thread_map(make, self._chunks(pairs), self._threads):
            yield from made

    def sheet(self, plan: np.ndarray, identities: int, samples: int) -> bytes:
        """A PNG with a row for each of the first identities."""
        pairs = itertools.product(range(identities), range(samples))
        return contact_sheet(list(self.images(plan, pairs)), columns=samples)

    def _chunks(self, pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
        return chunks(pairs, max(_CHUNK, self._batch))

    def _render(self, plan: np.ndarray, pairs: list[Pair]) -> Iterator[tuple[np.ndarray, Identity, Shot]]:
        shared = self.method.paintings
        turns = [divmod(sample, shared) if shared else (0, sample) for _, sample in pairs]
        wanted = [(identity, number) for (identity, _), (_, number) in zip(pairs, turns, strict=True)]
        paintings = self._paintings(plan, wanted)
        for pair, name, (turn, _) in zip(pairs, wanted, turns, strict=True):
            who, looks = paintings[name]
            shot = draw_shot(self._camera.strengths, stream("sample", self.method.seed, *pair))
            image = self._camera.take(looks[turn % len(looks)], shot)
            yield cv2.flip(image, 1).reshape(image.shape) if who.flipped else image, who, shot

    def _paintings(self, plan: np.ndarray, wanted: list[Pair]) -> dict[Pair, _Painting]:
        """By (identity, painting number). Two threads may paint the same one, and get the same bytes."""
        found = {name: kept for name in wanted if (kept := self._kept.get(name))}
        for names in chunks(dict.fromkeys(name for name in wanted if name not in found), self._batch):
            made = dict(zip(names, self._paint(plan, names), strict=True))
            found |= made
            with self._keeping:
                self._kept.update(made)
                while len(self._kept) > _KEPT_IDENTITIES * (self.method.paintings or 0):
                    self._kept.popitem(last=False)
        return found

    def _paint(self, plan: np.ndarray, names: list[Pair]) -> Iterator[_Painting]:
        method, painter = self.method, self._painter
        rows = [plan[identity] for identity, _ in names]
        briefs = [
            method.brief(
                row, name[1], stream("painting", method.seed, *name), painter.shapes if painter else {}
            )
            for row, name in zip(rows, names, strict=True)
        ]
        images = painter.paint(briefs) if painter else [brief.given["image"] for brief in briefs]
        if (found := (images[0].dtype, images[0].shape[-1])) != (np.uint8, method.channels):
            raise InputError(
                f"{GRAPH} gives {found[1]} channels of {found[0]}, "
                f"but its card promises {method.channels} of uint8."
            )
        for row, image, brief in zip(rows, images, briefs, strict=True):
            yield _Painting(method.identity(row), method.looks(row, image, brief.rng))
