"""Commands that submit one job and follow it. Each is a `JobCommand` row."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from palmforge.errors import JobFailedError, PalmforgeError, UnavailableError
from palmforge.resources import Job
from palmforge.specs.base import Spec
from palmforge_service.cli import JobCommand
from palmforge_service.cli.common import add_detach, conclude, runs_on_service
from palmforge_service.cli.flags import add_argument, add_flags, given_fields
from palmforge_service.cli.service import Service, local_path, parse_spec


def add_job(parser: ArgumentParser, row: JobCommand) -> None:
    spec: type[Spec] = resolve_name(f"palmforge.specs.{row.spec}")

    def run(service: Service, args: Namespace) -> None:
        fields = given_fields(args, spec)
        if row.argument == "upload" and args.path:
            job = _submit_with_upload(service, row.kind, spec, fields, args.path)
        else:
            fields |= {"upload": args.upload} if row.argument == "upload" else {}
            job = service.submit(row.kind, parse_spec(service, spec, fields))
        try:
            conclude(service, args, job)
        except JobFailedError as error:
            if row.argument == "upload" and args.server and not args.json:
                error.add_note(f"To try other flags with no new upload, give --upload {job.input['upload']}.")
            raise

    if row.argument == "upload":
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("path", nargs="?", type=local_path, metavar="PATH", help="A folder, zip or tar.")
        source.add_argument("--upload", metavar="ID", help="An earlier upload, in place of PATH.")
    elif row.argument:
        add_argument(parser, spec, row.argument)
    add_flags(parser, spec, skip=[row.argument] if row.argument else [])
    add_detach(parser)
    runs_on_service(parser, run)


def _submit_with_upload(
    service: Service, kind: str, spec: type[Spec], fields: Mapping[str, Any], path: Path
) -> Job:
    parsed = parse_spec(service, spec, {**fields, "upload": "pending"})  # A mistake should cost no upload.
    upload = service.link_upload(path)
    try:
        return service.submit(kind, parsed.given() | {"upload": upload.id})
    except PalmforgeError as error:
        if not isinstance(error, UnavailableError):
            service.delete_upload(upload.id)
        raise
