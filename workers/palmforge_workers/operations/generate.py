"""Synthesis into a folder of the user's, which a second run resumes.

The job has its own ledger and storage in a hidden folder inside the output. Its files are moved into
place only when all are made, the manifest last, and the hidden folder is then removed.
"""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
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
from palmforge.manifest import MANIFEST, Manifest, read_manifest, verify
from palmforge.outputs import require_empty
from palmforge.resources import Job, Progress
from palmforge.settings import Settings, load_settings
from palmforge.shards import file_sha256
from palmforge.specs.synthesis import SynthesisSpec
from palmforge.storage import FolderStorage
from palmforge.storage.folder import move_durably
from palmforge_models.card import CARD, DONORS, GRAPH, read_card
from palmforge_models.errors import ModelError
from palmforge_models.seeds import key
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds import synthesis
from palmforge_workers.operations.project import OnProgress, Operations
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.catalog import Catalog

log = logging.getLogger(__name__)
WORK = ".palmforge"
# Three tar headers and three members of a block each: no sample is smaller.
_LEAST_SAMPLE_BYTES = 6 * 512
_ON_THIS_MACHINE = {"database_url": None, "broker_url": None, "s3_endpoint": None}


def generate(
    fields: Mapping[str, Any],
    out: Path,
    settings: Settings | None = None,
    on_progress: OnProgress | None = None,
) -> Job:
    """Make the dataset of a synthesis spec in `out`, and return the finished job or raise.

    `model` is a starter, a model of the ledger that the settings name, or the path of a model folder.
    """
    settings = settings or load_settings()
    private = settings.model_copy(update={"data_dir": out / WORK, **_ON_THIS_MACHINE})
    with naming_a_full_disk(), closing(Backend(private)) as backend, tempfile.TemporaryDirectory() as scratch:
        try:
            fields = {**fields, "model": _bring_model(fields.get("model"), settings, backend, Path(scratch))}
            asked = SynthesisSpec.parse(fields)
            spec = synthesis.admit(asked, Catalog(backend, ""))
        except (ModelError, NotFoundError) as error:
            raise InvalidRequestError(str(error), code=error.code) from error
        # A run with no seed takes up whichever seed the folder was begun with.
        wanted = spec.model_dump(mode="json", exclude=None if "seed" in asked.model_fields_set else {"seed"})
        if (out / MANIFEST).exists():
            job = _already_made(out, wanted)
        else:
            _refuse_unfit_folder(out, spec)
            with _locked(out):
                job = _make(Operations(backend), spec, wanted, out, on_progress)
    shutil.rmtree(out / WORK, ignore_errors=True)
    _list_in_ledger(settings, out)
    return job


def _bring_model(model: str | Path | None, settings: Settings, backend: Backend, scratch: Path) -> str | None:
    """Make the model known to the job's own backend, and return its id."""
    if model is None or model in STARTERS:
        return model and str(model)
    if Path(model).is_dir():
        read_card(Path(model))
        if not Path(model, GRAPH).is_file():
            raise InvalidRequestError(f"The model has no {GRAPH}.")
        folder = Path(model).resolve()
        digests = [file_sha256(folder / name) for name in (CARD, GRAPH, DONORS) if (folder / name).is_file()]
        model_id = f"local-{key(*digests)}"
    else:
        model_id, folder = str(model), scratch
        with closing(Backend(settings)) as source:
            for file in source.ledger.files.owned_by(Operations(source).model(model_id).id):
                if (path := source.storage.fetch(file, scratch)).parent != scratch:
                    shutil.copyfile(path, scratch / file.name)
    backend.local_models[model_id] = folder
    return model_id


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
    wanted: dict[str, Any],
    out: Path,
    on_progress: OnProgress | None,
) -> Job:
    job = next(iter(operations.jobs(limit=1).data), None)
    # A run that failed before its first shard has left nothing to lose, and binds the folder to nothing.
    if job and (job.status != "failed" or job.progress.completed):
        _refuse_another_spec(out, "an unfinished dataset", job.input, wanted)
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
    own = operations.stored_dataset_file(dataset_id, MANIFEST)
    manifest = Manifest.model_validate_json(storage.read(own))
    for file in (*manifest.shards, *manifest.files, own):
        source = storage.path(operations.stored_dataset_file(dataset_id, file.name).key)
        if not source.exists():  # An earlier run moved it, and was killed.
            verify(out / file.name, file)
        elif (out / file.name).exists():
            raise ConflictError(f"{out / file.name} is in the way. Move it, and run this again.")
        else:
            move_durably(source, out / file.name)
    operations.backend.close()


def _already_made(out: Path, wanted: dict[str, Any]) -> Job:
    try:
        manifest = read_manifest(out)
    except InvalidRequestError:
        raise ConflictError(
            f"{out} holds another program's {MANIFEST}. Name a new or empty folder."
        ) from None
    _refuse_another_spec(out, "a dataset", manifest.spec, wanted)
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


def _refuse_another_spec(out: Path, holds: str, found: dict[str, Any], wanted: dict[str, Any]) -> None:
    for field, value in wanted.items():
        if found.get(field) != value:
            raise ConflictError(
                f"{out} already holds {holds} whose {field} is {found.get(field)!r}, not {value!r}. "
                "Name a new or empty folder."
            )


def _list_in_ledger(settings: Settings, out: Path) -> None:
    """Let later commands name the dataset by its id."""
    if settings.database_url or settings.s3_endpoint:
        return
    try:
        with closing(Backend(settings)) as backend:
            Operations(backend).link_dataset(out)
    except (PalmforgeError, OSError) as error:
        log.warning("The dataset is complete, but is not listed in %s: %s", settings.data_dir, error)
