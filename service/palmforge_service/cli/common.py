"""What the commands share: following a job and printing a result."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_core import to_json

from palmforge.client.progress import JobBar, succeeded
from palmforge.resources import Job
from palmforge_service.cli import add_connection
from palmforge_service.cli.results import describe, remarks
from palmforge_service.cli.service import Service, connect
from palmforge_service.cli.text import outline


def runs_on_service(parser: ArgumentParser, command: Callable[[Service, Namespace], None]) -> None:
    def run(args: Namespace) -> None:
        with connect(args) as service:
            command(service, args)

    add_connection(parser)
    parser.set_defaults(run=run)


def add_detach(parser: Any) -> None:
    parser.add_argument("--detach", action="store_true", help="Print the queued job, and do not wait for it.")


@contextmanager
def on_interrupt(advice: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(advice)
        raise


def follow(service: Service, job: Job) -> Job:
    advice = f"`palmforge jobs wait {job.id}` goes on with it, and `palmforge jobs cancel {job.id}` ends it."
    with JobBar(job.kind) as bar, on_interrupt(advice):
        return service.wait(job.id, bar.show)


def conclude(service: Service, args: Namespace, job: Job) -> None:
    """Wait for a job, unless told not to, and say what came of it."""
    if getattr(args, "detach", False):
        show(args, job, [job.id])
        return
    show_job(args, follow(service, job))


def show_job(args: Namespace, job: Job, **more: Any) -> None:
    """Print a finished job. One that did not succeed then raises its cause."""
    show(args, job, describe(job, **more))
    for line in () if args.json else remarks(job):
        print(line, file=sys.stderr)
    succeeded(job)


def show(args: Namespace, result: Any, lines: Iterable[str] | None = None) -> None:
    """Print `result` as JSON if that was asked for, and otherwise `lines`, by default all its fields."""
    if args.json:
        print(to_json(result, indent=2, ensure_ascii=True).decode())
        return
    for line in outline(json.loads(to_json(result))) if lines is None else lines:
        print(line)
