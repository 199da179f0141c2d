"""Runs a generator's graph: conditions and noise in, finished images out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from palmforge_models.card import FP16_GRAPH, GRAPH, INT8_GRAPH
from palmforge_models.seeds import Rng
from palmforge_models.sessions import Device, open_session
from palmforge_models.sessions.base import Feed
from palmforge_models.sessions.local import uses_cuda

_CUDA_BATCH = 16


class Brief(NamedTuple):
    """What to paint. Inputs of the graph that `given` lacks are standard normal noise from `rng`."""

    given: dict[str, np.ndarray]
    rng: Rng


class Inputs(NamedTuple):
    """What a graph takes for one image, and how many images at once."""

    shapes: Mapping[str, tuple[int, ...]] = {}
    batch: int = 1

    def feed(self, briefs: Sequence[Brief]) -> Feed:
        return {
            name: np.stack(
                [
                    given[name] if name in given else rng.standard_normal(shape, np.float32)
                    for given, rng in briefs
                ]
            )
            for name, shape in self.shapes.items()
        }


class Painter:
    """It takes the model's int8 graph on a CPU and its fp16 graph on CUDA, where the model has them.

    Kernels may round differently at another batch size, so there is only one: 1 on the CPU, where callers
    bring their own threads, and a padded, fixed batch on CUDA.
    """

    def __init__(self, model: Path, device: Device) -> None:
        quick = model / (FP16_GRAPH if uses_cuda(device) else INT8_GRAPH)
        self._session = open_session(quick if quick.exists() else model / GRAPH, device)
        shapes = {each.name: tuple(each.shape[1:]) for each in self._session.get_inputs()}
        self.inputs = Inputs(shapes, _CUDA_BATCH if self._session.on_cuda else 1)

    def paint(self, feed: Feed) -> np.ndarray:
        """The uint8 images of a feed of at most one batch."""
        count, batch = len(next(iter(feed.values()))), self.inputs.batch
        if count < batch:
            feed = {name: np.resize(values, (batch, *values.shape[1:])) for name, values in feed.items()}
        return self._session.run(["image"], feed)[0][:count]
