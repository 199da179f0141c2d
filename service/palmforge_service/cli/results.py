"""A finished job as text. Any kind's output is outlined, and some have parts that read better otherwise."""

from collections.abc import Iterator
from typing import Any

from palmforge.resources import Job
from palmforge_service.cli.text import outline


def describe(job: Job, **more: Any) -> Iterator[str]:
    output = {name: value for name, value in (job.output or {}).items() if name != "roc"}
    yield from outline({"job": job.id, "status": job.status, **output, "seed": job.input.get("seed"), **more})
