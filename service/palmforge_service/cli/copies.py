"""`download` and `export`: a dataset into a folder of the user's."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from palmforge.client.progress import Bar
from palmforge_service.cli.common import Service, local_path, on_interrupt, runs_on_service, show
from palmforge_service.cli.flags import add_flags, given_fields
from palmforge_service.cli.text import outline


def add_out(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=local_path, required=True, metavar="DIR", help="A new or empty folder.")


def add_download(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="A dataset's id.")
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
        with Bar("export") as bar, on_interrupt("Nothing was kept."):
            summary = export(args.folder, args.out, on_progress=bar, **given_fields(args))
        fields = summary.model_dump(exclude={"format_version"})
        note = (
            None
            if summary.pairs
            else "There are no verification pairs. --holdout N sets identities aside for them."
        )
        show(
            args, summary, outline({name: value for name, value in fields.items() if value} | {"note": note})
        )

    parser.add_argument(
        "folder", type=local_path, metavar="FOLDER", help="A generated or downloaded dataset."
    )
    add_out(parser)
    add_flags(parser, ExportOptions)
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="Print the summary as JSON.")
    parser.set_defaults(run=run)
