"""One project's datasets, models and uploads, as a job may read them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from palmforge.errors import NotFoundError
from palmforge.resources import Dataset, File, Model, Upload
from palmforge.shards import file_sha256
from palmforge.storage import StoredFile
from palmforge_models.card import GRAPH, PUBLIC_FILES, ModelCard, read_card
from palmforge_workers.runtime.backend import Backend


class Catalog:
    """Look-ups raise `NotFoundError`, and what they find is noted in `needs`."""

    def __init__(self, backend: Backend, project: str) -> None:
        self.backend, self.project = backend, project
        self.settings = backend.settings
        self.needs: set[str] = set()

    def dataset(self, dataset_id: str) -> Dataset:
        return Dataset.model_validate(self._find("dataset", dataset_id))

    def upload(self, upload_id: str) -> Upload:
        return Upload.model_validate(self._find("upload", upload_id))

    def model(self, model_id: str) -> Model:
        if folder := self.backend.local_models.get(model_id):
            return _local_model(model_id, folder)
        return Model.model_validate(self._find("model", model_id))

    def card(self, model_id: str) -> ModelCard:
        return ModelCard.model_validate(self.model(model_id).card)

    def dataset_file(self, dataset_id: str, name: str) -> bytes | None:
        """A small file of a dataset, such as `lineage.json`, if it has one."""
        return self._read(self.dataset(dataset_id).id, name)

    def model_file(self, model_id: str, name: str) -> bytes | None:
        """A small file of a model, such as `lineage.json`, if it has one."""
        if folder := self.backend.local_models.get(model_id):
            return (folder / name).read_bytes() if (folder / name).is_file() else None
        return self._read(self.model(model_id).id, name)

    def shards(self, dataset_id: str, after: str | None = None, limit: int | None = None) -> list[StoredFile]:
        return self.backend.ledger.files.owned_by(self.dataset(dataset_id).id, "data/", after, limit)

    def _find(self, kind: str, resource_id: str) -> dict[str, Any]:
        body = self.backend.ledger.resources.get(self.project, kind, resource_id)
        if body is None:
            raise NotFoundError(f"There is no {kind} {resource_id!r}.")
        self.needs.add(resource_id)
        return body

    def _read(self, owner: str, name: str) -> bytes | None:
        file = self.backend.ledger.files.get(owner, name)
        return self.backend.storage.read(file) if file else None


def describe_model(model_id: str, card: ModelCard, files: Iterable[File], **record: Any) -> Model:
    public = {file.name: file for file in files if file.name in PUBLIC_FILES}
    return Model(
        id=model_id,
        kind=card.kind,
        digest=public[GRAPH].sha256,
        card=card.model_dump(mode="json"),
        terms=card.terms,
        holds_real_textures=card.holds_real_textures,
        files=[File(name=file.name, bytes=file.bytes, sha256=file.sha256) for file in public.values()],
        **record,
    )


@cache
def _local_model(model_id: str, folder: Path) -> Model:
    card = read_card(folder)
    paths = [folder / name for name in PUBLIC_FILES if (folder / name).is_file()]
    files = [File(name=path.name, bytes=path.stat().st_size, sha256=file_sha256(path)) for path in paths]
    return describe_model(model_id, card, files, starter=True)
