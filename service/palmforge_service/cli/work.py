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
        if row.argument == "upload":
            paths = {"upload": args.path, "labels": getattr(args, "labels", None)}
            files = {field: path for field, path in paths.items() if path}
            job = submit_with_uploads(service, row.kind, spec, fields | {"upload": args.upload}, files)
        else:
            job = service.submit(row.kind, parse_spec(service, spec, fields))
        try:
            conclude(service, args, job)
        except JobFailedError as error:
            if row.argument == "upload" and args.server and not args.json:
                error.add_note(f"To try other flags with no new upload, give --upload {job.input['upload']}.")
            raise

    skip = [row.argument] if row.argument else []
    if row.argument == "upload":
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("path", nargs="?", type=local_path, metavar="PATH", help="A folder, zip or tar.")
        source.add_argument("--upload", metavar="ID", help="An earlier upload, in place of PATH.")
        if "labels" in spec.model_fields:
            parser.add_argument("--labels", type=local_path, metavar="FILE", help="A CSV or .xlsx of labels.")
            skip.append("labels")
    elif row.argument:
        add_argument(parser, spec, row.argument)
    add_flags(parser, spec, skip)
    add_detach(parser)
    runs_on_service(parser, run)


def submit_with_uploads(
    service: Service, kind: str, spec: type[Spec], fields: Mapping[str, Any], files: Mapping[str, Path]
) -> Job:
    """Each of `files` is uploaded for the field of its name, once the rest is known to be sound."""
    parsed = parse_spec(service, spec, {**fields, **dict.fromkeys(files, "pending")})
    uploads = {}
    try:
        for field, path in reversed(list(files.items())):  # The photos last: a table is the likelier mistake.
            uploads[field] = service.link_upload(path).id
        return service.submit(kind, parsed.given() | uploads)
    except PalmforgeError as error:
        for upload_id in () if isinstance(error, UnavailableError) else uploads.values():
            service.delete_upload(upload_id)
        raise
