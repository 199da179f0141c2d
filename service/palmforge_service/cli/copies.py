"""`download`, `export` and `crops`: a dataset into a folder of the user's."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from palmforge.client.progress import Bar
from palmforge.errors import NotFoundError
from palmforge.manifest import MANIFEST
from palmforge.outputs import require_empty
from palmforge_service.cli import add_connection
from palmforge_service.cli.common import on_interrupt, runs_on_service, show
from palmforge_service.cli.flags import add_flags, given_fields
from palmforge_service.cli.service import Service, connect, local_path
from palmforge_service.cli.text import outline


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=local_path, required=True, metavar="DIR", help="A new or empty folder.")


def add_download(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="A dataset's id or name.")
    add_out(parser)
    runs_on_service(parser, _download)


def _download(service: Service, args: Namespace) -> None:
    dataset = service.dataset(args.dataset)
    with on_interrupt("The same command goes on from here."):
        service.download(dataset.id, args.out)
    show(args, dataset, outline({"dataset": dataset.id, "images": dataset.samples, "folder": str(args.out)}))


def add_export(parser: ArgumentParser) -> None:
    from palmforge.exports import ExportOptions, export  # `download` has no use for OpenCV.

    def run(args: Namespace) -> None:
        options = ExportOptions.parse(given_fields(args, ExportOptions)).given()
        with _as_folder(args) as folder, Bar("export") as bar:
            summary = export(folder, args.out, on_progress=bar, **options)
        fields = {
            name: value for name, value in summary.model_dump(exclude={"format_version"}).items() if value
        }
        if not summary.pairs:
            fields["note"] = "There are no verification pairs. --holdout N sets identities aside for them."
        show(args, summary, outline(fields))

    _add_source(parser)
    add_flags(parser, ExportOptions)
    parser.set_defaults(run=run)


def add_crops(parser: ArgumentParser) -> None:
    from palmforge.exports import gallery
    from palmforge.specs.subsets import DatasetPart

    def run(args: Namespace) -> None:
        subset = DatasetPart.parse({"dataset": "any", **given_fields(args, DatasetPart)}).subset
        with _as_folder(args) as folder:
            page = gallery(folder, args.out, subset).resolve()
        show(args, {"page": page}, [f"Open {page.as_uri()}"])

    _add_source(parser)
    add_flags(parser, DatasetPart, skip=["dataset"])
    parser.set_defaults(run=run)


def _add_source(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="A dataset's folder, id or name.")
    add_out(parser)
    add_connection(parser)


@contextmanager
def _as_folder(args: Namespace) -> Iterator[Path]:
    """The dataset's own folder, or a download beside the output that is removed afterwards."""
    with on_interrupt("Nothing was kept."):
        if ((folder := local_path(args.dataset)) / MANIFEST).exists():
            yield folder
            return
        require_empty(args.out)
        with connect(args) as service:
            try:
                dataset = service.dataset(args.dataset)
            except NotFoundError as error:
                error.add_note(f"There is no {MANIFEST} in a folder of that name, either.")
                raise
            beside = args.out.absolute().parent
            beside.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=".export-", dir=beside) as hidden:
                yield service.download(dataset.id, Path(hidden))
