"""What the commands share: reaching the service, following a job and printing a result."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic_core import to_json

from palmforge.client.progress import JobBar, succeeded
from palmforge.resources import Job
from palmforge_service.cli import add_connection
from palmforge_service.cli.text import outline, printable

if TYPE_CHECKING:
    from palmforge_service.cli.embedded import Embedded
    from palmforge_service.cli.remote import Remote

Service: TypeAlias = "Embedded | Remote"
_REFUSALS_SHOWN = 10


def local_path(text: str) -> Path:
    """A shell leaves the tilde of `--out=~/palms` alone."""
    return Path(text).expanduser()


def connect(args: Namespace) -> closing[Service]:
    if args.server is not None:
        from palmforge_service.cli.remote import Remote

        return closing(Remote(args.server, args.api_key))
    from palmforge_service.cli.embedded import Embedded

    return closing(Embedded())


def runs_on_service(parser: ArgumentParser, command: Callable[[Service, Namespace], None]) -> None:
    def run(args: Namespace) -> None:
        with connect(args) as service:
            command(service, args)

    add_connection(parser)
    parser.set_defaults(run=run)


def add_detach(parser: Any) -> None:
    parser.add_argument("--detach", action="store_true", help="Print the queued job, and do not wait for it.")


def dataset_id(service: Service, name: str) -> str:
    """A dataset is named by its id or by its folder."""
    path = local_path(name)
    return service.link_dataset(path).id if name and (path.is_dir() or "/" in name) else name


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
    job = follow(service, job)
    show_job(args, job)
    if job.kind == "import" and not args.json:
        _show_refusals(service, job)


def show_job(args: Namespace, job: Job, **more: Any) -> None:
    """Print a finished job. One that did not succeed then raises its cause."""
    output = {name: value for name, value in (job.output or {}).items() if name != "roc"}
    summary = {"job": job.id, "status": job.status, **output, "seed": job.input.get("seed"), **more}
    show(args, job, outline(summary))
    succeeded(job)


def show(args: Namespace, result: Any, lines: Iterable[str] | None = None) -> None:
    """Print `result` as JSON if that was asked for, and otherwise `lines`, by default all its fields."""
    if args.json:
        print(to_json(result, indent=2, ensure_ascii=True).decode())
        return
    for line in outline(json.loads(to_json(result))) if lines is None else lines:
        print(line)


def _show_refusals(service: Service, job: Job) -> None:
    refused: list[Mapping[str, str]] = json.loads(service.read_job_file(job.id, "refused.json"))
    for photo in refused[:_REFUSALS_SHOWN]:
        print(printable(f"refused {photo['path']}: {photo['message']}"), file=sys.stderr)
    if len(refused) > _REFUSALS_SHOWN:
        print(f"`palmforge jobs file {job.id} refused.json` lists all {len(refused):,}.", file=sys.stderr)
