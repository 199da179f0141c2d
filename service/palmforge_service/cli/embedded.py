"""The `Service` in this process."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from palmforge.client import download
from palmforge.resources import Upload
from palmforge.settings import load_settings
from palmforge_workers.operations import handouts
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend


class Embedded(Operations):
    def __init__(self) -> None:
        super().__init__(Backend(load_settings()))

    def close(self) -> None:
        self.backend.close()

    def get_upload(self, upload_id: str) -> Upload:
        return self.upload(upload_id)

    def download(self, key: str, out: Path) -> Path:
        manifest = self.manifest(key)
        read = _reader(partial(handouts.dataset_file, self, manifest.id))
        return download.download_dataset(manifest.encode(), read, out)

    def download_model(self, key: str, out: Path) -> Path:
        model = self.model(key)
        return download.download_model(model, _reader(partial(handouts.model_file, self, model.id)), out)


def _reader(find: Callable[[str], handouts.Handout]) -> download.Read:
    return lambda file, offset: find(file.name).stream(offset, file.bytes - offset)
