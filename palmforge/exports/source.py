"""Random access to a dataset folder's labelled images, through a table of 36 bytes an image."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from palmforge.errors import DamagedError
from palmforge.manifest import Manifest, verify
from palmforge.shards import INDEX_ENTRY, UNLABELLED, read_index, read_shard
from palmforge.splits import Part

_ROW = np.dtype(
    [
        *[(name, "<i4") for name in ("identity", "sample", "person", "session", "shard")],
        ("offset", "<i8"),
        ("length", "<i8"),
    ]
)
_IMAGES_AT_ONCE = 256
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


class Source:
    """`rows` is sorted by identity and sample. A `person` or `session` of -1 is unknown."""

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        size: int,
        advance: Callable[[int], None],
        part: Part | None = None,
    ) -> None:
        self._part = part
        self.size, self.suffix = size, manifest.image_format
        self._resize, self._advance = size != manifest.size, advance
        self._paths = [folder / shard.name for shard in manifest.shards]
        self._codes: dict[tuple[str, Any], int] = {}
        tables = [np.empty(0, _ROW)]
        for number, (path, shard) in enumerate(zip(self._paths, manifest.shards, strict=True)):
            tables.append(np.fromiter(self._scan(verify(path, shard), number), _ROW))
            advance(shard.samples)
        rows = np.concatenate(tables)
        del tables
        self.rows = rows[np.lexsort((rows["sample"], rows["identity"]))]

    def name(self, row: np.void) -> str:
        """The image's path in a folder of identities."""
        identity = f"{int(row['identity']):08d}"
        return f"{identity}/{identity}_{int(row['sample']):04d}.{self.suffix}"

    def images(self, rows: np.ndarray) -> Iterator[bytes]:
        """Encoded images. At their stored size, they are the stored bytes."""
        with ThreadPoolExecutor() as pool:
            for start in range(0, len(rows), _IMAGES_AT_ONCE):
                places = rows[["shard", "offset", "length"]][start : start + _IMAGES_AT_ONCE].tolist()
                stored = [self._read(*place) for place in places]
                yield from pool.map(self._resized, stored) if self._resize else stored
                self._advance(len(stored))

    def _scan(self, path: Path, number: int) -> Iterator[tuple[int, ...]]:
        for sample, place in zip(read_shard(path), INDEX_ENTRY.iter_unpack(read_index(path)), strict=True):
            if sample.identity != UNLABELLED and (self._part is None or self._part.holds(sample)):
                person = self._code("person", sample.meta.get("person", sample.meta.get("subject")))
                session = self._code("session", sample.meta.get("session"))
                yield sample.identity, sample.sample, person, session, number, *place

    def _code(self, key: str, value: Any) -> int:
        return -1 if value in (None, "", -1) else self._codes.setdefault((key, value), len(self._codes))

    def _read(self, shard: int, offset: int, length: int) -> bytes:
        with self._paths[shard].open("rb", buffering=0) as file:
            file.seek(offset)
            return file.read(length)

    def _resized(self, data: bytes) -> bytes:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if image is None:
            raise DamagedError("The dataset holds an image that cannot be decoded.")
        method = cv2.INTER_AREA if len(image) > self.size else cv2.INTER_CUBIC
        image = cv2.resize(image, (self.size, self.size), interpolation=method)
        return cv2.imencode(f".{self.suffix}", image, _JPEG if self.suffix == "jpg" else [])[1].tobytes()
