"""The body of an upload: a file as it is, or a folder as a tar that is made while it is sent."""

import tarfile
from collections.abc import Iterator
from pathlib import Path

from palmforge.errors import ConflictError, InvalidRequestError

_CHUNK_BYTES = 2**20


class Archive:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InvalidRequestError(f"{path} does not exist.")
        # Bytes to send as they are, and files with their lengths.
        self._parts: list[bytes | tuple[Path, int]] = []
        if path.is_dir():
            for file in _files(path, set()):
                member = tarfile.TarInfo(file.relative_to(path).as_posix())
                # A broken link goes as an empty file, which the import then reports.
                member.size = file.stat().st_size if file.exists() else 0
                self._parts += [member.tobuf(), (file, member.size), bytes(-member.size % tarfile.BLOCKSIZE)]
            if not self._parts:
                raise InvalidRequestError(f"{path} holds no files.")
            self._parts.append(bytes(2 * tarfile.BLOCKSIZE))
        else:
            self._parts.append((path, path.stat().st_size))
        self.size = sum(len(part) if isinstance(part, bytes) else part[1] for part in self._parts)

    def __iter__(self) -> Iterator[bytes]:
        buffer = bytearray()
        for part in self._parts:
            for chunk in [part] if isinstance(part, bytes) else _read(*part):
                buffer += chunk
                if len(buffer) >= _CHUNK_BYTES:
                    yield bytes(buffer)
                    buffer.clear()
        yield bytes(buffer)


def _files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Links are followed. Hidden files, which an import ignores, stay on this machine."""
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_file() or not path.exists():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            yield from _files(path, visited)


def _read(path: Path, left: int) -> Iterator[bytes]:
    if not left:
        return
    with path.open("rb") as file:
        while left and (chunk := file.read(min(left, _CHUNK_BYTES))):
            left -= len(chunk)
            yield chunk
        if left or file.read(1):
            raise ConflictError(f"{path} changed while it was being uploaded.")
