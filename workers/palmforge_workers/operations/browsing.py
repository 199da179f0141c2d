"""One image of a synthetic dataset, found without reading its shard."""

from functools import lru_cache
from pathlib import Path

from palmforge.errors import NotFoundError
from palmforge.resources import Dataset
from palmforge.shards import INDEX_ENTRY, read_index, shard_name
from palmforge.shuffle import SampleOrder
from palmforge_workers.kinds.shared.publish import index_name
from palmforge_workers.operations.handouts import owned_file, refuse_private
from palmforge_workers.operations.project import Operations

_index_of_linked_shard = lru_cache(maxsize=256)(read_index)


def samples_of(dataset: Dataset, identity: int) -> range:
    refuse_private(dataset)
    if not 0 <= identity < dataset.identities:
        raise NotFoundError(f"The dataset's identities run from 0 to {dataset.identities - 1}.")
    return range(dataset.samples // dataset.identities)


def read_image(operations: Operations, dataset: Dataset, identity: int, sample: int) -> bytes:
    if sample not in (samples := samples_of(dataset, identity)):
        raise NotFoundError(f"An identity's samples run from 0 to {samples[-1]}.")
    origin = dataset.synthesis
    assert origin, "an import is private"
    order = SampleOrder(dataset.identities, len(samples), origin.seed, dataset.window)
    number, place = divmod(order.position(identity, sample), origin.shard_size)
    shard = owned_file(operations, dataset.id, shard_name(dataset.id, number))
    storage, start = operations.backend.storage, place * INDEX_ENTRY.size
    if index := operations.backend.ledger.files.get(dataset.id, index_name(number)):
        entry = b"".join(storage.stream(index, start, INDEX_ENTRY.size))
    else:
        try:
            entry = _index_of_linked_shard(Path(shard.key))[start : start + INDEX_ENTRY.size]
        except FileNotFoundError:
            raise NotFoundError("The dataset's folder has been moved or removed.") from None
    return b"".join(storage.stream(shard, *INDEX_ENTRY.unpack(entry)))
