"""A worker's own folder. Its lock tells the other processes on this machine whether the worker lives."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from palmforge.resources import new_id


class Workspace:
    def __init__(self, data_dir: Path, worker_id: str | None = None) -> None:
        self.id = worker_id or new_id("worker")
        self._data_dir = data_dir.absolute()
        self.root = self._data_dir / "workers" / self.id
        self.models, self.scratch = self.root / "models", self.root / "scratch"
        self._lock = FileLock(self.root.with_suffix(".lock"), thread_local=False)

    def open(self) -> None:
        """Raises `Timeout` if a live process has it."""
        self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock.acquire(blocking=False)  # Before the folder exists, or it could be taken for dead.
        self.models.mkdir(parents=True, exist_ok=True)
        self.scratch.mkdir(exist_ok=True)

    def close(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        self._lock.release()
        with suppress(OSError):
            Path(self._lock.lock_file).unlink()

    def ask_to_stop(self) -> None:
        """A file, so that it reaches every process that shares the workspace."""
        (self.root / "stop").touch()

    @property
    def asked_to_stop(self) -> bool:
        return (self.root / "stop").exists()

    def dead_neighbours(self) -> Iterator[str]:
        """The ids of workers that died on this machine. Each one's folder is removed once it is handled."""
        for folder in self.root.parent.iterdir():
            if folder.is_dir() and folder != self.root:
                neighbour = Workspace(self._data_dir, folder.name)
                with suppress(Timeout), neighbour._lock.acquire(blocking=False):
                    yield neighbour.id
                    neighbour.close()
