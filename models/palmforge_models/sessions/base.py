"""What every session offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

Device = Literal["auto", "cpu", "cuda"]
Feed = Mapping[str, np.ndarray]


class Port(NamedTuple):
    """An input or an output of a graph."""

    name: str
    shape: list[Any]
    """A free side is its name, or None."""
    type: str
    """Such as `tensor(float)`."""


class Session(ABC):
    """A loaded graph, which any number of threads may run at once. Its methods are ONNX Runtime's."""

    def __init__(self, inputs: list[Port], outputs: list[Port], on_cuda: bool) -> None:
        self._inputs, self._outputs, self.on_cuda = inputs, outputs, on_cuda

    def get_inputs(self) -> list[Port]:
        return self._inputs

    def get_outputs(self) -> list[Port]:
        return self._outputs

    @abstractmethod
    def run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        """The named outputs, or with None all of them."""
