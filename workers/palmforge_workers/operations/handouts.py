"""What may be handed out of a dataset or model. Every download goes through here."""

import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

from palmforge.errors import ForbiddenError, NotFoundError
from palmforge.manifest import MANIFEST, PREVIEW, SIDE_FILES, describe_file
from palmforge.resources import Dataset
from palmforge.storage import Storage, StoredFile
from palmforge_workers.runtime.catalog import Catalog


@dataclass(frozen=True)
class Handout:
    name: str
    bytes: int
    version: str
    """Changes whenever the content does."""
    stream: Stream

    @classmethod
    def stored(cls, storage: Storage, file: StoredFile) -> Self:
        return cls(file.name, file.bytes, file.sha256, partial(storage.stream, file))


# So many bytes from an offset on.
Stream = Callable[[int, int], Iterable[bytes]]


def refuse_private(dataset: Dataset) -> None:
    if dataset.private:
        raise ForbiddenError(
            f"Real palms, and pieces of them, are never shown. `palmforge crops {dataset.id}` copies them to "
            "your own machine.",
            code="private_dataset",
        )


def owned_file(catalog: Catalog, owner: str, name: str) -> StoredFile:
    if file := catalog.backend.ledger.files.get(owner, name):
        return file
    raise NotFoundError(f"{owner} has no file {name!r}.")


def dataset_file(catalog: Catalog, key: str, name: str) -> Handout:
    """By its path in the dataset's folder, such as `manifest.json` or `data/….tar`."""
    dataset = catalog.dataset(key)
    if name == MANIFEST:  # As read, since an old one lists files that are now withheld.
        return _in_memory(name, catalog.manifest(dataset.id).encode())
    if name == PREVIEW:
        refuse_private(dataset)
    if name not in SIDE_FILES and not name.startswith("data/"):
        raise NotFoundError(f"{dataset.id} has no file {name!r}.")
    return Handout.stored(catalog.backend.storage, owned_file(catalog, dataset.id, name))


def model_file(catalog: Catalog, key: str, name: str) -> Handout:
    model = catalog.model(key)
    if name not in (file.name for file in model.files):
        raise NotFoundError(f"The model has no file {name!r} to download.")
    if folder := catalog.backend.local_models.get(model.id):
        return _in_memory(name, (folder / name).read_bytes())
    return Handout.stored(catalog.backend.storage, owned_file(catalog, model.id, name))


def dataset_archive(catalog: Catalog, key: str) -> Handout:
    """A tar of the dataset's folder, made while it is read. A cut one lacks the manifest, which is last."""
    manifest = catalog.manifest(key)
    stored = {file.name: file for file in catalog.backend.ledger.files.owned_by(manifest.id)}
    listed = (stored[file.name] for file in (*manifest.shards, *manifest.files))
    own = _in_memory(MANIFEST, manifest.encode())
    parts: list[bytes | Handout] = []
    for file in (*(Handout.stored(catalog.backend.storage, each) for each in listed), own):
        member = tarfile.TarInfo(f"{manifest.id}/{file.name}")
        member.size, member.mtime = file.bytes, int(manifest.created_at.timestamp())
        parts += [member.tobuf(), file, bytes(-file.bytes % tarfile.BLOCKSIZE)]
    parts.append(bytes(2 * tarfile.BLOCKSIZE))
    sizes = [len(part) if isinstance(part, bytes) else part.bytes for part in parts]

    def stream(offset: int, length: int) -> Iterator[bytes]:
        for part, size in zip(parts, sizes, strict=True):
            start, stop = max(offset, 0), min(offset + length, size)
            if start < stop:
                yield from [part[start:stop]] if isinstance(part, bytes) else part.stream(start, stop - start)
            offset -= size

    return Handout(f"{manifest.id}.tar", sum(sizes), own.version, stream)


def _in_memory(name: str, content: bytes) -> Handout:
    version = describe_file(name, content).sha256
    return Handout(name, len(content), version, lambda offset, length: [content[offset : offset + length]])
