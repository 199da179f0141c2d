"""What every storage does. A key is written once and never replaced."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import Field

from palmforge.resources import File

CHUNK_BYTES = 2**20


class StoredFile(File):
    """A ledger's note of a file: whose it is, and where its bytes are."""

    owner: str
    key: str
    tag: str = Field("", description="The storage's own mark of these bytes, if it has one.")
    samples: int = 0


class Storage(ABC):
    @abstractmethod
    def put(self, key: str, path: Path) -> str:
        """Durably move a local file in, and return its tag."""

    @abstractmethod
    def fetch(self, file: StoredFile, folder: Path) -> Path:
        """A checked local path to read: the file itself, or a copy made in `folder`."""

    @abstractmethod
    def stream(self, file: StoredFile, offset: int, length: int) -> Iterator[bytes]:
        """Part of a file. A missing file raises here, not at the first chunk."""

    @abstractmethod
    def intact(self, file: StoredFile) -> bool:
        """Whether the stored bytes are still those that were put."""

    @abstractmethod
    def keys(self, prefix: str) -> Iterator[str]:
        """Every key under a prefix that ends in a slash, even those that a killed writer left half put."""

    @abstractmethod
    def delete(self, keys: Iterable[str]) -> None:
        """Remove files. Those already gone are no error."""

    @abstractmethod
    def check(self) -> None:
        """Raise `UnavailableError` unless it can be used."""

    def direct_url(self, file: StoredFile, expires_in: int) -> str | None:
        """A signed URL that bypasses the gateway, where clients can reach the storage."""
        return None

    def read(self, file: StoredFile) -> bytes:
        return b"".join(self.stream(file, 0, file.bytes))
