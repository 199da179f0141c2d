"""The `Service` behind a gateway."""

from contextlib import suppress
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
        """The gateway's own copy of a folder that was downloaded from it, or registered with it."""
        dataset_id = read_manifest(folder).id
        with suppress(NotFoundError):
            return self.dataset(dataset_id)
        for copy in self.datasets(limit=1, registered_from=dataset_id).data:
            return copy
        raise NotFoundError(
            f"The dataset in {folder} is on this machine only, not on the server. "
            f"`palmforge datasets register {folder}` sends it there."
        )
