"""Bringing in what no job made: uploads, and the user's own folders, which are linked and never copied."""

import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from palmforge.errors import InvalidRequestError
from palmforge.ledger import NewResource, Reply
from palmforge.manifest import MANIFEST, read_manifest
from palmforge.resources import Dataset, File, Upload, new_id
from palmforge.shards import file_sha256
from palmforge.storage import FolderStorage, StoredFile
from palmforge_workers.runtime.catalog import Catalog

_ARCHIVE = "archive"
# Compressed tars are known by their first bytes alone, so that the gateway never unpacks anything.
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0")


def store_upload(catalog: Catalog, path: Path, sha256: str, reply: Reply | None) -> Upload:
    ledger, storage = catalog.backend.ledger, catalog.backend.storage
    if first := ledger.replies.first(reply):
        return Upload.model_validate(first)
    if not _is_archive(path):
        raise InvalidRequestError("The upload is not a whole zip or tar archive.", code="not_an_archive")
    upload = Upload(
        id=new_id("upload"), bytes=path.stat().st_size, sha256=sha256, created_at=datetime.now(UTC)
    )
    key = f"uploads/{upload.id}/{_ARCHIVE}"
    ledger.resources.reserve(catalog.project, upload.id)
    tag = storage.put(key, path)
    file = StoredFile(owner=upload.id, name=_ARCHIVE, key=key, bytes=upload.bytes, sha256=sha256, tag=tag)
    first = ledger.resources.add(catalog.project, NewResource("upload", upload), [file], reply)
    return Upload.model_validate(first) if first else upload


def link_upload(catalog: Catalog, path: Path) -> Upload:
    if not path.exists():
        raise InvalidRequestError(f"{path} does not exist.")
    size = path.stat().st_size if path.is_file() else 0
    upload = Upload(id=new_id("upload"), bytes=size, sha256=None, created_at=datetime.now(UTC))
    file = StoredFile(owner=upload.id, name=_ARCHIVE, key=str(path.resolve()), bytes=size, sha256="")
    _link(catalog, NewResource("upload", upload), [file])
    return upload


def link_dataset(catalog: Catalog, folder: Path) -> Dataset:
    manifest, folder = read_manifest(folder), folder.resolve()
    dataset, ledger = manifest.dataset(), catalog.backend.ledger
    known = ledger.files.get(dataset.id, MANIFEST)
    if known and not Path(known.key).is_absolute():  # A download of a dataset that is stored here.
        return catalog.dataset(dataset.id)
    path = folder / MANIFEST
    own = File(name=MANIFEST, bytes=path.stat().st_size, sha256=file_sha256(path))
    files = [
        StoredFile(owner=dataset.id, key=str(folder / file.name), **file.model_dump())
        for file in (*manifest.shards, *manifest.files, own)
    ]
    _link(catalog, NewResource("dataset", dataset), files)
    return dataset


def _link(catalog: Catalog, resource: NewResource, files: list[StoredFile]) -> None:
    if not isinstance(catalog.backend.storage, FolderStorage):
        raise InvalidRequestError("Workers that use an object store cannot read local paths. Use --server.")
    catalog.backend.ledger.resources.add(catalog.project, resource, files)


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(tarfile.BLOCKSIZE)
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return head.startswith(_COMPRESSED) or zipfile.is_zipfile(path)
    return True
