"""Runs a generator's graph: conditions and noise in, finished images out."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from palmforge_models.seeds import Rng
from palmforge_models.sessions import Device, on_cuda, open_session

_CUDA_BATCH = 64


class Painter:
    """The graph takes a uint8 `condition`; every other input is standard normal noise.

    Kernels may round differently at another batch size, so there is only one: 1 on the CPU, where callers
    bring their own threads, and a padded, fixed batch on CUDA.
    """

    def __init__(self, graph: bytes, device: Device) -> None:
        self._session = open_session(graph, device)
        self.batch = _CUDA_BATCH if on_cuda(self._session) else 1
        inputs = self._session.get_inputs()
        self._noise_shapes = {each.name: each.shape[1:] for each in inputs if each.name != "condition"}

    def paint(self, conditions: Sequence[np.ndarray], rngs: Sequence[Rng], vary: bool = True) -> np.ndarray:
        """At most `batch` images, (n, y, x, channels) uint8. Without `vary` the latent stays at its mean."""
        feed = {"condition": np.zeros((self.batch, *conditions[0].shape), np.uint8)}
        np.stack(conditions, out=feed["condition"][: len(conditions)])
        for name, shape in self._noise_shapes.items():
            feed[name] = np.zeros((self.batch, *shape), np.float32)
            if vary or name != "latent":
                for noise, rng in zip(feed[name], rngs, strict=False):
                    rng.standard_normal(dtype=np.float32, out=noise)
        return self._session.run(["image"], feed)[0][: len(conditions)]


@lru_cache(maxsize=3)
def warm_painter(graph: bytes, device: Device) -> Painter:
    return Painter(graph, device)
