"""Uploads: archives that were sent, and the user's own folders and archives, which are linked."""

import hashlib
import heapq
import tarfile
import time
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from palmforge.errors import InvalidRequestError, TooLargeError
from palmforge.ledger import NewResource, Reply
from palmforge.resources import Upload, new_id
from palmforge.storage import FolderStorage, StoredFile
from palmforge_models.errors import InputError
from palmforge_workers.operations.linking import require_folder_storage
from palmforge_workers.runtime.catalog import Catalog

_ARCHIVE = "archive"
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0")
_MOST_HASHES = 1024
_READING_SECONDS = 10


class NotedUpload(Upload):
    """What the ledger keeps of an upload. Only the fields of `Upload` are shown."""

    photos: list[str] | None = None
    """Hashes of some of its photos, by which deleting a dataset finds other uploads of them."""


def store_upload(catalog: Catalog, path: Path, sha256: str, reply: Reply | None, table: bool) -> Upload:
    ledger, storage = catalog.backend.ledger, catalog.backend.storage
    if first := ledger.replies.first(reply):
        return Upload.model_validate(first)
    if not table and not _is_archive(path):
        raise InvalidRequestError(
            "The upload is not a whole zip or tar archive. Send a table of labels as text/csv.",
            code="not_an_archive",
        )
    upload = Upload(
        id=new_id("upload"), bytes=path.stat().st_size, sha256=sha256, created_at=datetime.now(UTC)
    )
    noted = NewResource("upload", NotedUpload(**dict(upload), photos=_hash_photos(path)))
    key = f"uploads/{upload.id}/{_ARCHIVE}"
    ledger.resources.reserve(catalog.project, upload.id)
    tag = storage.put(key, path)
    file = StoredFile(owner=upload.id, name=_ARCHIVE, key=key, bytes=upload.bytes, sha256=sha256, tag=tag)
    first = ledger.resources.add(catalog.project, noted, [file], reply, upload)
    return Upload.model_validate(first) if first else upload


def link_upload(catalog: Catalog, path: Path) -> Upload:
    if not path.exists():
        raise InvalidRequestError(f"{path} does not exist.")
    require_folder_storage(catalog)
    size = path.stat().st_size if path.is_file() else 0
    upload = Upload(id=new_id("upload"), bytes=size, sha256=None, created_at=datetime.now(UTC))
    file = StoredFile(owner=upload.id, name=_ARCHIVE, key=str(path.resolve()), bytes=size, sha256="")
    catalog.backend.ledger.resources.add(catalog.project, NewResource("upload", upload), [file])
    return upload


def marks_of(catalog: Catalog, upload: NotedUpload) -> set[str]:
    """Two uploads that share a mark hold the same photos, or some of them."""
    storage, photos = catalog.backend.storage, upload.photos
    file = catalog.backend.ledger.files.get(upload.id, _ARCHIVE)
    if file and photos is None and isinstance(storage, FolderStorage):
        photos = _hash_photos(storage.path(file.key))
    return {*(photos or ()), *([file.sha256 or file.key] if file else ())}


def _hash_photos(path: Path) -> list[str]:
    """The lowest hashes of the photos and shards that can be read in a few seconds. Nothing is decoded."""
    from palmforge_models.photos import Refused
    from palmforge_models.photos.formats import SUFFIXES
    from palmforge_workers.kinds.importing.sources import open_source

    deadline, hashes = time.monotonic() + _READING_SECONDS, set()

    def check() -> None:
        if time.monotonic() > deadline:
            raise TooLargeError("There is no time to read more.")

    with suppress(InputError, TooLargeError, OSError), open_source(path, check) as entries:
        for entry in entries:
            check()
            if entry.size and PurePosixPath(entry.path).suffix.lower() in (*SUFFIXES, ".tar"):
                with suppress(Refused):
                    hashes.add(hashlib.sha256(entry.read()).hexdigest()[:16])
    return heapq.nsmallest(_MOST_HASHES, hashes)


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(tarfile.BLOCKSIZE)
    try:
        tarfile.TarInfo.frombuf(head, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return head.startswith(_COMPRESSED) or zipfile.is_zipfile(path)
    return True
