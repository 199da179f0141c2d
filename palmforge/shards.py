"""The shard format: an uncompressed WebDataset tar with fixed times and owners.

`tarfile` takes longer over a sample's three headers than a GPU takes to make its image, so headers
are patched into a template that `tarfile` wrote, and read by position.
"""

import hashlib
import json
import struct
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import batched, groupby
from pathlib import Path
from typing import BinaryIO

from palmforge.errors import DamagedError
from palmforge.meta import SampleMeta

UNLABELLED = -1
# One entry a sample: where its image starts in the shard, and its length.
INDEX_ENTRY = struct.Struct("<QI")
_BLOCK = tarfile.BLOCKSIZE
_END = bytes(2 * _BLOCK)
_SIZE = slice(124, 135)
_WRITTEN_TOGETHER = 128
_TEMPLATE = tarfile.TarInfo("").tobuf(tarfile.USTAR_FORMAT)
_MODE_AND_OWNER, _TIME, _TAIL = _TEMPLATE[100:124], _TEMPLATE[136:148], _TEMPLATE[156:]
_FIXED_SUM = sum(_MODE_AND_OWNER + _TIME + b" " * 8 + _TAIL)


@dataclass(frozen=True, slots=True)
class Sample:
    """An encoded image and its labels. `identity` is dense from 0, or `UNLABELLED`.

    `meta` becomes the `.json` member, after `identity` and `sample`. Give every sample of a dataset
    the same keys and types. `extras` are further members by suffix, such as `frame.jpg`.
    """

    identity: int
    sample: int
    image: bytes
    image_format: str = "jpg"
    meta: SampleMeta = field(default_factory=SampleMeta)
    extras: dict[str, bytes] = field(default_factory=dict)

    @property
    def key(self) -> str:
        owner = "unlabelled" if self.identity == UNLABELLED else f"{self.identity:08d}"
        return f"{owner}_{self.sample:04d}"


@dataclass(frozen=True)
class WrittenShard:
    path: Path
    sha256: str
    samples: int
    index: bytes


def shard_name(dataset_id: str, number: int) -> str:
    """The id is in the name because readers cache shards by name alone."""
    return f"data/{dataset_id}-train-{number:06d}.tar"


def record(sample: Sample) -> bytes:
    """A sample's members, as they stand in a shard."""
    meta = {"identity": sample.identity, "sample": sample.sample, **sample.meta}
    members = {
        sample.image_format: sample.image,
        "cls": b"%d" % sample.identity,
        "json": json.dumps(meta).encode(),
        **sample.extras,
    }
    key = sample.key
    return b"".join(
        piece
        for suffix, data in members.items()
        for piece in (_header(f"{key}.{suffix}", len(data)), data, bytes(-len(data) % _BLOCK))
    )


def synthetic_record(
    image_format: str,
    identity: int,
    sample: int,
    image: bytes,
    who: tuple[str, str, bool],
    capture: dict[str, float],
) -> bytes:
    palm, subject, flipped = who
    hand = "right" if flipped else "left"
    meta = SampleMeta(palm=palm, subject=subject, hand=hand, flipped=flipped, capture=capture)
    return record(Sample(identity, sample, image, image_format, meta))


def write_shard(path: Path, samples: Iterable[Sample | bytes]) -> WrittenShard:
    """Each sample may be given as its `record`."""
    digest, index, start = hashlib.sha256(), bytearray(), 0
    with path.open("wb") as file, ThreadPoolExecutor(1) as hasher:
        hashing = hasher.submit(digest.update, b"")
        for batch in batched(samples, _WRITTEN_TOGETHER):
            records = [each if isinstance(each, bytes) else record(each) for each in batch]
            for each in records:
                index += INDEX_ENTRY.pack(start + _BLOCK, int(each[_SIZE], 8))
                start += len(each)
            content = b"".join(records)
            hashing.result()
            hashing = hasher.submit(digest.update, content)
            file.write(content)
        hashing.result()
        digest.update(_END)
        file.write(_END)
    return WrittenShard(path, digest.hexdigest(), len(index) // INDEX_ENTRY.size, bytes(index))


def read_shard(path: Path) -> Iterator[Sample]:
    with path.open("rb") as file:
        for _, members in groupby(_walk(file), key=lambda member: member[0]):
            parts = {suffix: file.read(size) for _, suffix, size in members}
            image_format = next(iter(parts))
            image, identity = parts.pop(image_format), int(parts.pop("cls"))
            meta = json.loads(parts.pop("json"))
            del meta["identity"]
            yield Sample(identity, meta.pop("sample"), image, image_format, meta, parts)


def read_index(path: Path) -> bytes:
    """Rebuild the index that `write_shard` returned, from the headers alone."""
    with path.open("rb") as file:
        images = (next(members) for _, members in groupby(_walk(file), key=lambda member: member[0]))
        return b"".join(INDEX_ENTRY.pack(file.tell(), size) for _, _, size in images)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _header(name: str, size: int) -> bytes:
    padded, octal = name.encode("ascii").ljust(100, b"\0"), b"%011o\0" % size
    if len(padded) > 100:
        raise ValueError(f"The member name {name!r} is over 100 characters.")
    # The low half of Adler-32 is one more than the sum of the bytes, which is tar's checksum.
    checksum = _FIXED_SUM + (zlib.adler32(padded + octal) & 0xFFFF) - 1
    return b"".join((padded, _MODE_AND_OWNER, octal, _TIME, b"%06o\0 " % checksum, _TAIL))


def _walk(file: BinaryIO) -> Iterator[tuple[str, str, int]]:
    """Each member's key, suffix and size, with the file at the start of its data."""
    offset = 0
    while (header := file.read(_BLOCK)) != bytes(_BLOCK):
        if header[156:] != _TAIL:
            raise DamagedError(f"{Path(file.name).name} is cut short, or is not a Palmforge shard.")
        key, _, suffix = header[:100].rstrip(b"\0").decode("ascii").partition(".")
        size = int(header[_SIZE], 8)
        yield key, suffix, size
        offset += _BLOCK + size + -size % _BLOCK
        file.seek(offset)
