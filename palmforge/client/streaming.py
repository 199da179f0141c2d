"""A torch dataset that streams its shards from the service."""

import copy
import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import distributed
from torch.utils.data import IterableDataset, get_worker_info

from palmforge.client.calls import Client
from palmforge.client.download import fetch
from palmforge.errors import DamagedError, InvalidRequestError
from palmforge.resources import ShardFile
from palmforge.shards import INDEX_ENTRY, read_index, read_shard


class PalmDataset(IterableDataset[tuple[Any, int]]):
    """Yields `(image, identity)`. An image is a uint8 tensor of (channels, y, x), passed through `transform`.

    No two workers or ranks get the same sample, and every rank gets equally many, so that none waits for
    the others at the end of an epoch. That leaves out fewer than `world_size` samples. `rank` and
    `world_size` default to those of `torch.distributed`.
    """

    def __init__(
        self,
        client: Client,
        dataset_id: str,
        *,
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
        self.info = client.dataset(dataset_id)
        self._shards = [ShardFile(**shard.model_dump()) for shard in client.shards(dataset_id)]
        self._client, self._transform, self._expires_in = client, transform, expires_in
        self._shuffle, self._seed = shuffle, seed
        # Shared, so that persistent workers see it change.
        self._epoch = torch.zeros((), dtype=torch.int64).share_memory_()

    def set_epoch(self, epoch: int) -> None:
        """Call it before each epoch, as on a `DistributedSampler`, for a new order."""
        self._epoch.fill_(epoch)

    def __len__(self) -> int:
        return self.info.samples // self.world_size

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        worker, epoch = get_worker_info(), int(self._epoch)
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        start, stop = (self.rank * len(self) + len(self) * edge // workers for edge in (number, number + 1))
        shards = [self._shards[place] for place in self._order(len(self._shards), epoch)]
        parts = list(overlaps(shards, start, stop))
        for path, (shard, wanted) in zip(self._fetched([shard for shard, _ in parts]), parts, strict=True):
            identities = [sample.identity for sample in read_shard(path)]
            places = list(INDEX_ENTRY.iter_unpack(read_index(path)))
            with path.open("rb") as file:
                for row in self._order(shard.samples, epoch, shard.name)[wanted]:
                    offset, length = places[row]
                    file.seek(offset)
                    yield self._decode(file.read(length)), identities[row]

    def _order(self, count: int, epoch: int, name: str = "") -> Sequence[int]:
        rng = random.Random(f"{self._seed} {epoch} {name}")
        return rng.sample(range(count), count) if self._shuffle else range(count)

    def _fetched(self, shards: list[ShardFile]) -> Iterator[Path]:
        """Checked copies, of which two are on disk at a time: the one in use and the next."""
        # The client is copied because a forked worker must not share its parent's connections.
        with copy.copy(self._client) as client, tempfile.TemporaryDirectory() as folder:
            read = client.reader(self.info.id, self._expires_in)
            with ThreadPoolExecutor(1) as pool:
                futures = (
                    pool.submit(fetch, shard, read, Path(folder, str(n))) for n, shard in enumerate(shards)
                )
                coming = next(futures, None)
                while coming:
                    path, coming = coming.result(), next(futures, None)
                    yield path
                    path.unlink()

    def _decode(self, data: bytes) -> Any:
        mode = cv2.IMREAD_GRAYSCALE if self.info.channels == 1 else cv2.IMREAD_COLOR_RGB
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), mode)
        if pixels is None:
            raise DamagedError("The dataset holds an image that cannot be decoded.")
        image = torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)
        return self._transform(image) if self._transform else image


def overlaps(shards: Sequence[ShardFile], start: int, stop: int) -> Iterator[tuple[ShardFile, slice]]:
    """The part of each shard that lies between two positions, with the shards laid end to end."""
    for shard in shards:
        if max(start, 0) < min(stop, shard.samples):
            yield shard, slice(max(start, 0), stop)
        start, stop = start - shard.samples, stop - shard.samples
