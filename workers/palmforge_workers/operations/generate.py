"""Synthesis into a folder of the user's, which a second run resumes.

The job has its own ledger and storage in a hidden folder inside the output. Its files are moved into
place only when all are made, the manifest last, and the hidden folder is then removed.
"""

import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from palmforge.errors import (
    ConflictError,
    DiskFullError,
    InvalidRequestError,
    JobFailedError,
    NotFoundError,
    PalmforgeError,
    naming_a_full_disk,
)
from palmforge.manifest import MANIFEST, read_manifest, verify
from palmforge.outputs import refuse_another_spec, require_empty
from palmforge.resources import Job, Progress
from palmforge.settings import DEFAULT_PROJECT, Settings, load_settings
from palmforge.specs.synthesis import SynthesisSpec
from palmforge.storage import FolderStorage
from palmforge.storage.folder import move_durably
from palmforge_models.errors import ModelError
from palmforge_workers.kinds.synthesis.admission import admit
from palmforge_workers.operations.handouts import owned_file
from palmforge_workers.operations.lending import lent, resolve_locally
from palmforge_workers.operations.linking import link_dataset
from palmforge_workers.operations.project import OnProgress, Operations
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.catalog import Catalog

log = logging.getLogger(__name__)
WORK = ".palmforge"
# Three tar headers and three members of a block each: no sample is smaller.
_LEAST_SAMPLE_BYTES = 6 * 512
SpecCheck = Callable[[str, Mapping[str, Any]], None]
_ON_THIS_MACHINE = {"database_url": None, "broker_url": None, "s3_endpoint": None}


def generate(
    fields: Mapping[str, Any],
    out: Path,
    settings: Settings | None = None,
    on_progress: OnProgress | None = None,
) -> Job:
    """Make the dataset of a synthesis spec in `out`, and return the finished job or raise.

    `model`, and the dataset to `extend`, are each an id, a name or a folder.
    """
    settings = settings or load_settings()
    private = settings.model_copy(update={"data_dir": out / WORK, **_ON_THIS_MACHINE})
    with naming_a_full_disk(), closing(Backend(settings)) as home, closing(Backend(private)) as backend:
        project = Catalog(home, DEFAULT_PROJECT)
        given = {name: os.fspath(v) if isinstance(v, os.PathLike) else v for name, v in fields.items()}
        try:
            asked = SynthesisSpec.parse(given, partial(resolve_locally, project))
            spec = admit(asked, project)
        except (ModelError, NotFoundError) as error:
            raise InvalidRequestError(str(error), code=error.code) from error
        # A run with no seed takes up whichever seed the folder was begun with.
        wanted = spec.model_dump(mode="json", exclude=None if "seed" in asked.model_fields_set else {"seed"})
        named = asked.given() | {"method": spec.method, "model": spec.model}
        same_spec = partial(refuse_another_spec, out, wanted=wanted, asked=named)
        if (out / MANIFEST).exists():
            job = _already_made(out, same_spec)
        else:
            _refuse_unfit_folder(out, spec)
            with _locked(out), lent(project, spec.model, backend):
                job = _make(Operations(backend), spec, same_spec, out, on_progress)
        backend.close()
        shutil.rmtree(out / WORK, ignore_errors=True)
        _list_in_ledger(project, out)
    return job


def _refuse_unfit_folder(out: Path, spec: SynthesisSpec) -> None:
    if (out / WORK).is_dir():
        return
    require_empty(out)
    free = shutil.disk_usage(next(path for path in (out, *out.absolute().parents) if path.exists())).free
    if free < (least := spec.images * _LEAST_SAMPLE_BYTES):
        raise DiskFullError(
            f"The disk is too full: {out} has {free / 1e6:,.1f} MB of space, "
            f"and {spec.images:,} images need more than {least / 1e6:,.1f} MB."
        )


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    lock = FileLock(out / WORK / "lock")
    try:
        (out / WORK).mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise ConflictError(f"Another Palmforge process is writing to {out}.") from None
    except (PermissionError, NotADirectoryError) as error:
        raise InvalidRequestError(f"Cannot write to {out}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _make(
    operations: Operations,
    spec: SynthesisSpec,
    same_spec: SpecCheck,
    out: Path,
    on_progress: OnProgress | None,
) -> Job:
    job = next(iter(operations.jobs(limit=1).data), None)
    # A run that failed before its first shard has left nothing to lose, and binds the folder to nothing.
    if job and (job.status != "failed" or job.progress.completed):
        same_spec("an unfinished dataset", job.input)
        if job.status != "succeeded":
            if not job.finished:  # The lock shows that its process is gone, so its lease need not run out.
                operations.cancel(job.id)
            operations.retry(job.id)
    else:
        job = operations.submit("synthesis", spec)
    job = operations.wait(job.id, on_progress)
    if job.error:
        if job.error.code == DiskFullError.code:
            raise DiskFullError(f"The disk is full: no space is left in {out}. Free some and run this again.")
        raise JobFailedError(job.error.message, code=job.error.code)
    assert job.output is not None
    _move_into_place(operations, job.output["dataset"], out)
    return job


def _move_into_place(operations: Operations, dataset_id: str, out: Path) -> None:
    storage = operations.backend.storage
    assert isinstance(storage, FolderStorage)
    manifest = operations.manifest(dataset_id)
    for file in (*manifest.shards, *manifest.files):
        source = storage.path(owned_file(operations, dataset_id, file.name).key)
        if not source.exists():  # An earlier run moved it, and was killed.
            verify(out / file.name, file)
        elif (out / file.name).exists():
            raise ConflictError(f"{out / file.name} is in the way. Move it, and run this again.")
        else:
            move_durably(source, out / file.name)
    (out / WORK / MANIFEST).write_bytes(manifest.encode())
    move_durably(out / WORK / MANIFEST, out / MANIFEST)


def _already_made(out: Path, same_spec: SpecCheck) -> Job:
    try:
        manifest = read_manifest(out)
    except InvalidRequestError:
        raise ConflictError(
            f"{out} holds another program's {MANIFEST}. Name a new or empty folder."
        ) from None
    same_spec("a dataset", manifest.spec)
    for file in (*manifest.shards, *manifest.files):
        verify(out / file.name, file)
    return Job(
        id=manifest.job,
        kind="synthesis",
        status="succeeded",
        input=manifest.spec,
        progress=Progress(total=manifest.samples, completed=manifest.samples),
        output={"dataset": manifest.id},
        created_at=manifest.created_at,
        started_at=manifest.created_at,
        completed_at=manifest.created_at,
    )


def _list_in_ledger(project: Catalog, out: Path) -> None:
    """Let later commands name the dataset, and keep the record of whom its generator saw."""
    settings = project.settings
    if settings.database_url or settings.s3_endpoint:
        return
    try:
        link_dataset(project, out)
    except (PalmforgeError, OSError) as error:
        log.warning("The dataset is complete, but is not listed in %s: %s", settings.data_dir, error)
