"""The service in this process. It has the methods of `Remote` that the commands use."""

from collections.abc import Iterable
from pathlib import Path

from palmforge.client import download
from palmforge.manifest import MANIFEST
from palmforge.resources import File
from palmforge.settings import load_settings
from palmforge.storage import StoredFile
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend


class Embedded(Operations):
    def __init__(self) -> None:
        super().__init__(Backend(load_settings()))

    def close(self) -> None:
        self.backend.close()

    def read_job_file(self, job_id: str, name: str) -> bytes:
        return self.backend.storage.read(self.job_file(job_id, name))

    def download(self, dataset_id: str, out: Path) -> Path:
        manifest = self.backend.storage.read(self.stored_dataset_file(dataset_id, MANIFEST))

        def read(file: File, offset: int) -> Iterable[bytes]:
            return self._stream(self.stored_dataset_file(dataset_id, file.name), offset)

        return download.download_dataset(manifest, read, out)

    def download_model(self, model_id: str, out: Path) -> Path:
        def read(file: File, offset: int) -> Iterable[bytes]:
            return self._stream(self.stored_model_file(model_id, file.name), offset)

        return download.download_model(self.model(model_id), read, out)

    def _stream(self, file: StoredFile | Path, offset: int) -> Iterable[bytes]:
        if isinstance(file, Path):
            return [file.read_bytes()[offset:]]
        return self.backend.storage.stream(file, offset, file.bytes - offset)
