"""`generate`. Into a folder, it can be run again after any interruption, and goes on where it stopped."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

from palmforge.client.download import JOB_NOTE
from palmforge.client.progress import JobBar
from palmforge.manifest import MANIFEST, read_manifest
from palmforge.outputs import refuse_another_spec, require_empty
from palmforge.resources import Job
from palmforge.specs.synthesis import SynthesisSpec
from palmforge_service.cli import add_connection
from palmforge_service.cli.common import (
    add_detach,
    conclude,
    on_interrupt,
    show_job,
)
from palmforge_service.cli.flags import add_flags, given_fields
from palmforge_service.cli.service import Service, connect, id_of, local_path, parse_spec


def add_generate(parser: ArgumentParser) -> None:
    add_flags(parser, SynthesisSpec)
    ending = parser.add_mutually_exclusive_group()
    ending.add_argument(
        "--out",
        type=local_path,
        metavar="DIR",
        help="A new or empty folder. Without it, the service keeps the data.",
    )
    add_detach(ending)
    add_connection(parser)
    parser.set_defaults(run=_generate)


def _generate(args: Namespace) -> None:
    fields = given_fields(args, SynthesisSpec)
    if args.out is None:
        with connect(args) as service:
            conclude(service, args, service.submit("synthesis", parse_spec(service, SynthesisSpec, fields)))
        return
    with on_interrupt("The same command goes on from here."):
        if args.server is None:
            from palmforge_workers.operations.generate import generate

            with JobBar("synthesis") as bar:
                job = generate(fields, args.out, on_progress=bar.show)
        else:
            with connect(args) as service:
                job = _generate_remotely(service, fields, args.out)
    show_job(args, job, images=job.progress.completed, folder=str(args.out))


def _generate_remotely(service: Service, fields: dict[str, Any], out: Path) -> Job:
    note, spec = out / JOB_NOTE, parse_spec(service, SynthesisSpec, fields)
    if (out / MANIFEST).exists() or note.exists():
        job = service.job(note.read_text() if note.exists() else read_manifest(out).job)
        asked = SynthesisSpec.parse(spec.given(), partial(id_of, service)).given()
        refuse_another_spec(out, "a dataset", job.input, asked, asked)
        if job.status in ("failed", "cancelled"):
            service.retry(job.id)
    else:
        require_empty(out)
        job = service.submit("synthesis", spec)
        out.mkdir(parents=True, exist_ok=True)
        note.write_text(job.id)
    with JobBar(job.kind) as bar, on_interrupt(f"The server carries on with {job.id}."):
        job = service.wait(job.id, bar.show)
    if job.status == "succeeded" and job.output:
        service.download(job.output["dataset"], out)
    if job.status == "succeeded" or not job.progress.completed:
        note.unlink(missing_ok=True)
    return job
