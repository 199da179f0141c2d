"""The import job: a user's photos become a dataset."""

from typing import Any

from palmforge.resources import new_id
from palmforge.specs.importing import ImportSpec
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def admit(spec: ImportSpec, catalog: Catalog) -> ImportSpec:
    for upload in filter(None, (spec.upload, spec.labels)):
        catalog.upload(upload)
    return spec.model_copy(update={"collection": spec.collection or new_id("collection")})


def run(spec: ImportSpec, context: Context) -> dict[str, Any]:
    from palmforge_workers.kinds.importing.job import import_photos  # The gateway needs no image libraries.

    return import_photos(spec, context)


KIND = Kind("import", "Import photos of hands or palm crops", "utility", ImportSpec, admit, run)
