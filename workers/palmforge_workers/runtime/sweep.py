"""Housekeeping: take back lost tasks, and remove what is orphaned or has been kept long enough."""

import logging
import shutil
from itertools import groupby

from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.workspace import Workspace

log = logging.getLogger(__name__)
_DAY = 86_400


def recover(backend: Backend, workspace: Workspace) -> None:
    """Cheap, and run by every process every few seconds."""
    ledger = backend.ledger
    lost = ledger.tasks.expire()
    for worker in workspace.dead_neighbours():
        lost += ledger.tasks.expire(dead_worker=worker)
        ledger.fleet.leave(worker)
    if lost:
        log.warning("Took back %d task(s) from lost workers.", lost)
    # A deleted model's donor textures must not live on in a cache.
    if cached := {folder.name for folder in workspace.models.iterdir()}:
        for model_id in cached - ledger.resources.existing(cached):
            shutil.rmtree(workspace.models / model_id, ignore_errors=True)


def tidy(backend: Backend) -> None:
    """Lists the whole storage, so one process runs it now and then."""
    ledger, storage = backend.ledger, backend.storage
    age = backend.settings.keep_days * _DAY
    ledger.replies.expire(age)
    backend.discard(ledger.jobs.expire_work(age) + ledger.resources.expire_uploads(age))
    remove_orphans(backend, "jobs/")
    backend.discard(ledger.jobs.expire("preview", min(age, _DAY)))
    for upload_id in ledger.resources.abandoned(min(age, _DAY)):
        storage.delete(list(storage.keys(f"uploads/{upload_id}/")))
        ledger.resources.bury(upload_id)


def remove_orphans(backend: Backend, prefix: str) -> None:
    for job_id, keys in groupby(backend.storage.keys(prefix), key=lambda key: key.split("/")[1]):
        backend.discard(backend.ledger.files.orphans(job_id, list(keys)))
