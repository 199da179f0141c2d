"""Files in a local folder."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from palmforge.errors import DamagedError, UnavailableError
from palmforge.manifest import verify
from palmforge.storage.base import CHUNK_BYTES, Storage, StoredFile


class FolderStorage(Storage):
    """A key that is an absolute path links to a user's own file, which is read and never deleted."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()

    def path(self, key: str) -> Path:
        return self.root / key

    def put(self, key: str, path: Path) -> str:
        move_durably(path, self.path(key))
        return ""

    def fetch(self, file: StoredFile, folder: Path) -> Path:
        path = self.path(file.key)
        # A linked upload may be a whole folder, and has no checksum.
        return path if not file.sha256 and path.exists() else verify(path, file)

    def stream(self, file: StoredFile, offset: int, length: int) -> Iterator[bytes]:
        try:
            return _chunks(self.path(file.key).open("rb"), offset, length)
        except FileNotFoundError:
            raise DamagedError(f"{file.name} is missing.") from None

    def intact(self, file: StoredFile) -> bool:
        try:
            verify(self.path(file.key), file)
        except DamagedError:
            return False
        return True

    def keys(self, prefix: str) -> Iterator[str]:
        for folder, _, names in os.walk(self.path(prefix)):
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in names)

    def delete(self, keys: Iterable[str]) -> None:
        for key in map(Path, keys):
            if key.is_absolute():
                continue
            (self.root / key).unlink(missing_ok=True)
            with suppress(OSError):  # Stops at the first folder that still holds something.
                for folder in key.parents[:-2]:
                    (self.root / folder).rmdir()

    def check(self) -> None:
        with suppress(OSError):
            self.root.mkdir(parents=True, exist_ok=True)
        if not os.access(self.root, os.W_OK):
            raise UnavailableError("The storage folder cannot be written to.")


def move_durably(source: Path, target: Path) -> None:
    """Move a file so that it is whole, and still there, after a power cut."""
    try:
        shutil.move(source, target)
    except FileNotFoundError:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)
    with target.open("rb+") as file:
        os.fsync(file.fileno())
    if os.name == "posix":
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _chunks(file: BinaryIO, offset: int, length: int) -> Iterator[bytes]:
    with file:
        file.seek(offset)
        while length > 0 and (chunk := file.read(min(length, CHUNK_BYTES))):
            length -= len(chunk)
            yield chunk
