"""Runs jobs through Palmforge's own operations, and remembers each result so that a script can resume."""

import json
import os
import platform
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from palmforge.settings import load_settings
from palmforge_models.machine import allowed_cores
from palmforge_models.seeds import key
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend

DATA = Path(os.environ.get("PALMFORGE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
_SOURCES = {
    "tongji-train": ("roi", "For research use: made from the Tongji Contactless Palmprint Dataset."),
    "tongji-dev": ("roi", "For evaluation only: part of the Tongji Contactless Palmprint Dataset."),
    "tongji-dev-field": ("roi", "For evaluation only: simulated captures of Tongji palms."),
    "coep-hands": ("hand", "Not for distribution: made from the COEP Palm Print Database."),
    "11k-hands": ("hand", "Academic fair use: made from 11k Hands."),
}


def hardware() -> str:
    cpu = Path("/proc/cpuinfo")
    names = [line for line in cpu.read_text().splitlines() if "model name" in line] if cpu.exists() else []
    cores = f"{allowed_cores()} cores of {names[0].partition(': ')[2] if names else platform.processor()}"
    if not shutil.which("nvidia-smi"):
        return cores
    gpus = subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True)
    return ", ".join([cores, *gpus.splitlines()])


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _read(cell: Path) -> dict[str, Any]:
    return json.loads(cell.read_text()) if cell.exists() else {}


def _write(cell: Path, record: dict[str, Any]) -> None:
    """Whole or not at all, since a reader takes no lock."""
    cell.with_suffix(".partial").write_text(json.dumps(record))
    cell.with_suffix(".partial").replace(cell)


class NotRun(LookupError):
    """A `read_only` bench was asked for a job that has not finished."""


class Bench:
    """A ledger in `folder`. Any number of threads and processes may share it."""

    read_only = False

    def __init__(self, folder: Path, data: Path = DATA, threads: int | None = None) -> None:
        self.folder, self.data = folder.resolve(), data
        self.settings = load_settings(data_dir=self.folder / "ledger", threads=threads)
        (self.folder / "cells").mkdir(parents=True, exist_ok=True)

    @contextmanager
    def operations(self) -> Iterator[Operations]:
        with closing(Backend(self.settings)) as backend:
            yield Operations(backend)

    def run(self, kind: str, upload: Path | None = None, /, **spec: Any) -> dict[str, Any]:
        """The job's output. A job that has run is not run again, and one that was interrupted goes on."""
        cell = self.folder / "cells" / f"{kind}-{key(json.dumps(spec, sort_keys=True))}.json"
        if "output" in (record := _read(cell)):
            return record["output"]
        if self.read_only:
            raise NotRun(kind)
        with FileLock(cell.with_suffix(".lock")):
            record = _read(cell)
            if "output" not in record:
                with self.operations() as operations:
                    if not record:
                        extra = {"upload": operations.link_upload(upload).id} if upload else {}
                        record = {"spec": spec, "job": operations.submit(kind, spec | extra).id}
                        _write(cell, record)
                    elif operations.job(record["job"]).status in ("failed", "cancelled"):
                        operations.retry(record["job"])
                    started = time.monotonic()
                    job = operations.wait(record["job"])
                if job.status != "succeeded":
                    raise RuntimeError(f"{kind} {spec} ended as {job.status}: {job.error}")
                record |= {"output": job.output, "seconds": round(time.monotonic() - started, 1)}
                _write(cell, record)
        return record["output"]

    def real(self, name: str) -> str:
        """The id of one of the public sets, imported."""
        kind, terms = _SOURCES[name]
        return self.run("import", self.data / f"{name}.zip", kind=kind, collection=name, terms=[terms])[
            "dataset"
        ]

    def generator(self, method: str, dataset: str = "tongji-train", **spec: Any) -> str:
        return self.run("generator-training", dataset=self.real(dataset), method=method, seed=0, **spec)[
            "model"
        ]

    def synthetic(self, method: str, identities: int, samples: int, seed: int = 1, **spec: Any) -> str:
        counts = {"identities": identities, "samples_per_identity": samples}
        return self.run("synthesis", method=method, seed=seed, **counts, **spec)["dataset"]

    def recognizer(self, *datasets: str | dict[str, Any], seed: int = 0, **spec: Any) -> str:
        return self.run("recognizer-training", datasets=list(datasets), seed=seed, **spec)["model"]

    def score(self, model: str, dataset: str = "tongji-dev", **spec: Any) -> dict[str, Any]:
        return self.run("evaluation", model=model, dataset=self.real(dataset), **spec)

    def save_model(self, model: str, folder: Path, names: tuple[str, ...]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with self.operations() as operations:
            for name in names:
                if content := operations.model_file(model, name):
                    (folder / name).write_bytes(content)
