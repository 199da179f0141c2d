"""Disk space that is kept back for a SQLite ledger. Even deleting takes space, since it is logged first."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LEAST, _MOST = 2**20, 2**28


class Reserve:
    """A file as large as the ledger, since no transaction logs much more than that."""

    def __init__(self, ledger: Path) -> None:
        self._ledger, self._path = ledger, ledger.with_name(f"{ledger.name}-reserve")

    @contextmanager
    def lent(self) -> Iterator[bool]:
        """Free it if the disk is nearly full, and say so. It is taken back before anything else can."""
        short = False
        with suppress(OSError):
            if short := self._free() < self._wanted():
                self._path.unlink()
        try:
            yield short
        finally:
            with suppress(OSError):
                held = _size(self._path)
                if hasattr(os, "posix_fallocate") and (more := min(self._wanted() - held, self._free())) > 0:
                    with self._path.open("ab") as file:
                        os.posix_fallocate(file.fileno(), held, more)

    def _wanted(self) -> int:
        return min(_size(self._ledger) + _LEAST, _MOST)

    def _free(self) -> int:
        return shutil.disk_usage(self._ledger.parent).free


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
