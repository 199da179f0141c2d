"""A dataset's manifest, and reading a dataset folder through it."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from palmforge.errors import DamagedError, InvalidRequestError, explain
from palmforge.resources import Dataset, DatasetRecord, File, ShardFile
from palmforge.shards import Sample, file_sha256, read_shard, shard_name

MANIFEST = "manifest.json"
README = "README.md"
SHARD_INDEX = "shardindex.json"
PREVIEW = "preview.png"
# Among the project's own records. Only folders of release 0.1 hold one.
LINEAGE = "lineage.json"
SIDE_FILES = (PREVIEW, README, SHARD_INDEX)


class Manifest(DatasetRecord):
    """Written last: a folder with no manifest is not a dataset."""

    format_version: Literal[1, 2] = 1
    id: str = Field(pattern=r"^[\w-]{1,64}$")
    shards: list[ShardFile]
    files: list[File] = Field([], description="The side files.")
    places: dict[str, float] = Field({}, description="Where each real person stands in the split, 0 to 1.")

    @model_validator(mode="after")
    def _withhold(self) -> Self:
        """Release 0.1 listed files that must not be handed out."""
        withheld = (LINEAGE, PREVIEW) if self.private else (LINEAGE,)
        self.files = [file for file in self.files if file.name not in withheld]
        return self

    @model_validator(mode="after")
    def _names_stay_inside_the_folder(self) -> Self:
        if any(shard.name != shard_name(self.id, number) for number, shard in enumerate(self.shards)):
            raise ValueError("The shards are not named and numbered after the dataset")
        if any(file.name not in SIDE_FILES for file in self.files):
            raise ValueError(f"A side file is none of {', '.join(SIDE_FILES)}")
        return self

    def dataset(self) -> Dataset:
        record = self.model_dump(include=set(DatasetRecord.model_fields))
        return Dataset(**record, shards=len(self.shards), bytes=sum(shard.bytes for shard in self.shards))

    def encode(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"

    def shard_index(self) -> str:
        """The index that `wids` reads."""
        shards = [{"url": s.name, "nsamples": s.samples, "filesize": s.bytes} for s in self.shards]
        return json.dumps({"wids_version": 1, "name": self.id, "shardlist": shards}, indent=2) + "\n"


def read_manifest(folder: Path) -> Manifest:
    try:
        return parse_manifest((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
    except FileNotFoundError, NotADirectoryError:
        raise InvalidRequestError(f"{folder} is not a finished dataset: it has no {MANIFEST}.") from None


def parse_manifest(content: bytes, source: str = MANIFEST) -> Manifest:
    try:
        return Manifest.model_validate_json(content)
    except ValidationError as error:
        cause = explain(error.errors()[:3])
        raise InvalidRequestError(f"This release cannot read {source}: {cause}") from None


def describe_file(name: str, content: bytes) -> File:
    return File(name=name, bytes=len(content), sha256=hashlib.sha256(content).hexdigest())


def verify(path: Path, file: File) -> Path:
    """`path`, if it holds the bytes that `file` describes."""
    if not path.is_file():
        raise DamagedError(f"{file.name} is missing.")
    if path.stat().st_size != file.bytes or file_sha256(path) != file.sha256:
        raise DamagedError(f"{file.name} does not match its checksum.")
    return path


def read_dataset(folder: Path) -> Iterator[Sample]:
    """Every sample of a dataset folder. Each shard is checked before it is read."""
    for shard in read_manifest(folder).shards:
        yield from read_shard(verify(folder / shard.name, shard))
