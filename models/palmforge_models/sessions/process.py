"""The process of a confined graph. Linux itself holds it to its limits."""

import math
import os
import resource
import sys
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, cast

import numpy as np

from palmforge_models.errors import CrowdedError, InputError, ModelError, OverLimitError
from palmforge_models.machine import die_first, memory_in_use
from palmforge_models.sessions.base import Device, Feed, Session
from palmforge_models.sessions.limits import MOST_IMAGE_BYTES, Limits
from palmforge_models.sessions.local import open_local, uses_cuda

_IDLE_SECONDS = 30
# Loading may take the time of so many images, and a run may spend that of so many before it.
_LOADING_IMAGES, _SAVED_IMAGES = 10, 5
_RANDOM_OPERATORS = {
    *("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"),
    *("Bernoulli", "Multinomial", "Dropout"),
}


class _Budget:
    """CPU time, earned by the image. Unlike the clock's, it does not run out on a busy or paused machine."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._until = 0.0
        self.running = self.runs = 0

    def reset(self, images: int) -> None:
        self._allow(time.process_time() + images * self._seconds)

    def begin(self, images: int) -> None:
        with self._lock:
            self.running, self.runs = self.running + images, self.runs + 1
            most = time.process_time() + (_SAVED_IMAGES + self.running) * self._seconds
            self._allow(min(self._until + images * self._seconds, most))

    def end(self, images: int) -> None:
        with self._lock:
            self.running -= images

    def _allow(self, until: float) -> None:
        self._until = until
        _lower(resource.RLIMIT_CPU, math.ceil(until))


def _lower(kind: int, limit: int) -> None:
    _, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit if hard == resource.RLIM_INFINITY else min(limit, hard), hard))


def _load(path: Path, device: Device) -> Session:
    graph = path.read_bytes()
    _refuse_randomness(graph, path.name)
    session = open_local(graph, device, threads=1, arena=False)
    # Its caller makes the inputs, outside these limits.
    sides = ([side for side in port.shape[1:] if isinstance(side, int)] for port in session.get_inputs())
    if 4 * sum(map(math.prod, sides)) > MOST_IMAGE_BYTES:
        raise OverLimitError(f"The model's inputs take more than {MOST_IMAGE_BYTES >> 20} MiB for an image.")
    return session


def _refuse_randomness(graph: bytes, name: str) -> None:
    import onnx

    model = onnx.load_model_from_string(graph)
    nodes = [*model.graph.node, *(node for function in model.functions for node in function.node)]
    for node in nodes:
        if node.op_type in _RANDOM_OPERATORS:
            raise InputError(f"{name} holds the random operator {node.op_type}. Take noise as an input.")
        for attribute in node.attribute:
            nodes.extend(attribute.g.node)


def _run(
    session: Session, limits: Limits, budget: _Budget, outputs: Sequence[str] | None, feed: Feed
) -> list[np.ndarray]:
    images = max([1, *(len(values) for values in feed.values() if values.ndim)])
    budget.begin(images)
    try:
        results = session.run(outputs, feed)
    finally:
        budget.end(images)
    if not all(isinstance(each, np.ndarray) and each.dtype != object for each in results):
        raise InputError("The model's outputs must be tensors of numbers.")
    if sum(each.nbytes for each in results) > images * limits.output_bytes:
        raise InputError(f"The model gives {[each.shape for each in results]}, more than its card promises.")
    return results


def _blame(error: Exception, path: Path, limits: Limits) -> ModelError:
    """The GPU has passed its test, so whatever goes wrong is the graph's doing, whatever it says."""
    if isinstance(error, CrowdedError | MemoryError):
        return limits.over_memory()
    if isinstance(error, InputError | OverLimitError):
        return error
    return InputError(f"{path.name} does not run: {str(error)[:1000]}")


def _serve(channel: Connection, session: Session, path: Path, limits: Limits, budget: _Budget) -> NoReturn:
    try:
        while True:
            request = channel.recv()
            try:
                channel.send(_run(session, limits, budget, *request))
            except Exception as error:
                channel.send(_blame(error, path, limits))
    finally:
        os._exit(1)


def main() -> None:
    path, device = Path(sys.argv[1]), cast(Device, sys.argv[2])
    control, *channels = (Connection(int(descriptor)) for descriptor in sys.argv[3:])
    limits = Limits.of(path.parent)
    die_first()
    _lower(resource.RLIMIT_CORE, 0)
    try:
        cuda = uses_cuda(device)
    except ModelError as error:
        return control.send(error)
    if not cuda and (taken := memory_in_use(os.getpid(), "VmData")):
        _lower(resource.RLIMIT_DATA, taken + limits.memory_bytes)
    control.send(memory_in_use(os.getpid()))

    budget = _Budget(limits.seconds)
    budget.reset(_LOADING_IMAGES)
    try:
        session = _load(path, device)
        threading.stack_size(2**21)
        for channel in channels:
            threading.Thread(target=_serve, args=(channel, session, path, limits, budget)).start()
    except Exception as error:
        return control.send(_blame(error, path, limits))
    budget.reset(_SAVED_IMAGES)
    control.send((session.get_inputs(), session.get_outputs(), session.on_cuda))

    # Nothing more is sent on this channel, so it becomes readable only when the parent has gone.
    runs = 0
    while not control.poll(_IDLE_SECONDS) and (budget.running or runs != budget.runs):
        runs = budget.runs
    return None


if __name__ == "__main__":
    main()
    os._exit(0)
