"""A torch dataset that streams its shards from the service, or reads a dataset's folder."""

import copy
import random
import tempfile
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import cloudpickle
import cv2
import numpy as np
import torch
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from palmforge.client.calls import Client, Location
from palmforge.client.download import fetch
from palmforge.errors import DamagedError, InvalidRequestError
from palmforge.manifest import Manifest, read_manifest, verify
from palmforge.resources import ShardFile
from palmforge.shards import INDEX_ENTRY, read_index, read_shard
from palmforge.specs.subsets import Subset
from palmforge.splits import part_of

# A shard of a dataset with windows holds few identities, so several are read together.
_MIXED_SHARDS = 8


class PalmDataset(IterableDataset[tuple[Any, int]]):
    """Yields `(image, identity)`. An image is a uint8 tensor of (channels, y, x), passed through `transform`.

    Give a client and a dataset's id or name, or give a folder. Finding a `subset` reads every shard.

    No two workers or ranks get the same sample, and every rank gets equally many, so that none waits for
    the others at the end of an epoch. That leaves out fewer than `world_size` samples. `rank` and
    `world_size` default to those of `torch.distributed`.
    """

    def __init__(
        self,
        client: Client | Location,
        dataset_id: str | None = None,
        *,
        subset: Subset | Mapping[str, Any] | None = None,
        transform: Callable[[torch.Tensor], Any] | None = None,
        shuffle: bool = True,
        seed: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        expires_in: int | None = None,
    ) -> None:
        grouped = distributed.is_available() and distributed.is_initialized()
        self.rank = (distributed.get_rank() if grouped else 0) if rank is None else rank
        self.world_size = (
            (distributed.get_world_size() if grouped else 1) if world_size is None else world_size
        )
        if not 0 <= self.rank < self.world_size:
            raise InvalidRequestError(f"Rank {self.rank} is not in a world of {self.world_size}.")
        if seed and not shuffle:
            raise InvalidRequestError("`seed` needs `shuffle`.")
        self._source: Client | Path
        if isinstance(client, Client) and dataset_id:
            self._source, manifest = client, client.manifest(dataset_id)
        elif isinstance(client, Client) or dataset_id or expires_in:
            raise InvalidRequestError("Give a client and a dataset, or else a folder with no `expires_in`.")
        else:
            self._source = Path(client).expanduser()
            manifest = read_manifest(self._source)
        self.info = manifest.dataset()
        self._transform, self._expires_in, self._shuffle, self._seed = transform, expires_in, shuffle, seed
        self._shards = manifest.shards
        # The rows of each shard that are in the subset.
        self._rows: dict[str, Sequence[int]] = {shard.name: range(shard.samples) for shard in self._shards}
        if subset is not None:
            self._narrow(manifest, subset if isinstance(subset, Subset) else Subset.parse(subset))
        # Shared, so that persistent workers see it change.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()

    def __getstate__(self) -> dict[str, Any]:
        """A loader pickles its dataset for each worker, and plain pickle refuses a lambda."""
        return vars(self) | {"_transform": cloudpickle.dumps(self._transform)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _transform=cloudpickle.loads(state["_transform"]))

    def set_epoch(self, epoch: int) -> None:
        """Call it before each epoch, as on a `DistributedSampler`, for a new order."""
        self._epoch.fill_(epoch)

    def __len__(self) -> int:
        return sum(map(len, self._rows.values())) // self.world_size

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        worker, epoch, length = get_worker_info(), int(self._epoch), len(self)
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        start, stop = (self.rank * length + length * edge // workers for edge in (number, number + 1))
        shards = [self._shards[place] for place in self._order(len(self._shards), epoch)]
        counts = [len(self._rows[shard.name]) for shard in shards]
        parts = [(shards[place], wanted) for place, wanted in overlaps(counts, start, stop)]
        together = _MIXED_SHARDS if self.info.window and self._shuffle else 1
        groups = [parts[first : first + together] for first in range(0, len(parts), together)]
        fetched = self._fetched([[shard for shard, _ in group] for group in groups])
        for paths, group in zip(fetched, groups, strict=True):
            with ExitStack() as stack:
                images: list[tuple[Any, ...]] = []
                for path, (shard, wanted) in zip(paths, group, strict=True):
                    file, rows = stack.enter_context(path.open("rb")), self._rows[shard.name]
                    identities = [sample.identity for sample in read_shard(path)]
                    places = list(INDEX_ENTRY.iter_unpack(read_index(path)))
                    chosen = (rows[n] for n in self._order(len(rows), epoch, shard.name)[wanted])
                    images += [(file, *places[row], identities[row]) for row in chosen]
                if len(group) > 1:
                    images = [images[n] for n in self._order(len(images), epoch, group[0][0].name)]
                for file, offset, size, identity in images:
                    file.seek(offset)
                    yield self._decode(file.read(size)), identity

    def _narrow(self, manifest: Manifest, subset: Subset) -> None:
        def paths() -> Iterator[Path]:
            return (path for (path,) in self._fetched([[shard] for shard in manifest.shards]))

        part = part_of(manifest, subset, (sample for path in paths() for sample in read_shard(path)))
        for path, shard in zip(paths(), manifest.shards, strict=True):
            held = (row for row, sample in enumerate(read_shard(path)) if part.holds(sample))
            self._rows[shard.name] = array("i", held)
        if not any(self._rows.values()):
            raise InvalidRequestError("The subset holds no images.")

    def _order(self, count: int, epoch: int, name: str = "") -> Sequence[int]:
        rng = random.Random(f"{self._seed} {epoch} {name}")
        return rng.sample(range(count), count) if self._shuffle else range(count)

    def _fetched(self, groups: list[list[ShardFile]]) -> Iterator[list[Path]]:
        """Checked files. Of a service's, two groups are on disk at a time: the one in use and the next."""
        if isinstance(self._source, Path):
            yield from ([verify(self._source / shard.name, shard) for shard in group] for group in groups)
            return
        # The client is copied because a forked worker must not share its parent's connections.
        with copy.copy(self._source) as client, tempfile.TemporaryDirectory() as folder:
            read = client.reader(self.info.id, self._expires_in)
            with ThreadPoolExecutor(_MIXED_SHARDS) as pool:
                started = (
                    [pool.submit(fetch, shard, read, Path(folder, Path(shard.name).name)) for shard in group]
                    for group in groups
                )
                coming = next(started, None)
                while coming:
                    paths, coming = [future.result() for future in coming], next(started, None)
                    yield paths
                    for path in paths:
                        path.unlink()

    def _decode(self, data: bytes) -> Any:
        mode = cv2.IMREAD_GRAYSCALE if self.info.channels == 1 else cv2.IMREAD_COLOR_RGB
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
        if pixels is None:
            raise DamagedError("The dataset holds an image that cannot be decoded.")
        image = torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)
        return self._transform(image) if self._transform else image


def overlaps(counts: Sequence[int], start: int, stop: int) -> Iterator[tuple[int, slice]]:
    """Which part of which shard lies between two positions, with shards of these sizes laid end to end."""
    for place, count in enumerate(counts):
        if max(start, 0) < min(stop, count):
            yield place, slice(max(start, 0), stop)
        start, stop = start - count, stop - count
