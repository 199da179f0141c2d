"""A finished job as text. Any kind's output is outlined, and some have parts that read better otherwise."""

from collections.abc import Iterator
from typing import Any

from palmforge.resources import Job
from palmforge_service.cli.text import outline, printable


def describe(job: Job, **more: Any) -> Iterator[str]:
    output = {name: value for name, value in (job.output or {}).items() if name not in ("roc", "skipped")}
    yield from outline({"job": job.id, "status": job.status, **output, "seed": job.input.get("seed"), **more})


def remarks(job: Job) -> Iterator[str]:
    """What the user should look into: the files that an import left out or doubts."""
    output = job.output or {}
    skipped = output.get("skipped", [])
    yield from (printable(f"skipped {each['path']}: {each['reason']}") for each in skipped)
    if (more := sum(output.get(count, 0) for count in ("rejected", "missing", "ignored")) - len(skipped)) > 0:
        yield f"and {more:,} more, in the job's files refused.json and ignored.json."
    if output.get("rejected"):
        yield f"`palmforge jobs file {job.id} refused.json` explains each refusal."
    if strays := output.get("strays"):
        yield f"{strays:,} photos do not look like their labels: see `palmforge jobs file {job.id} strays.json`."
