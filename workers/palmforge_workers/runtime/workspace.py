"""A worker's own folder. Its lock tells the other processes on this machine whether the worker lives."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from palmforge.ledger.tasks import CHILD_MARK
from palmforge.resources import new_id
from palmforge_models.machine import kills_for_memory


class Workspace:
    """That of a worker's child has its own lock and scratch space, and shares all else with the worker's."""

    def __init__(self, data_dir: Path, worker_id: str | None = None) -> None:
        self.id = worker_id or new_id("worker")
        self._data_dir = data_dir.absolute()
        self.root = self._data_dir / "workers" / self.id
        self._shared = self.root.with_name(self.id.partition(CHILD_MARK)[0])
        self.models, self.scratch = self._shared / "models", self.root / "scratch"
        self._lock = FileLock(self.root.with_suffix(".lock"), thread_local=False)

    def child(self) -> Workspace:
        return Workspace(self._data_dir, f"{self.id}{CHILD_MARK}{secrets.token_hex(4)}")

    def shares_worker_with(self, other: Workspace) -> bool:
        return self._shared == other._shared

    def open(self) -> None:
        """Raises `Timeout` if a live process has it."""
        self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.acquire(blocking=False)  # Before the folder exists, or it could be taken for dead.
        self.models.mkdir(parents=True, exist_ok=True)
        self.scratch.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # The disk may be full.
            (self.root / "kills").write_text(str(kills_for_memory()))

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self._lock.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()

    def ask_to_stop(self, fault: str = "") -> None:
        """A file, so that it reaches every process of the worker."""
        with (self._shared / "stop").open("a", encoding="utf-8") as file:
            file.write(fault and f"{fault}\n")

    @property
    def asked_to_stop(self) -> bool:
        return (self._shared / "stop").exists()

    @property
    def fault(self) -> str:
        """What is wrong with this machine, if that is why the worker was asked to stop."""
        told = (self._shared / "stop").read_text(encoding="utf-8") if self.asked_to_stop else ""
        return told.partition("\n")[0]

    @property
    def short_of_memory(self) -> bool:
        """Whether Linux has killed for memory since this was opened, which is then how a dead worker died."""
        with suppress(OSError, ValueError):
            return kills_for_memory() > int((self.root / "kills").read_text())
        return False

    def neighbours(self) -> list[Workspace]:
        """Every other workspace on this machine, dead or alive."""
        folders = (folder for folder in self.root.parent.glob("*/") if folder != self.root)
        return [Workspace(self._data_dir, folder.name) for folder in folders]

    def dead_neighbours(self) -> Iterator[Workspace]:
        """Each one's folder is removed once it is handled."""
        for neighbour in self.neighbours():
            with suppress(Timeout), neighbour._lock.acquire(blocking=False):
                yield neighbour
                neighbour.close()
