"""The table of job kinds. A new kind is a spec, a module here and a row below.

A kind's module holds:

- `SPEC`: its spec class.
- `admit(spec, catalog) -> spec`. It runs at the POST, in the gateway, so neither it nor the module's
  top level may import torch or ONNX Runtime. It raises for what is known to fail, and returns the spec
  with its defaults filled in. Whatever it looks up in the `Catalog` cannot be deleted until the job ends.
- `run(spec, context) -> dict | None`, on a worker. It returns its part of the job's `output`, and may
  run again after a crash. A `PalmforgeError` or `ModelError` fails the job at once; any other is retried.
- If `run` calls `context.fan_out`: `run_part(spec, context, part)` for each, then `finish(spec, context)`.
- Optionally `pace(spec)`, to let little jobs pass big ones, and `total(spec)`, if it is known at the POST.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal, get_args

from palmforge.specs.base import Spec

Queue = Literal["synthesis", "training", "utility"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


@dataclass(frozen=True)
class Kind:
    name: str
    module_name: str
    queue: Queue
    summary: str
    # Whether the gateway gives it `POST /v1/jobs/<name>`, rather than a route of its own.
    routed: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(self.module_name, __name__)

    @property
    def spec(self) -> type[Spec]:
        return self.module.SPEC


KINDS = {
    kind.name: kind
    for kind in (
        Kind("synthesis", ".synthesis", "synthesis", "Make a synthetic dataset"),
        Kind("import", ".importing", "utility", "Import photos of hands or palm crops"),
        Kind("generator-training", ".generator_training", "training", "Train a generator on real palms"),
        Kind("recognizer-training", ".recognizer_training", "training", "Train an ArcFace recogniser"),
        Kind("evaluation", ".evaluation", "utility", "Score a recogniser"),
        Kind("report", ".report", "utility", "Report on a dataset"),
        Kind("preview", ".preview", "synthesis", "Make a contact sheet", routed=False),
        Kind("model-registration", ".registration", "utility", "Register a model", routed=False),
    )
}
