"""A folder, zip or tar as a list of files. Nothing is unpacked to disk, so no name can reach outside."""

import bz2
import gzip
import lzma
import os
import posixpath
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from palmforge.errors import TooLargeError
from palmforge_models.errors import InputError
from palmforge_models.photos import Reason, Refused

MAX_FILES = 250_000
MAX_FILE_BYTES = 256 * 2**20
MAX_TOTAL_BYTES = 200 * 2**30
MAX_PATH = 1000
# Photos hardly compress. Past the allowance, an archive that grows this much holds something else.
MAX_GROWTH, GROWTH_ALLOWANCE = 100, 2**30
MAX_ZIP_INDEX_BYTES, MAX_TAR_HEADER_BYTES = 64 * 2**20, 2**20

_PIECE = 2**22
_LITTER = re.compile(
    r"(^|/)(\.|~\$|(__MACOSX|\$RECYCLE\.BIN|System Volume Information|@eaDir|Thumbs\.db|desktop\.ini)(/|$))",
    re.IGNORECASE,
)
_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
_DAMAGE_OF_ARCHIVES = (*_DAMAGE, zipfile.BadZipFile, tarfile.TarError, OverflowError)


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """One file. `load` gives its bytes in pieces, and is None for a link in an archive."""

    path: str
    size: int
    load: Callable[[], Iterable[bytes]] | None

    def read(self) -> bytes:
        """From one thread, and in the listed order: a compressed tar is slow to go back in."""
        if self.size > MAX_FILE_BYTES:
            raise Refused(Reason.TOO_LARGE, f"The file is over {MAX_FILE_BYTES >> 20} MiB.")
        return b"".join(self._pieces())

    def save(self, path: Path) -> None:
        """Like `read`, but into a file, and for any size."""
        with path.open("wb") as file:
            file.writelines(self._pieces())

    def _pieces(self) -> Iterator[bytes]:
        if self.load is None:
            raise Refused(Reason.UNREADABLE, "The file is a link, and links in an archive are not followed.")
        try:
            yield from self.load()
        except _DAMAGE_OF_ARCHIVES as error:
            raise Refused(Reason.UNREADABLE, f"The file cannot be read: {_cause(error)}") from error


@contextmanager
def open_source(path: Path, check: Callable[[], None] = lambda: None) -> Iterator[list[Entry]]:
    """The files of a source, without the litter of file managers. `check` is called often, and may raise."""
    with ExitStack() as stack:
        try:
            if path.is_dir():
                listing, most_bytes = _list_folder(path), MAX_TOTAL_BYTES
            else:
                listing = _list_archive(path, stack)
                most_bytes = min(MAX_TOTAL_BYTES, max(GROWTH_ALLOWANCE, MAX_GROWTH * path.stat().st_size))
            entries = list(_within_limits(listing, most_bytes, check))
        except InputError:
            raise
        except _DAMAGE_OF_ARCHIVES as error:
            raise InputError(f"The source is not a readable folder, zip or tar: {_cause(error)}") from error
        yield entries


def tidy_path(name: str) -> str:
    """One spelling for a path, whichever system wrote it."""
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def encoding_of(data: bytes, *others: str) -> str:
    """UTF-8, or the one of `others` that the bytes are in."""
    if not (readings := from_bytes(data, cp_isolation=["utf_8", *others], threshold=100)):
        raise InputError("It is not text in UTF-8, UTF-16 or a Western code page.")
    return min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset).encoding


def _within_limits(listing: Iterator[Entry], most_bytes: int, check: Callable[[], None]) -> Iterator[Entry]:
    total = 0
    for count, entry in enumerate(listing, 1):
        check()
        total += entry.size
        _limit_count(count)
        if total > most_bytes:
            raise TooLargeError(
                f"The source unpacks to over {most_bytes >> 20:,} MiB, the limit for its size."
            )
        if len(entry.path) > MAX_PATH:
            raise TooLargeError(f"The path {entry.path[:60]!r}… is over {MAX_PATH:,} characters.")
        if not entry.path.endswith("/") and not _LITTER.search(entry.path):
            yield entry


def _limit_count(count: int) -> None:
    if count > MAX_FILES:
        raise TooLargeError(
            f"The source holds over {MAX_FILES:,} files. Import it in parts, as one collection."
        )


def _list_folder(root: Path) -> Iterator[Entry]:
    def fail(error: OSError) -> None:
        raise error

    def load(path: Path, size: int) -> Iterator[bytes]:
        with path.open("rb") as file:
            yield from _read(file, size)

    visited = set()
    for parent, folders, names in os.walk(root, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _LITTER.search(name))
        prefix = Path(parent).relative_to(root).as_posix()
        for name in sorted(names):
            path, shown = Path(parent, name), _name(os.fsencode(f"{prefix}/{name}"))
            if path.is_file():
                yield Entry(shown, size := path.stat().st_size, partial(load, path, size))
            elif not path.exists():  # A broken link, which reading will report.
                yield Entry(shown, 0, partial(load, path, 0))


def _list_archive(path: Path, stack: ExitStack) -> Iterator[Entry]:
    file = stack.enter_context(path.open("rb"))
    start = file.peek(8)
    if start.startswith((b"PK\3\4", b"PK\5\6")):
        return _list_zip(file, stack)
    for magic, decompress in _COMPRESSIONS.items():
        if start.startswith(magic):
            return _list_tar(stack.enter_context(decompress(file)))
    return _list_tar(file)


def _list_zip(file: Any, stack: ExitStack) -> Iterator[Entry]:
    metered = _Metered(file, MAX_ZIP_INDEX_BYTES, lambda index: _limit_count(index.count(b"PK\1\2")))
    archive = stack.enter_context(zipfile.ZipFile(metered, metadata_encoding="latin-1"))
    archive.fp = file

    def load(member: zipfile.ZipInfo) -> Iterator[bytes]:
        with archive.open(member) as content:
            yield from _read(content, member.file_size)

    # A name that is not marked as UTF-8 is so all the same from Finder, and in a DOS code page from Windows.
    unmarked = (member.orig_filename for member in archive.infolist() if not member.flag_bits & 0x800)
    encoding = encoding_of(
        "\n".join(name for name in unmarked if not name.isascii()).encode("latin-1"), "cp850"
    )
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError("The zip has a password. Make it again without one.")
        # zipfile inflates the other methods with no bound on memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses a compression other than Deflate. Make it again with Deflate.")
        text = member.orig_filename.partition("\0")[0]
        name = (text if member.flag_bits & 0x800 else text.encode("latin-1").decode(encoding)).encode()
        if stat.S_ISLNK(member.external_attr >> 16):
            yield _link(name, next(load(member), b"")[:MAX_PATH])
        else:
            ending = "/" if name.endswith((b"/", b"\\")) else ""
            yield Entry(_inside(name) + ending, member.file_size, partial(load, member))


def _list_tar(file: Any) -> Iterator[Entry]:
    def load(offset: int, size: int) -> Iterator[bytes]:
        file.seek(offset)
        return _read(file, size)

    metered = _Metered(file, MAX_TAR_HEADER_BYTES)
    archive: Any = tarfile.TarFile(fileobj=metered, encoding="utf-8")  # type: ignore[arg-type]
    while member := archive.next():
        archive.members.clear()
        archive.pax_headers.clear()
        metered.budget = MAX_TAR_HEADER_BYTES
        name, target = (text.encode(errors="surrogateescape") for text in (member.name, member.linkname))
        if member.issparse() or member.size < 0:
            raise InputError(f"{_name(name)!r} is a sparse file. Make the tar again without --sparse.")
        if member.isreg():
            yield Entry(_inside(name), member.size, partial(load, member.offset_data, member.size))
        elif member.issym() or member.islnk():
            yield _link(name, target)
        else:
            yield Entry(_inside(name) + "/", member.size, None)
    # tarfile takes a damaged or missing header for the end, which would drop photos in silence.
    if metered.last != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("it is damaged or cut short")
    file.read(MAX_TAR_HEADER_BYTES)  # Reaches the checksum of a compressed stream.


def _read(file: Any, size: int) -> Iterator[bytes]:
    return (file.read(min(_PIECE, size - start)) for start in range(0, size, _PIECE))


class _Metered:
    """A file that gives only `budget` bytes. zipfile and tarfile read whatever length a header claims."""

    def __init__(self, file: Any, budget: int, inspect: Callable[[bytes], None] = lambda _: None) -> None:
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self._file, self._inspect = file, inspect
        self.budget, self.last = budget, b""

    def read(self, size: int = -1) -> bytes:
        self.last = self._file.read(size if 0 <= size <= self.budget else self.budget + 1)
        self.budget -= len(self.last)
        if self.budget < 0:
            raise TooLargeError("The archive's list of files is too large.")
        self._inspect(self.last)
        return self.last


def _link(name: bytes, target: bytes) -> Entry:
    _inside(posixpath.join(posixpath.dirname(name), target))
    return Entry(_inside(name), 0, None)


def _inside(raw: bytes) -> str:
    name = _name(raw)
    if re.match(r"/|[A-Za-z]:/|\.\.(/|$)", name):
        raise InputError(f"The archive reaches outside its folder, to {name[:200]!r}.")
    return name


def _name(raw: bytes) -> str:
    """Bytes that are not UTF-8 are spelled out, as `%82`, so that different names stay different."""
    text = raw.replace(b"\\", b"/").decode(errors="backslashreplace")
    return tidy_path(text.replace("\\x", "%"))


def _cause(error: Exception) -> str:
    """Without the server's own paths, which an OSError's text holds."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
