"""`palmforge study`, which takes photos as well as imports."""

import sys
from argparse import ArgumentParser, Namespace

from palmforge.client.progress import succeeded
from palmforge.errors import JobFailedError
from palmforge.specs.importing import ImportSpec
from palmforge.specs.study import StudySpec
from palmforge_service.cli.common import add_detach, conclude, follow, runs_on_service
from palmforge_service.cli.flags import add_flags, given_fields
from palmforge_service.cli.results import remarks
from palmforge_service.cli.service import Service, local_path, parse_spec
from palmforge_service.cli.work import submit_with_uploads


def add_study(parser: ArgumentParser) -> None:
    def run(service: Service, args: Namespace) -> None:
        fields = given_fields(args, StudySpec)
        if bool(args.path) == bool({"dataset", "datasets"} & fields.keys()):
            parser.error("give either PATH or --dataset")
        if bool(args.path) != bool(args.kind):
            parser.error("PATH and --kind go together")
        if args.path:
            StudySpec.parse(fields | {"dataset": "pending"})  # Before the photos are read.
            fields["dataset"] = _imported(service, args)
        conclude(service, args, service.submit("study", parse_spec(service, StudySpec, fields)))

    parser.add_argument(
        "path", nargs="?", type=local_path, metavar="PATH", help="A folder, zip or tar to import first."
    )
    parser.add_argument("--kind", choices=["hand", "roi"], help="What PATH holds: whole hands or palm crops.")
    add_flags(parser, StudySpec)
    add_detach(parser)
    runs_on_service(parser, run)


def _imported(service: Service, args: Namespace) -> str:
    job = submit_with_uploads(service, "import", ImportSpec, {"kind": args.kind}, {"upload": args.path})
    try:
        job = succeeded(follow(service, job))
    except JobFailedError as error:
        error.add_note(
            "Import flags go to `palmforge import`, and its dataset to `palmforge study --dataset`."
        )
        raise
    dataset = service.dataset((job.output or {})["dataset"])
    done = f"Imported {dataset.samples:,} photos of {dataset.identities:,} palms: --dataset {dataset.id}"
    for line in () if args.json else (*remarks(job), done):
        print(line, file=sys.stderr)
    return dataset.id
