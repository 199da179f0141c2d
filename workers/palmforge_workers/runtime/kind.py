"""What the runtime needs to know about a kind of job."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from palmforge.ledger import Pace
from palmforge.specs.base import Spec
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context

Output = dict[str, Any] | None
Queue = Literal["synthesis", "training", "utility"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


def _normal_pace(spec: Spec) -> Pace:
    return Pace.NORMAL


def _unknown_total(spec: Spec) -> int:
    return 0


@dataclass(frozen=True)
class Parts[S: Spec]:
    """What follows a `run` that calls `context.fan_out`: each part, in parallel, and then `finish`."""

    run: Callable[[S, Context, int], None]
    finish: Callable[[S, Context], Output]


@dataclass(frozen=True)
class Kind[S: Spec]:
    """Its callables are plain functions, since a kind is pickled to reach a Celery worker's child."""

    name: str
    summary: str
    queue: Queue
    spec: type[S]
    admit: Callable[[S, Catalog], S]
    """Raises for what is known to fail, and fills in the defaults. What it looks up cannot be deleted until
    the job ends. It runs in the gateway, so neither it nor its module may import torch or ONNX Runtime."""
    run: Callable[[S, Context], Output]
    """Runs on a worker, and again after a crash. A `PalmforgeError` or `ModelError` fails the job at once;
    any other is retried."""
    parts: Parts[S] | None = None
    pace: Callable[[S], Pace] = _normal_pace
    """Lets little jobs pass big ones."""
    total: Callable[[S], int] = _unknown_total
    routed: bool = True
    """Whether the gateway gives it `POST /v1/jobs/<name>`, rather than a route of its own."""


Kinds = Mapping[str, Kind[Any]]
