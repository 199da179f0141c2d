"""Turns identity and sample numbers into images. Each is a pure function of the model, options and seed."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.card import GRAPH, read_card
from palmforge_models.donors import Donors, read_donors
from palmforge_models.methods import METHODS
from palmforge_models.painter import warm_painter
from palmforge_models.parallel import chunks, thread_map, usable_cores
from palmforge_models.seeds import stream
from palmforge_models.sessions import Device
from palmforge_models.sheets import contact_sheet, encode_image

Pair = tuple[int, int]
_CHUNK = 8


class Sample(NamedTuple):
    identity: int
    sample: int
    data: bytes
    palm: str
    flipped: bool


class Synthesizer:
    """One job's method, model and seed. It caches drawings, so keep it across the job's shards."""

    def __init__(
        self,
        method: str,
        model: Path | None,
        options: Mapping[str, object],
        seed: int,
        device: Device = "cpu",
        threads: int | None = None,
    ) -> None:
        cv2.setNumThreads(1)  # Threads work on whole samples; OpenCV's own would only contend with them.
        kind = METHODS[method]
        parsed = kind.Options.model_validate(options)
        self._card = read_card(model) if model else None
        kind.check(self._card, parsed, 1)
        donors = read_donors(model, palms=options.get("donors") == "real") if model else Donors()
        self._method = kind(self._card, donors, parsed, seed)
        self._painter = warm_painter((model / GRAPH).read_bytes(), device) if model else None
        self._threads = threads or usable_cores()
        self.size, self.region = self._method.size, self._method.region
        self.channels = self._card.channels if self._card else 1

    def plan(self, identities: int, on_progress: Callable[[int], None] | None = None) -> np.ndarray:
        """The table of identities, a row each. `on_progress(done)` may raise to stop."""
        self._method.check(self._card, self._method.options, identities)
        return self._method.plan(identities, on_progress or (lambda done: None))

    def images(self, plan: np.ndarray, pairs: Iterable[Pair]) -> Iterator[np.ndarray]:
        """(y, x, channels) uint8 images, grey or RGB, in the order of the (identity, sample) pairs."""
        work = thread_map(lambda chunk: self._render(plan, chunk), self._chunks(pairs), self._threads)
        return itertools.chain.from_iterable(work)

    def samples(self, plan: np.ndarray, pairs: Iterable[Pair], image_format: str) -> Iterator[Sample]:
        """The same images, encoded."""

        def make(chunk: list[Pair]) -> list[Sample]:
            return [
                Sample(
                    identity,
                    sample,
                    encode_image(image, image_format),
                    self._method.palm_key(plan[identity]),
                    self._method.flipped(plan[identity]),
                )
                for (identity, sample), image in zip(chunk, self._render(plan, chunk), strict=True)
            ]

        for made in thread_map(make, self._chunks(pairs), self._threads):
            yield from made

    def sheet(self, plan: np.ndarray, identities: int, samples: int) -> bytes:
        """A PNG with a row for each of the first identities."""
        pairs = itertools.product(range(identities), range(samples))
        return contact_sheet(list(self.images(plan, pairs)), columns=samples)

    def _chunks(self, pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
        return chunks(pairs, max(_CHUNK, self._painter.batch if self._painter else 1))

    def _render(self, plan: np.ndarray, pairs: list[Pair]) -> list[np.ndarray]:
        method = self._method
        rows = [np.asarray(plan[identity]) for identity, _ in pairs]
        rngs = [stream("sample", method.seed, identity, sample) for identity, sample in pairs]
        images = [method.condition(row, rng) for row, rng in zip(rows, rngs, strict=True)]
        if self._painter:
            vary = getattr(method.options, "vary_latent", True)
            batches = zip(chunks(images, self._painter.batch), chunks(rngs, self._painter.batch), strict=True)
            images = [image for batch in batches for image in self._painter.paint(*batch, vary=vary)]
        return [
            image[:, ::-1] if method.flipped(row) else image for row, image in zip(rows, images, strict=True)
        ]
