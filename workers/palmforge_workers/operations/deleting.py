"""Deleting a dataset, model or upload, with every copy that the service keeps of it.

The record goes first, and leaves a note of where its files lie. The note goes when they have. So an outage in
between is an error, and the same request then finishes the work.
"""

from collections.abc import Sequence
from typing import Any

from palmforge.errors import ConflictError, UnavailableError
from palmforge.manifest import LINEAGE
from palmforge.resources import Dataset, DeletedDataset
from palmforge_models.lineage import Lineage
from palmforge_workers.operations.uploads import NotedUpload, marks_of
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.sweep import clear_local


def delete_dataset(catalog: Catalog, key: str) -> DeletedDataset:
    if (answer := _resume(catalog, "dataset", key)) is None:
        dataset = catalog.dataset(key)
        going, left = _uploads_of(catalog, dataset)
        answer = _what_remains(catalog, dataset).model_copy(update={"uploads_left": left}).model_dump()
        _delete(catalog, "dataset", dataset.id, answer, going, dataset.private)
    return DeletedDataset.model_validate(answer)


def delete_model(catalog: Catalog, key: str) -> None:
    if key in catalog.backend.local_models:
        raise ConflictError("A starter model cannot be deleted.")
    if _resume(catalog, "model", key) is None:
        _delete(catalog, "model", catalog.model(key).id, {})


def delete_upload(catalog: Catalog, upload_id: str) -> None:
    if _resume(catalog, "upload", upload_id) is None:
        _delete(catalog, "upload", catalog.upload(upload_id).id, {}, _tables_sent_for(catalog, [upload_id]))


def delete_work(catalog: Catalog, job_id: str) -> None:
    catalog.backend.ledger.jobs.drop_work(catalog.project, job_id)
    _purge(catalog, [f"jobs/{job_id}/"])


def _what_remains(catalog: Catalog, dataset: Dataset) -> DeletedDataset:
    if dataset.synthetic:
        return DeletedDataset(id=dataset.id, models_holding_textures=[])

    def lineage(each: Dataset) -> Lineage:
        return Lineage.parse(catalog.readable_file(each.id, LINEAGE))

    shown = lineage(dataset)
    models = (model for model in catalog.every_model() if dataset.id in model.datasets)
    pieced = (each for each in catalog.every_dataset() if each.synthetic and each.private)
    return DeletedDataset(
        id=dataset.id,
        models_holding_textures=[model.id for model in models if model.holds_real_textures],
        datasets_holding_pieces=[each.id for each in pieced if shown.twins_in(lineage(each))],
    )


def _uploads_of(catalog: Catalog, dataset: Dataset) -> tuple[list[str], list[str]]:
    """The uploads that hold this dataset's photos or labels, and those that will be left over."""
    if not dataset.private:
        return [], []
    resources = catalog.backend.ledger.resources
    uploads = [NotedUpload.model_validate(body) for body in resources.newest(catalog.project, "upload")]
    makers = {each.job for each in catalog.every_dataset()} | {each.job for each in catalog.every_model()}
    users = resources.users(upload.id for upload in uploads)
    own = [upload for upload in uploads if dataset.job in users[upload.id]]
    spare = [upload for upload in uploads if makers.isdisjoint(users[upload.id])]
    marks = set().union(*(marks_of(catalog, upload) for upload in own)) if spare else set()
    twins = [upload for upload in spare if marks and marks & marks_of(catalog, upload)]
    going = [upload.id for upload in (*own, *twins)]
    going += _tables_sent_for(catalog, going)
    busy = {each for each in going if any(users.get(each, {}).values())}
    return going, sorted(busy | {upload.id for upload in spare if upload.id not in going})


def _delete(
    catalog: Catalog,
    kind: str,
    resource_id: str,
    answer: dict[str, Any],
    uploads: Sequence[str] = (),
    private: bool = False,
) -> None:
    catalog.backend.storage.check()
    resources = catalog.backend.ledger.resources
    prefixes = resources.delete(catalog.project, kind, resource_id, answer, uploads, private)
    _purge(catalog, prefixes)
    resources.bury(resource_id)


def _tables_sent_for(catalog: Catalog, upload_ids: list[str]) -> list[str]:
    """The labels that any import of these uploads was given."""
    ledger = catalog.backend.ledger
    inputs = (
        (upload_id, ledger.jobs.get(catalog.project, job_id).input)
        for upload_id, users in ledger.resources.users(upload_ids).items()
        for job_id in users
    )
    return [
        spec["labels"] for upload_id, spec in inputs if spec.get("labels") and spec["upload"] == upload_id
    ]


def _resume(catalog: Catalog, kind: str, key: str) -> dict[str, Any] | None:
    """Finish a deletion that an outage cut short, and return its answer."""
    resources = catalog.backend.ledger.resources
    notes = resources.newest(catalog.project, "pending", deleted=kind)
    note = next((each for each in notes if key in (each["id"], each["name"])), None)
    if note is None:
        return None
    _purge(catalog, note["prefixes"])
    resources.bury(note["id"])
    return note["answer"]


def _purge(catalog: Catalog, prefixes: list[str]) -> None:
    """Remove whatever lies under these prefixes and is nobody's, which takes in killed attempts' files."""
    backend = catalog.backend
    try:
        for prefix in prefixes:
            place, owner, _ = prefix.split("/")
            keys = list(backend.storage.keys(prefix))
            if doomed := backend.ledger.files.orphans(owner, keys) if place == "jobs" else keys:
                backend.storage.delete(doomed)
    except UnavailableError as error:
        raise UnavailableError(f"{error} Files remain: repeat the deletion to remove them.") from error
    clear_local(backend)
    backend.ledger.resources.shred()
