"""Following a job. Bars go to standard error, and only where someone watches: a terminal or a notebook."""

import sys
from typing import Any, Self

from palmforge.errors import JobFailedError
from palmforge.resources import Job


class Bar:
    """Call it with what is done and the total."""

    def __init__(self, label: str, unit: str = "it") -> None:
        self._label, self._unit = label, unit
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def __call__(self, done: int, total: int | None, note: str = "") -> None:
        if not sys.stderr.isatty() and "ipykernel" not in sys.modules:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._label,
                total=total or None,
                initial=done,
                unit=self._unit,
                unit_scale=self._unit == "B",
                miniters=0,
                smoothing=0,
                dynamic_ncols=True,
            )
        self._bar.total = total or None
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)


class JobBar(Bar):
    _notice: str | None = None

    def show(self, job: Job) -> None:
        """A notice is printed even with no terminal, since it says why nothing is happening."""
        if job.notice and job.notice != self._notice:
            print("\n" * (self._bar is not None) + job.notice, file=sys.stderr)
        self._notice = job.notice
        progress = job.progress
        stage = progress.details.get("stage", "") if job.status == "running" else job.status
        self(progress.completed, progress.total, str(stage))


def succeeded(job: Job) -> Job:
    """The job, or the cause of its ending in any other way."""
    if job.error:
        raise JobFailedError(job.error.message, code=job.error.code)
    if job.status != "succeeded":
        raise JobFailedError(f"{job.id} was {job.status}.", code=job.status)
    return job
