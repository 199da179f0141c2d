"""Everything that a user can do, for one project. The gateway and the command line are thin over this."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from time import sleep
from typing import Any, cast

from palmforge.errors import InvalidRequestError, NotFoundError, naming_a_full_disk
from palmforge.ledger import Lane, NewJob, Pace, Reply
from palmforge.resources import Dataset, DeletedDataset, File, Job, Model, Page, Upload
from palmforge.settings import DEFAULT_PROJECT
from palmforge.specs.base import Noun, Spec
from palmforge.storage import StoredFile
from palmforge_models.errors import ModelError
from palmforge_workers.kinds import KINDS
from palmforge_workers.kinds.shared.publish import REPORT
from palmforge_workers.operations import deleting, linking, uploads
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.catalog import AmbiguousNameError, Catalog
from palmforge_workers.runtime.executor import Executor

OnProgress = Callable[[Job], None]
_WATCH_SECONDS = 0.2


class Operations(Catalog):
    """Adds to the look-ups of `Catalog`, which here take a name as well as an id: a `key`."""

    def __init__(self, backend: Backend, project: str = DEFAULT_PROJECT) -> None:
        super().__init__(backend, project)
        self._ledger = backend.ledger

    # Jobs

    def submit(self, kind: str, spec: Spec | Mapping[str, Any], idempotency_key: str | None = None) -> Job:
        row = KINDS[kind]
        spec = spec if isinstance(spec, Spec) else row.spec.parse(spec)
        request = json.dumps([kind, spec.model_dump(exclude_unset=True)], sort_keys=True, default=str)
        reply = self._reply(idempotency_key, hashlib.sha256(request.encode()).hexdigest())
        if first := self._ledger.replies.first(reply):
            return Job.model_validate(first)
        catalog = Catalog(self.backend, self.project)
        try:
            spec = row.admit(row.spec.parse(spec.given(), catalog.resolve), catalog)
        except (ModelError, NotFoundError, AmbiguousNameError) as error:
            raise InvalidRequestError(str(error), code=error.code) from error
        pace, total = row.pace(spec), row.total(spec)
        new = NewJob(
            self.project, kind, row.queue, int(pace), spec.model_dump(mode="json"), total, catalog.needs
        )
        job = self._ledger.jobs.add(new, self.settings.max_queued_jobs, reply)
        self.backend.wake(row.queue, pace)
        return job

    def job(self, job_id: str) -> Job:
        return self._ledger.jobs.get(self.project, job_id)

    def jobs(
        self, limit: int = 20, after: str | None = None, kind: str | None = None, status: str | None = None
    ) -> Page[Job]:
        """Newest first. Previews are listed only when asked for by kind."""
        if kind and kind not in KINDS:
            raise InvalidRequestError(f"Unknown kind {kind!r}. The kinds are {', '.join(KINDS)}.")
        kinds = [kind] if kind else [name for name in KINDS if name != "preview"]
        return Page[Job].of(self._ledger.jobs.newest(self.project, limit + 1, after, kinds, status), limit)

    def cancel(self, job_id: str) -> Job:
        return self._ledger.jobs.cancel(self.project, job_id)

    def retry(self, job_id: str) -> Job:
        job = self._ledger.jobs.retry(self.project, job_id, self.settings.max_queued_jobs)
        self.backend.wake(KINDS[job.kind].queue)
        return job

    def delete_work(self, job_id: str) -> None:
        """Free what a failed or cancelled job keeps. A retry then starts from the beginning."""
        deleting.delete_work(self, job_id)

    def wait(self, job_id: str, on_progress: OnProgress | None = None) -> Job:
        """Return the job once it has ended, in any way. With no broker, it runs in this process.

        An interrupt hands its task back, and a later `wait` goes on from there.
        """
        job = self.job(job_id)
        with naming_a_full_disk(), ExitStack() as stack:
            executor = None
            if self.backend.broker is None and not job.finished:
                queues = [KINDS[job.kind].queue]
                executor = stack.enter_context(
                    Executor(self.backend, KINDS, [Lane(queues, list(Pace), job_id)])
                )
            while True:
                job = self.job(job_id)
                if executor:
                    job.notice = None
                if on_progress:
                    on_progress(job)
                if job.finished:
                    return job
                if executor is None:
                    sleep(_WATCH_SECONDS)
                elif executor.disk_full:
                    raise executor.disk_full
                elif executor.idle.wait(_WATCH_SECONDS):
                    executor.idle.clear()

    def job_files(self, job_id: str) -> list[File]:
        return [File(**file.model_dump()) for file in self._shown_files(job_id)]

    def job_file(self, job_id: str, name: str) -> StoredFile:
        for file in self._shown_files(job_id):
            if file.name == name:
                return file
        raise NotFoundError(f"{job_id} has no file {name!r}.")

    def read_job_file(self, job_id: str, name: str) -> bytes:
        return self.backend.storage.read(self.job_file(job_id, name))

    def _shown_files(self, job_id: str) -> list[StoredFile]:
        """Release 0.1 made pictures in its reports on datasets that are now private."""
        job = self.job(job_id)
        about = self._ledger.resources.get(self.project, "dataset", (job.output or {}).get("dataset", ""))
        hidden = job.kind == "report" and about is not None and Dataset.model_validate(about).private
        return [] if hidden else self._ledger.files.owned_by(job.id)

    # Uploads

    def add_upload(
        self, path: Path, sha256: str, idempotency_key: str | None = None, table: bool = False
    ) -> Upload:
        """Move a received archive, or `table` of labels, into storage."""
        return uploads.store_upload(
            self, path, sha256, self._reply(idempotency_key, f"upload {sha256}"), table
        )

    def link_upload(self, path: Path) -> Upload:
        """Make a local folder or archive an upload without copying it. Not for the gateway."""
        return uploads.link_upload(self, path)

    def uploads(self, limit: int = 20, after: str | None = None) -> Page[Upload]:
        bodies = self._ledger.resources.newest(self.project, "upload", limit + 1, after)
        return Page[Upload].of([Upload.model_validate(body) for body in bodies], limit)

    def delete_upload(self, upload_id: str) -> None:
        deleting.delete_upload(self, upload_id)

    # Datasets

    def datasets(
        self,
        limit: int = 20,
        after: str | None = None,
        name: str | None = None,
        registered_from: str | None = None,
    ) -> Page[Dataset]:
        bodies = self._ledger.resources.newest(
            self.project, "dataset", limit + 1, after, name=name, registered_from=registered_from
        )
        return Page[Dataset].of([Dataset.model_validate(body) for body in bodies], limit)

    def link_dataset(self, folder: Path) -> Dataset:
        """Let jobs name a dataset folder by its id, without copying it. Not for the gateway."""
        return linking.link_dataset(self, folder)

    def report(self, key: str) -> dict[str, Any]:
        if (content := self.dataset_file(key, REPORT)) is None:
            raise NotFoundError("The dataset has no report yet. A report job makes one.")
        return json.loads(content)

    def delete_dataset(self, key: str) -> DeletedDataset:
        """The uploads of its photos go with it."""
        return deleting.delete_dataset(self, key)

    # Models

    def models(self, limit: int = 20, after: str | None = None, name: str | None = None) -> Page[Model]:
        """The starters, then the project's own, newest first. Their ids sort that way."""
        starters = (each for each in self.backend.local_models if not name and (not after or each < after))
        bodies = self._ledger.resources.newest(self.project, "model", limit + 1, after, name=name)
        models = [*map(self.model, sorted(starters, reverse=True)), *map(self._stored_model, bodies)]
        return Page[Model].of(models, limit)

    def delete_model(self, key: str) -> None:
        deleting.delete_model(self, key)

    def _find(self, kind: str, resource_id: str) -> dict[str, Any]:
        try:
            return super()._find(kind, resource_id)
        except NotFoundError:
            if kind == "upload":
                raise
            return super()._find(kind, self.resolve(cast(Noun, kind), resource_id))

    def _reply(self, key: str | None, digest: str) -> Reply | None:
        return Reply(self.project, key, digest) if key else None
