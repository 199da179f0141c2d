"""What a running task can do: read its inputs, report, keep files and hand over its result."""

import itertools
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from palmforge.ledger import Lane, Result, work_owner
from palmforge.shards import Sample, file_sha256, read_shard
from palmforge.storage import StoredFile
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.lease import Lease, Stopped
from palmforge_workers.runtime.staging import stage_model
from palmforge_workers.runtime.workspace import Workspace

__all__ = ["Context", "Stopped"]

_CHECKPOINT = "checkpoint"


class Context(Catalog):
    """One attempt at one task.

    `scratch` is an empty folder that is removed afterwards. `device` is `auto`, `cpu` or `cuda`.
    `threads` is None where a task may use every core.
    """

    def __init__(
        self, backend: Backend, workspace: Workspace, lease: Lease, scratch: Path, lane: Lane
    ) -> None:
        super().__init__(backend, lease.claim.project)
        self.claim = lease.claim
        self.job_id = lease.claim.job_id
        self.scratch = scratch
        self.device, self.threads = backend.settings.device, backend.settings.threads
        self.result = Result()
        self._workspace, self._lease, self._lane = workspace, lease, lane
        self._next_look = 0.0
        self._serial = itertools.count()

    # Inputs

    def model_folder(self, model_id: str) -> Path:
        """All of a model's files, private ones too. Read only; cached for the worker's life."""
        if folder := self.backend.local_models.get(model_id):
            return folder
        folder = self._workspace.models / model_id
        if not folder.exists():
            model = self._lease.patiently(self.model, model_id)
            staged = stage_model(self.backend, model, self._new_folder(), self.fetch)
            try:
                staged.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another lane cached it first.
                    raise
        return folder

    def upload_path(self, upload_id: str) -> Path:
        """An upload, read only: an archive, or a folder that the command line was pointed at."""
        (file,) = self.backend.ledger.files.owned_by(self.upload(upload_id).id)
        return self.fetch(file)

    def samples(self, dataset_id: str) -> Iterator[Sample]:
        """A dataset's samples in stored order, holding one checked shard on disk at a time."""
        for shard in self._lease.patiently(self.shards, dataset_id):
            self.check()
            folder = self._new_folder()
            yield from read_shard(self.fetch(shard, folder))
            shutil.rmtree(folder)

    def fetch(self, file: StoredFile, folder: Path | None = None) -> Path:
        return self._lease.patiently(self.backend.storage.fetch, file, folder or self._new_folder())

    def intact(self, file: StoredFile) -> bool:
        self.check()
        return self._lease.patiently(self.backend.storage.intact, file)

    # Progress and stopping

    def progress(
        self, completed: int, total: int | None = None, details: dict[str, Any] | None = None
    ) -> None:
        """Cheap: the next heartbeat records it. What is left as None keeps its last value."""
        self._lease.report(completed, total, details)

    def should_stop(self) -> bool:
        """Cheap. True after a cancel, a lost lease or SIGTERM: save a checkpoint, then raise `Stopped`."""
        return self._lease.should_stop()

    def others_waiting(self) -> bool:
        """Cheap. Whether another job wants this lane. To give way, checkpoint and raise `Stopped`."""
        if time.monotonic() < self._next_look:
            return False
        waiting = self._lease.patiently(self.backend.ledger.tasks.waiting, self._workspace.id, self._lane)
        found = any(job.id != self.job_id for job in waiting)
        self._next_look = 0 if found else time.monotonic() + 1
        return found

    def stop_wanted(self) -> Literal["now", "soon"] | None:
        """For a task that only watches a process, and so must not count as alive by asking.

        `soon` leaves time for a checkpoint. After `now`, none would be kept.
        """
        return "now" if self._lease.revoked else "soon" if self._lease.stopping else None

    def check(self) -> None:
        """Raise `Stopped` if the task should stop."""
        if self.should_stop():
            raise Stopped

    # Files that outlive the attempt

    def save_file(self, name: str, data: bytes | Path) -> None:
        """Serve a file at `/v1/jobs/{id}/files/{name}` from now on. A later one of that name replaces it."""
        self._keep(self.store(self.job_id, name, data), progressed=False)

    def save_checkpoint(self, path: Path) -> None:
        """Keep a copy of one file for later attempts. Raises `Stopped` if this one is no longer current."""
        self._keep(self.store(work_owner(self.job_id), _CHECKPOINT, path), progressed=True)

    def load_checkpoint(self) -> Path | None:
        """The job's latest checkpoint, as a file in `scratch`."""
        file = self._lease.patiently(self.backend.ledger.files.get, work_owner(self.job_id), _CHECKPOINT)
        if file is None:
            return None
        # A copy, because the next checkpoint removes the stored one.
        return Path(shutil.copyfile(self.fetch(file), self._new_folder() / _CHECKPOINT))

    def store(self, owner: str, name: str, data: bytes | Path) -> StoredFile:
        """Put a copy in storage. It stays an orphan unless it is added to `result.files`."""
        path = self._new_folder() / "copy"
        if isinstance(data, bytes):
            path.write_bytes(data)
        else:
            shutil.copyfile(data, path)
        return self.move_in(owner, name, path, file_sha256(path))

    def move_in(self, owner: str, name: str, path: Path, sha256: str, samples: int = 0) -> StoredFile:
        """Like `store`, but takes the file itself. The key is this attempt's alone."""
        key = f"{self.claim.prefix}{next(self._serial)}-{Path(name).name}"
        size = path.stat().st_size
        tag = self._lease.patiently(self.backend.storage.put, key, path)
        return StoredFile(
            owner=owner, name=name, key=key, bytes=size, sha256=sha256, tag=tag, samples=samples
        )

    def fan_out(self, parts: int, total: int) -> None:
        """Follow this task with `parts` parallel ones, whose `completed` will add up to `total`."""
        self.result.parts, self.result.total = parts, total

    def _keep(self, file: StoredFile, progressed: bool) -> None:
        replaced = self._lease.patiently(self.backend.ledger.tasks.keep, self.claim, file, progressed)
        if replaced is None:
            raise Stopped
        self.backend.discard(replaced)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix=".", dir=self.scratch))
