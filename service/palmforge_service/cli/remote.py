"""The service behind a gateway. It has the methods of `Embedded` that the commands use."""

from pathlib import Path
from typing import Any

from palmforge.client.calls import Client
from palmforge.errors import NotFoundError
from palmforge.manifest import read_manifest
from palmforge.resources import Dataset, Job, Upload


class Remote(Client):
    def wait(self, *given: Any, **options: Any) -> Job:
        return super().wait(*given, **options, check=False)

    def link_upload(self, path: Path) -> Upload:
        return self.upload(path)

    def link_dataset(self, folder: Path) -> Dataset:
        """The gateway's own copy of a folder that was downloaded from it."""
        try:
            return self.dataset(read_manifest(folder).id)
        except NotFoundError:
            raise NotFoundError(
                f"The dataset in {folder} is on this machine only, not on the server."
            ) from None
