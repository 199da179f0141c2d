"""Proves that this machine's device, models and stores work, and times them."""

import secrets
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path

from palmforge.errors import PalmforgeError
from palmforge.settings import Settings
from palmforge.shards import file_sha256
from palmforge.storage import StoredFile
from palmforge_models.checkup import Finding, examine, expects_gpu
from palmforge_models.errors import ModelError
from palmforge_models.sessions import Device
from palmforge_workers.operations.generate import generate
from palmforge_workers.operations.worker import device_parts
from palmforge_workers.runtime.backend import Backend

_SAMPLES = 20
_IDENTITIES = {"cpu": 10, "cuda": 500}


def diagnose(settings: Settings, queues: Collection[str]) -> Iterator[Finding]:
    """What a worker of these queues needs. Where a GPU is visible, it must work, even under `auto`."""
    device: Device = "cuda" if expects_gpu(settings.device) else "cpu"
    sound = True
    for part in device_parts(queues):
        for finding in examine(part, "cuda" if device == "cuda" else "cpu"):
            sound &= finding.ok or part == "training"
            yield finding
    with closing(Backend(settings)) as backend:
        yield _timed("ledger", lambda: _ledger(backend), _ledger_fix(settings))
        yield _timed("store", lambda: _store(backend), _store_fix(settings))
        if backend.broker:
            fix = "Check PALMFORGE_BROKER_URL: its host, its password, and for a private CA ?ssl_ca_certs=."
            yield _timed("broker", backend.broker.check, fix)
    if "synthesis" in queues and sound:
        yield _synthesis(settings, device)


def _timed(name: str, check: Callable[[], object], fix: str) -> Finding:
    try:
        check()  # The first time includes connecting.
        started = time.perf_counter()
        check()
    except (PalmforgeError, OSError) as error:
        return Finding(name=name, ok=False, detail=f"{str(error).rstrip('.')}. {fix}")
    return Finding(
        name=name, ok=True, detail=f"It works, in {1000 * (time.perf_counter() - started):.0f} ms."
    )


def _ledger(backend: Backend) -> None:
    backend.ledger.fleet.take_turn("doctor", 0)  # A write, which a replica would refuse.


def _store(backend: Backend) -> None:
    """Put, read, list and delete, each of which needs its own permission."""
    storage, key = backend.storage, f"doctor/{secrets.token_hex(8)}/probe"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "probe")
        size, sha256 = path.write_bytes(secrets.token_bytes(2**20)), file_sha256(path)
        tag = storage.put(key, path)
        try:
            file = StoredFile(owner="doctor", name=path.name, key=key, bytes=size, sha256=sha256, tag=tag)
            storage.fetch(file, Path(folder))
            list(storage.keys("doctor/"))
        finally:
            storage.delete([key])


def _ledger_fix(settings: Settings) -> str:
    if settings.database_url:
        return "Check PALMFORGE_DATABASE_URL, and that its user may create tables and write."
    return _folder_fix(settings)


def _store_fix(settings: Settings) -> str:
    if settings.s3_endpoint:
        return "Check PALMFORGE_S3_ENDPOINT, the bucket, region and keys, or after an SSLError the CA file."
    return _folder_fix(settings)


def _folder_fix(settings: Settings) -> str:
    return f"Check that {settings.data_dir} is a writable folder with free space, or set PALMFORGE_DATA_DIR."


def _synthesis(settings: Settings, device: Device) -> Finding:
    """A whole job, with a ledger and a store of its own, so that it leaves nothing behind."""
    spec = {"method": "rpg", "identities": _IDENTITIES[device], "samples_per_identity": _SAMPLES, "seed": 0}
    with tempfile.TemporaryDirectory() as folder:
        own = Settings.model_construct(data_dir=Path(folder, "data"), device=device, threads=settings.threads)
        started = time.perf_counter()
        try:
            images = generate(spec, Path(folder, "palms"), own).progress.completed
        except (PalmforgeError, ModelError) as error:
            return Finding(name="synthesis", ok=False, detail=str(error))
        seconds = time.perf_counter() - started
    detail = (
        f"On {device}, a job made {images:,} images in {seconds:.1f} s: {images / seconds:,.0f} a second."
    )
    return Finding(name="synthesis", ok=True, detail=detail)
