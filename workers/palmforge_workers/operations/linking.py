"""Listing a user's dataset folder in the ledger. Its files are read where they are, and never deleted."""

from pathlib import Path

from palmforge.errors import InvalidRequestError
from palmforge.ledger import NewResource
from palmforge.manifest import LINEAGE, MANIFEST, Manifest, describe_file, read_dataset, read_manifest
from palmforge.resources import Dataset, new_id
from palmforge.storage import FolderStorage, StoredFile
from palmforge_models.lineage import Lineage
from palmforge_workers.kinds.shared.lineages import ancestry, fingerprinted, lineage_of
from palmforge_workers.runtime.catalog import Catalog


def require_folder_storage(catalog: Catalog) -> FolderStorage:
    if not isinstance(storage := catalog.backend.storage, FolderStorage):
        raise InvalidRequestError("Workers that use an object store cannot read local paths. Use --server.")
    return storage


def link_dataset(catalog: Catalog, folder: Path) -> Dataset:
    manifest, folder = read_manifest(folder), folder.resolve()
    dataset, ledger = manifest.dataset(), catalog.backend.ledger
    known = ledger.files.get(dataset.id, MANIFEST)
    if known and not Path(known.key).is_absolute():  # A download of a dataset that is stored here.
        return catalog.dataset(dataset.id)
    storage = require_folder_storage(catalog)
    own = describe_file(MANIFEST, (folder / MANIFEST).read_bytes())
    files = [
        StoredFile(owner=dataset.id, key=str(folder / file.name), **file.model_dump())
        for file in (*manifest.shards, *manifest.files, own)
    ]
    recorded = ledger.files.get(dataset.id, LINEAGE)
    if recorded is None or Path(recorded.key).is_absolute():
        content = _lineage(catalog, manifest, folder).encode()
        key, path = f"uploads/{dataset.id}/{LINEAGE}", storage.path(f"uploads/{dataset.id}/{new_id('part')}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        storage.put(key, path)
        files.append(StoredFile(owner=dataset.id, key=key, **describe_file(LINEAGE, content).model_dump()))
    ledger.resources.add(catalog.project, NewResource("dataset", dataset), files)
    return dataset


def _lineage(catalog: Catalog, manifest: Manifest, folder: Path) -> Lineage:
    if not manifest.synthetic:
        return lineage_of(map(fingerprinted, read_dataset(folder)))
    carried = (folder / LINEAGE).read_bytes() if (folder / LINEAGE).is_file() else None
    return ancestry(catalog, manifest) | Lineage.parse(carried)
