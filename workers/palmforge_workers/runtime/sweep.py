"""Housekeeping: take back lost tasks, and remove what is orphaned or has been kept long enough."""

import logging
import re
import shutil
from itertools import groupby

from palmforge.ledger import Claim
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.workspace import Workspace

log = logging.getLogger(__name__)
_DAY = 86_400
_SCRATCH_NAME = re.compile(r"(job[^.]+)\.(\d+)\.(\d+)\.")


def scratch_prefix(claim: Claim) -> str:
    """By its name, a sweep can tell whether a folder's attempt is still running."""
    return f"{claim.job_id}.{claim.task_id}.{claim.attempt}."


def recover(backend: Backend, workspace: Workspace) -> None:
    """Cheap, and run by every process every few seconds."""
    if lost := _bury_dead(backend, workspace) + backend.ledger.tasks.expire():
        log.warning("Took back %d task(s) from lost workers.", lost)
    _drop_stale_copies(backend, workspace)


def clear_local(backend: Backend) -> None:
    """Remove what workers on this machine, dead or alive, still hold of deleted things and ended tasks."""
    nobody = Workspace(backend.settings.data_dir)
    _bury_dead(backend, nobody)
    for workspace in nobody.neighbours():
        _drop_stale_copies(backend, workspace)


def _bury_dead(backend: Backend, workspace: Workspace) -> int:
    lost = 0
    for dead in workspace.dead_neighbours():
        crashed = dead.shares_worker_with(workspace) or dead.short_of_memory
        lost += backend.ledger.tasks.expire(dead.id, crashed)
        backend.ledger.fleet.leave(dead.id)
    return lost


def _drop_stale_copies(backend: Backend, workspace: Workspace) -> None:
    stale = []
    if cached := {folder.name for folder in workspace.models.glob("*")}:
        stale += [workspace.models / name for name in cached - backend.ledger.resources.existing(cached)]
    # A task that hangs never removes its own.
    named = ((folder, _SCRATCH_NAME.match(folder.name)) for folder in workspace.scratch.glob("*"))
    if attempts := {folder: (name[1], (int(name[2]), int(name[3]))) for folder, name in named if name}:
        running = backend.ledger.tasks.running({job_id for job_id, _ in attempts.values()})
        stale += [
            folder for folder, (job, its) in attempts.items() if job in running and its not in running[job]
        ]
    for folder in stale:
        shutil.rmtree(folder, ignore_errors=True)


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
