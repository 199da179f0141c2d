"""Registering a model trained elsewhere. It is a job because checking a graph means running it."""

from pathlib import PurePosixPath

from palmforge.errors import InvalidRequestError, TooLargeError
from palmforge.specs.registration import RegistrationSpec
from palmforge_models.card import CARD, LINEAGE, PUBLIC_FILES
from palmforge_workers.kinds.shared.publish import publish_model
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind
from palmforge_workers.runtime.staging import graph_limits


def admit(spec: RegistrationSpec, catalog: Catalog) -> RegistrationSpec:
    catalog.upload(spec.upload)
    return spec


def run(spec: RegistrationSpec, context: Context) -> None:
    from palmforge_models.lineage import Lineage
    from palmforge_models.verify import check_model, confined
    from palmforge_workers.kinds.importing.sources import MAX_FILE_BYTES, open_source

    folder = context.scratch / "model"
    folder.mkdir()
    with open_source(context.upload_path(spec.upload), context.check) as entries:
        for entry in entries:
            if (name := PurePosixPath(entry.path).name.lower()) not in (*PUBLIC_FILES, LINEAGE):
                continue
            if (folder / name).exists():
                raise InvalidRequestError(
                    f"The upload holds more than one {name}. Register one model at a time."
                )
            if entry.size > (most := 2**20 if name == CARD else MAX_FILE_BYTES):
                raise TooLargeError(f"{name} is over the limit of {most >> 20} MiB.")
            (folder / name).write_bytes(entry.read())
    limits = graph_limits(context.settings)
    check_model(folder, limits)
    if (folder / LINEAGE).exists():
        Lineage.parse((folder / LINEAGE).read_bytes())
    with confined(folder, limits):  # Publishing a recogniser runs it on the test vector.
        publish_model(context, folder, spec.name)
    context.progress(1, 1)


KIND = Kind("model-registration", "Register a model", "utility", RegistrationSpec, admit, run, routed=False)
