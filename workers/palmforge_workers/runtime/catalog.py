"""One project's datasets, models and uploads, as a job may read them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from palmforge.errors import ConflictError, DamagedError, NotFoundError
from palmforge.manifest import MANIFEST, Manifest, parse_manifest
from palmforge.resources import Dataset, File, Model, Upload
from palmforge.shards import file_sha256
from palmforge.specs.base import Noun
from palmforge.specs.measuring import COMPCODE
from palmforge.storage import StoredFile
from palmforge_models.card import GRAPH, PUBLIC_FILES, ModelCard, read_card
from palmforge_workers.runtime.backend import Backend


class AmbiguousNameError(ConflictError):
    code = "ambiguous_name"


class Catalog:
    """Look-ups are by id, and raise `NotFoundError`. What they find is noted in `needs`."""

    def __init__(self, backend: Backend, project: str) -> None:
        self.backend, self.project = backend, project
        self.settings = backend.settings
        self.needs: set[str] = set()

    def resolve(self, noun: Noun, key: str) -> str:
        """The id that a name stands for. An id, or a word that names nothing, comes back as it is."""
        resources = self.backend.ledger.resources
        built_in = noun == "model" and (key == COMPCODE or key in self.backend.local_models)
        if built_in or resources.get(self.project, noun, key):
            return key
        named = [body["id"] for body in resources.newest(self.project, noun, name=key)]
        if len(named) > 1:
            ids = ", ".join(named[:5])
            raise AmbiguousNameError(f"{len(named)} {noun}s are named {key!r}. Give an id: {ids}.")
        return named[0] if named else key

    def dataset(self, dataset_id: str) -> Dataset:
        return Dataset.model_validate(self._find("dataset", dataset_id))

    def upload(self, upload_id: str) -> Upload:
        return Upload.model_validate(self._find("upload", upload_id))

    def model(self, model_id: str) -> Model:
        if folder := self.backend.local_models.get(model_id):
            return _local_model(model_id, folder)
        return self._stored_model(self._find("model", model_id))

    def card(self, model_id: str) -> ModelCard:
        return ModelCard.model_validate(self.model(model_id).card)

    def every_dataset(self) -> list[Dataset]:
        """Newest first."""
        bodies = self.backend.ledger.resources.newest(self.project, "dataset")
        return [Dataset.model_validate(body) for body in bodies]

    def every_model(self, digest: str | None = None) -> list[Model]:
        """With the starters, and if `digest` is given only those whose ONNX file has it."""
        local = (self.model(model_id) for model_id in self.backend.local_models)
        bodies = self.backend.ledger.resources.newest(self.project, "model", digest=digest)
        return [*(each for each in local if digest in (None, each.digest)), *map(self._stored_model, bodies)]

    def manifest(self, dataset_id: str) -> Manifest:
        return parse_manifest(self.dataset_file(dataset_id, MANIFEST) or b"")

    def dataset_file(self, dataset_id: str, name: str) -> bytes | None:
        """A small file of a dataset, such as `lineage.json`, if it has one."""
        return self._read(self.dataset(dataset_id).id, name)

    def model_file(self, model_id: str, name: str) -> bytes | None:
        """A small file of a model, such as `lineage.json`, if it has one."""
        if folder := self.backend.local_models.get(model_id):
            return (folder / name).read_bytes() if (folder / name).is_file() else None
        return self._read(self.model(model_id).id, name)

    def readable_file(self, owner: str, name: str) -> bytes | None:
        """For looking through the whole project, which one removed folder must not stop."""
        with suppress(DamagedError):
            return self._read(owner, name)
        return None

    def shards(self, dataset_id: str, after: str | None = None, limit: int | None = None) -> list[StoredFile]:
        return self.backend.ledger.files.owned_by(self.dataset(dataset_id).id, "data/", after, limit)

    def _stored_model(self, body: dict[str, Any]) -> Model:
        """Its files are listed afresh, since a later job may replace one."""
        files = _public(self.backend.ledger.files.owned_by(body["id"]))
        return Model.model_validate({**body, "files": list(files.values())})

    def _find(self, kind: str, resource_id: str) -> dict[str, Any]:
        body = self.backend.ledger.resources.get(self.project, kind, resource_id)
        if body is None:
            raise NotFoundError(f"There is no {kind} {resource_id!r}.")
        self.needs.add(resource_id)
        return body

    def _read(self, owner: str, name: str) -> bytes | None:
        file = self.backend.ledger.files.get(owner, name)
        return self.backend.storage.read(file) if file else None


def _public(files: Iterable[File]) -> dict[str, File]:
    return {file.name: File(**file.model_dump()) for file in files if file.name in PUBLIC_FILES}


def describe_model(model_id: str, card: ModelCard, files: Iterable[File], **record: Any) -> Model:
    public = _public(files)
    return Model(
        id=model_id,
        kind=card.kind,
        digest=public[GRAPH].sha256,
        card=card.model_dump(mode="json"),
        terms=card.terms,
        holds_real_textures=card.holds_real_textures,
        files=list(public.values()),
        **record,
    )


@cache
def _local_model(model_id: str, folder: Path) -> Model:
    card = read_card(folder)
    paths = [folder / name for name in PUBLIC_FILES if (folder / name).is_file()]
    files = [File(name=path.name, bytes=path.stat().st_size, sha256=file_sha256(path)) for path in paths]
    return describe_model(model_id, card, files, starter=True)
