"""InsightFace's training set: MXNet RecordIO, with the header and identity records of `arcface_torch`."""

import pickle
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from palmforge.errors import InvalidRequestError
from palmforge.exports.pairs import Pair
from palmforge.exports.source import Source

SIZE = 112
MAGIC = struct.pack("<I", 0xCED7230A)
# Record numbers are stored as float32.
MAX_RECORDS = 2**24
_HEADER = struct.Struct("<IfQQ")
_WHOLE, _FIRST, _MIDDLE, _LAST = range(4)


def check_count(images: int, identities: int) -> None:
    if images + identities + 1 > MAX_RECORDS:
        raise InvalidRequestError(
            f"RecordIO holds {MAX_RECORDS:,} records, and this dataset needs {images + identities + 1:,}. "
            "Use its shards, or export it as `imagefolder`."
        )


def write_records(folder: Path, source: Source, rows: np.ndarray) -> None:
    """`train.rec`, `train.idx` and `property`. Labels are dense from 0, in the order of the identities."""
    _, starts, labels = np.unique(rows["identity"], return_index=True, return_inverse=True)
    edges = np.append(starts, len(rows)) + 1
    end = len(rows) + 1

    def payloads() -> Iterator[bytes]:
        yield _span(0, end, end + len(starts))
        for key, (label, image) in enumerate(zip(labels, source.images(rows), strict=True), 1):
            yield _HEADER.pack(0, label, key, 0) + image
        for number in range(len(starts)):
            yield _span(end + number, edges[number], edges[number + 1])

    with (folder / "train.rec").open("wb") as records, (folder / "train.idx").open("wb") as index:
        offset = 0
        for key, payload in enumerate(payloads()):
            index.write(b"%d\t%d\n" % (key, offset))
            offset += records.write(frame(payload))
    (folder / "property").write_bytes(b"%d,%d,%d\n" % (len(starts), source.size, source.size))


def write_verification_set(path: Path, source: Source, rows: np.ndarray, pairs: list[Pair]) -> None:
    """The form of InsightFace's `lfw.bin`: a pickle of two images a pair, and which pairs are genuine."""
    images = list(source.images(rows[[row for pair in pairs for row in (pair.first, pair.second)]]))
    with path.open("wb") as file:
        pickle.dump((images, [pair.genuine for pair in pairs]), file, protocol=4)


def frame(payload: bytes) -> bytes:
    """One record. It is cut wherever the magic number stands on a word boundary, and that word is dropped."""
    parts, start, found = [], 0, payload.find(MAGIC)
    while found >= 0:
        if found % 4 == 0:
            parts.append(payload[start:found])
            start = found + 4
        found = payload.find(MAGIC, found + 1)
    parts.append(payload[start:])
    flags = [_FIRST, *[_MIDDLE] * (len(parts) - 2), _LAST] if len(parts) > 1 else [_WHOLE]
    return b"".join(
        MAGIC + struct.pack("<I", flag << 29 | len(part)) + part + bytes(-len(part) % 4)
        for flag, part in zip(flags, parts, strict=True)
    )


def _span(key: int, first: int, after_last: int) -> bytes:
    return _HEADER.pack(2, 0, key, 0) + struct.pack("<2f", first, after_last)
