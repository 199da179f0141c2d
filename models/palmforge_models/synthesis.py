"""Turns identity and sample numbers into images. Each is a pure function of the model, options and seed."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import batched, product
from pathlib import Path
from typing import Any

import numpy as np

from palmforge_models.machine import allowed_cores, allowed_memory
from palmforge_models.painter import Inputs, Painter
from palmforge_models.remote import Remote
from palmforge_models.rendering import Commission, Made, Pair, Renderer
from palmforge_models.sessions import Device
from palmforge_models.sessions.base import Feed
from palmforge_models.sheets import contact_sheet

_KEPT_IDENTITIES = 256
"""A window of a dataset's order."""
_LEAST_IDENTITIES_EACH = 4
_CHUNK, _CHUNK_OF_CAPTURES = 8, 64
_ROUNDS_AHEAD = 4
_PARTING_SECONDS = 30
_LEAST_FOR_PROCESSES = 3000
_MOST_PROCESSES, _PROCESS_BYTES = 32, 2**28

type _Call = Callable[..., list[Any]]


class _Processes(threading.local):
    """They outlive a job, since a lane may turn to another after every shard."""

    def __init__(self) -> None:
        self.numbered: dict[int, tuple[ThreadPoolExecutor, Remote]] = defaultdict(
            lambda: (ThreadPoolExecutor(1), Remote())
        )


_processes = _Processes()


class Synthesizer:
    """One job's method, model and seed. It keeps recent paintings, so keep it across the job's shards.

    Identities are dealt out to a renderer for each of `threads`. If the job has enough `images` to repay
    it, each has a process. The graph always runs in this one, so that a GPU is opened once.
    """

    def __init__(
        self,
        method: str,
        model: Path | None,
        options: Mapping[str, object],
        seed: int,
        device: Device = "cpu",
        threads: int | None = None,
        variation: str | Mapping[str, float] = "kiosk",
        images: int = 0,
    ) -> None:
        commission = Commission(method, model and model.absolute(), options, seed, variation)
        self.method = commission.build_method()
        self.real_pieces = self.method.real_pieces(self.method.options)
        painter = Painter(model, device) if model else None
        inputs, paint = painter.inputs if painter else Inputs(), partial(_paint_each, painter)
        count = threads or allowed_cores()
        processes = min(count, _MOST_PROCESSES, allowed_memory() // 2 // _PROCESS_BYTES)
        apart = images >= _LEAST_FOR_PROCESSES and processes > 1 and os.name == "posix"
        count = processes if apart else count
        build = partial(Renderer, commission, inputs, _KEPT_IDENTITIES // count + 2 * _LEAST_IDENTITIES_EACH)
        self._renderers: list[tuple[ThreadPoolExecutor, _Call]] = []
        for number in range(count):
            if apart:
                thread, remote = _processes.numbered[number]
                self._renderers.append((thread, partial(remote.call, build, paint)))
                thread.submit(remote.call, build, paint, "images", {}, [])  # It starts while the job plans.
            else:
                self._renderers.append((ThreadPoolExecutor(1), partial(_call, build(paint, self.method))))
        self._chunk = max(inputs.batch, _CHUNK_OF_CAPTURES if apart and self.method.paintings else _CHUNK)

    def plan(self, identities: int) -> np.ndarray:
        """The table of identities, a row each."""
        self.method.check(self.method.materials.card, self.method.options, identities)
        return self.method.whole_plan(identities)

    def images(self, plan: np.ndarray, pairs: Iterable[Pair]) -> Iterator[np.ndarray]:
        """(y, x, channels) uint8 images, grey or RGB, in the order of the (identity, sample) pairs."""
        return self._in_order(plan, pairs, "images")

    def samples[T](
        self,
        plan: np.ndarray,
        pairs: Iterable[Pair],
        image_format: str,
        pack: Callable[..., T] = Made,  # type: ignore[assignment]
    ) -> Generator[T]:
        """The same images, encoded. `pack` is given the fields of a `Made`, in the renderer's process."""
        return self._in_order(plan, pairs, "samples", image_format, pack)

    def sheet(self, plan: np.ndarray, identities: int, samples: int) -> bytes:
        """A PNG with a row for each of the first identities."""
        pairs = product(range(identities), range(samples))
        return contact_sheet(list(self.images(plan, pairs)), columns=samples)

    def _in_order(self, plan: np.ndarray, pairs: Iterable[Pair], work: str, *how: object) -> Generator[Any]:
        count = len(self._renderers)
        # An identity stays with one renderer, which has its paintings, unless there are too few to go round.
        spread = -(-_LEAST_IDENTITIES_EACH * count // len(plan))
        rounds: deque[tuple[list[int], dict[int, Future[list[Any]]]]] = deque()

        def deal(dealt: tuple[Pair, ...]) -> None:
            owners = [(identity * spread + sample % spread) % count for identity, sample in dealt]
            shares: dict[int, list[Pair]] = {}
            for owner, pair in zip(owners, dealt, strict=True):
                shares.setdefault(owner, []).append(pair)
            futures = {}
            for owner, share in shares.items():
                thread, call = self._renderers[owner]
                rows = {identity: plan[identity] for identity in dict(share)}
                futures[owner] = thread.submit(call, work, rows, share, *how)
            rounds.append((owners, futures))

        def collect() -> Iterator[Any]:
            owners, futures = rounds[0]
            made = {owner: iter(future.result()) for owner, future in futures.items()}
            rounds.popleft()
            return (next(made[owner]) for owner in owners)

        try:
            for dealt in batched(pairs, count * self._chunk):
                deal(dealt)
                if len(rounds) > _ROUNDS_AHEAD:
                    yield from collect()
            while rounds:
                yield from collect()
        finally:
            # A graph that is still running can be interrupted only while its task lasts.
            running = [each for _, futures in rounds for each in futures.values() if not each.cancel()]
            wait(running, _PARTING_SECONDS)


def _paint_each(painter: Painter | None, feeds: list[Feed]) -> list[np.ndarray]:
    assert painter, "only a model's briefs are painted"
    return [painter.paint(feed) for feed in feeds]


def _call(renderer: Renderer, work: str, *arguments: object) -> list[Any]:
    return getattr(renderer, work)(*arguments)
