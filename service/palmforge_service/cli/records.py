"""`jobs`, `datasets`, `models` and `uploads`. With no action, each lists."""

import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import datetime
from typing import Any, get_args

from palmforge.errors import InvalidRequestError
from palmforge.resources import Page, Status
from palmforge_service.cli import JobCommand
from palmforge_service.cli.common import add_detach, conclude, runs_on_service, show
from palmforge_service.cli.copies import add_out
from palmforge_service.cli.results import describe_report
from palmforge_service.cli.service import Service
from palmforge_service.cli.text import outline, table
from palmforge_service.cli.work import add_job

Run = Callable[[Service, Namespace], None]


class _Noun:
    """A command whose actions are `list`, and others that take an id."""

    def __init__(self, parser: ArgumentParser, listing: Run, **filters: dict[str, Any]) -> None:
        self.actions = parser.add_subparsers(title="actions", metavar="ACTION")
        parser.set_defaults(limit=20, after=None, **dict.fromkeys(filters))
        flags: dict[str, dict[str, Any]] = {
            "limit": {"type": _limit, "metavar": "N", "help": "1 to 100. Default: 20."},
            "after": {"metavar": "ID", "help": "The id that ended the page before."},
            **filters,
        }
        for each in (self.actions.add_parser("list", help="Newest first", argument_default=SUPPRESS), parser):
            for name, options in flags.items():
                each.add_argument(f"--{name}", **options)
            runs_on_service(each, listing)

    def action(self, name: str, summary: str, command: Run) -> ArgumentParser:
        parser = self.actions.add_parser(name, help=summary, description=f"{summary}.")
        parser.add_argument("id", metavar="ID", help="A dataset or model may also be given by its name.")
        runs_on_service(parser, command)
        return parser

    def register(self, row: JobCommand) -> None:
        add_job(self.actions.add_parser("register", help=row.summary, description=f"{row.summary}."), row)


def add_jobs(parser: ArgumentParser) -> None:
    def listing(service: Service, args: Namespace) -> None:
        page = service.jobs(args.limit, args.after, args.kind, args.status)
        rows = [
            (
                job.id,
                job.kind,
                job.status,
                f"{job.progress.completed}/{job.progress.total}",
                _day(job.created_at),
            )
            for job in page.data
        ]
        _show_page(args, page, "id kind status progress created", rows)

    def show_one(service: Service, args: Namespace) -> None:
        job = service.job(args.id)
        curves: Any = {"progress": {"details": {"curves"}}, "output": {"roc"}}
        show(args, job, outline(job.model_dump(mode="json", exclude=curves)))

    def cancel(service: Service, args: Namespace) -> None:
        job = service.cancel(args.id)
        show(args, job, outline({"job": job.id, "status": job.status}))

    def clean(service: Service, args: Namespace) -> None:
        service.delete_work(args.id)
        show(args, {"cleaned": args.id})

    def file(service: Service, args: Namespace) -> None:
        if args.name and args.json:
            raise InvalidRequestError("--json does not apply to a file, which is written as it is.")
        if args.name:
            sys.stdout.buffer.write(service.read_job_file(args.id, args.name))
        else:
            names = [each.name for each in service.job_files(args.id)]
            show(args, names, names)

    jobs = _Noun(parser, listing, kind={"help": "Such as synthesis."}, status={"choices": get_args(Status)})
    jobs.action("show", "Show a job as it stands", show_one)
    jobs.action("wait", "Follow a job to its end", lambda s, args: conclude(s, args, s.job(args.id)))
    jobs.action("cancel", "Stop a job", cancel)
    summary = "Go on from a failed or cancelled job's work"
    add_detach(jobs.action("retry", summary, lambda s, args: conclude(s, args, s.retry(args.id))))
    jobs.action("clean", "Free what a failed or cancelled job keeps for a retry", clean)
    files = jobs.action("file", "Write one of a job's files to standard output, or list them", file)
    files.add_argument("name", metavar="NAME", nargs="?")


def add_datasets(parser: ArgumentParser) -> None:
    def listing(service: Service, args: Namespace) -> None:
        page = service.datasets(args.limit, args.after)
        rows = [(d.id, d.synthetic, d.identities, d.samples, _day(d.created_at), d.name) for d in page.data]
        _show_page(args, page, "id synthetic identities images created name", rows)

    def delete(service: Service, args: Namespace) -> None:
        deleted = service.delete_dataset(args.id)
        holders = {
            "models that still hold its textures": deleted.models_holding_textures,
            "datasets made from pieces of it": deleted.datasets_holding_pieces,
            "uploads that are left": deleted.uploads_left,
        }
        show(args, deleted, outline({"deleted": deleted.id, **holders}))

    def report(service: Service, args: Namespace) -> None:
        found = service.report(args.id)
        show(args, found, describe_report(found))

    datasets = _Noun(parser, listing)
    datasets.action("show", "Show a dataset", lambda s, args: show(args, s.dataset(args.id)))
    datasets.action("report", "Show its latest report", report)
    datasets.action("delete", "Delete the service's copy of a dataset", delete)
    spec, summary = "registration.DatasetRegistrationSpec", "Copy in a dataset that was made elsewhere"
    datasets.register(JobCommand("dataset-registration", spec, summary, "upload"))


def add_models(parser: ArgumentParser) -> None:
    def listing(service: Service, args: Namespace) -> None:
        page = service.models(args.limit, args.after)
        rows = [
            (m.id, m.kind, m.card.get("method") or m.card.get("backbone"), _day(m.created_at), m.name)
            for m in page.data
        ]
        _show_page(args, page, "id kind type created name", rows)

    def download(service: Service, args: Namespace) -> None:
        show(args, {"model": args.id, "folder": service.download_model(args.id, args.out)})

    def delete(service: Service, args: Namespace) -> None:
        service.delete_model(args.id)
        show(args, {"deleted": args.id})

    models = _Noun(parser, listing)
    models.action("show", "Show a model", lambda s, args: show(args, s.model(args.id)))
    add_out(models.action("download", "Copy a model's public files to a folder", download))
    models.action("delete", "Delete a model", delete)
    spec, summary = "registration.RegistrationSpec", "Add a model that was trained elsewhere"
    models.register(JobCommand("model-registration", spec, summary, "upload"))


def add_uploads(parser: ArgumentParser) -> None:
    def listing(service: Service, args: Namespace) -> None:
        page = service.uploads(args.limit, args.after)
        _show_page(args, page, "id bytes created", [(u.id, u.bytes, _day(u.created_at)) for u in page.data])

    def delete(service: Service, args: Namespace) -> None:
        service.delete_upload(args.id)
        show(args, {"deleted": args.id})

    uploads = _Noun(parser, listing)
    uploads.action("show", "Show an upload", lambda s, args: show(args, s.get_upload(args.id)))
    uploads.action("delete", "Delete an upload, and what failed jobs kept of it", delete)


def _show_page(args: Namespace, page: Page[Any], headings: str, rows: list[Any]) -> None:
    show(args, page, table(headings.split(), rows))
    if page.has_more and not args.json:
        print(f"For more, add --after {page.data[-1].id}", file=sys.stderr)


def _limit(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 100:
        raise ArgumentTypeError("a page holds 1 to 100")
    return int(text)


def _day(moment: datetime | None) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M") if moment else ""
