"""`import`, `train`, `evaluate` and `report`: each submits one job and follows it."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from typing import Any

from palmforge.errors import InvalidRequestError
from palmforge.specs.base import Spec
from palmforge.specs.importing import ImportSpec
from palmforge.specs.measuring import EvaluationSpec, ReportSpec
from palmforge.specs.training import GeneratorTrainingSpec, RecognizerTrainingSpec
from palmforge_service.cli.common import (
    Service,
    add_detach,
    conclude,
    dataset_id,
    local_path,
    runs_on_service,
)
from palmforge_service.cli.flags import add_flags, given_fields, parse_mapping

_DATASET_FIELDS = ("dataset", "reference", "training_dataset")


def add_import(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=local_path, metavar="PATH", help="A folder, zip or tar of photos.")
    add_job(parser, "import", ImportSpec, skip=["upload"])


def add_train(parser: ArgumentParser) -> None:
    models = parser.add_subparsers(title="models", metavar="MODEL", required=True)
    for name, spec in (("generator", GeneratorTrainingSpec), ("recognizer", RecognizerTrainingSpec)):
        command = models.add_parser(name, help=spec.__doc__, description=spec.__doc__)
        add_job(command, f"{name}-training", spec)
    command.epilog = "A part of a dataset is DATASET:KEY=VALUE,…, as in --dataset ds-1:share=0.1."


def add_evaluate(parser: ArgumentParser) -> None:
    add_job(parser, "evaluation", EvaluationSpec)


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument("dataset", metavar="DATASET", help="A dataset's id or folder.")
    add_job(parser, "report", ReportSpec, skip=["dataset"])


def add_job(parser: ArgumentParser, kind: str, spec: type[Spec], skip: Collection[str] = ()) -> None:
    """A `path` argument is uploaded for the job, and a `dataset` argument is its field of that name."""

    def submit(service: Service, args: Namespace) -> None:
        fields = given_fields(args) | ({"dataset": args.dataset} if "dataset" in args else {})
        fields |= {name: dataset_id(service, fields[name]) for name in _DATASET_FIELDS if name in fields}
        if "datasets" in fields:
            fields["datasets"] = [_dataset_part(service, text) for text in fields["datasets"]]
        if "path" in args:
            spec.parse({**fields, "upload": "pending"})  # A mistake should not cost a long upload.
            fields["upload"] = service.link_upload(args.path).id
        conclude(service, args, service.submit(kind, fields))

    add_flags(parser, spec, skip)
    add_detach(parser)
    runs_on_service(parser, submit)


def _dataset_part(service: Service, text: str) -> str | dict[str, Any]:
    name, _, subset = text.partition(":")
    try:
        if text.startswith("{"):
            return parse_mapping(text)
        if not subset or local_path(text).is_dir():
            return dataset_id(service, text)
        return {"dataset": dataset_id(service, name), "subset": parse_mapping(subset)}
    except ArgumentTypeError as error:
        raise InvalidRequestError(f"--dataset: {error}.") from None
