"""What a command needs of the service, whether that is in this process or behind a gateway."""

from argparse import Namespace
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Protocol

from palmforge.errors import ConflictError, InvalidRequestError, NotFoundError
from palmforge.manifest import MANIFEST, read_manifest
from palmforge.resources import Dataset, DeletedDataset, File, Job, Model, Page, Status, Upload
from palmforge.specs.base import Noun, Spec


class Service(Protocol):
    """A `key` is an id or a name."""

    def close(self) -> None: ...

    def submit(self, kind: str, spec: Spec | Mapping[str, Any], /) -> Job: ...
    def job(self, job_id: str, /) -> Job: ...
    def jobs(
        self, limit: int, after: str | None, kind: str | None, status: Status | None, /
    ) -> Page[Job]: ...
    def cancel(self, job_id: str, /) -> Job: ...
    def retry(self, job_id: str, /) -> Job: ...
    def delete_work(self, job_id: str, /) -> None: ...
    def job_files(self, job_id: str, /) -> list[File]: ...
    def read_job_file(self, job_id: str, name: str, /) -> bytes: ...
    def wait(self, job_id: str, on_progress: Callable[[Job], None], /) -> Job:
        """The job once it has ended, in any way."""

    def link_upload(self, path: Path, /) -> Upload:
        """Make a folder or archive of this machine's readable to jobs."""

    def get_upload(self, upload_id: str, /) -> Upload: ...
    def uploads(self, limit: int, after: str | None, /) -> Page[Upload]: ...
    def delete_upload(self, upload_id: str, /) -> None: ...

    def link_dataset(self, folder: Path, /) -> Dataset:
        """The dataset by which jobs can read what this folder holds."""

    def dataset(self, key: str, /) -> Dataset: ...
    def datasets(self, limit: int, after: str | None, /) -> Page[Dataset]: ...
    def report(self, key: str, /) -> dict[str, Any]: ...
    def download(self, key: str, out: Path, /) -> Path: ...
    def delete_dataset(self, key: str, /) -> DeletedDataset: ...

    def model(self, key: str, /) -> Model: ...
    def models(self, limit: int, after: str | None, /) -> Page[Model]: ...
    def download_model(self, key: str, out: Path, /) -> Path: ...
    def delete_model(self, key: str, /) -> None: ...


def connect(args: Namespace) -> closing[Service]:
    if args.server is not None:
        from palmforge_service.cli.remote import Remote

        return closing(Remote(args.server, args.api_key))
    from palmforge_service.cli.embedded import Embedded

    return closing(Embedded())


def local_path(text: str) -> Path:
    """A shell leaves the tilde of `--out=~/palms` alone."""
    return Path(text).expanduser()


def dataset_folder(service: Service, word: str) -> Path | None:
    """The folder that a word means, or None if it is an id or a name."""
    path = local_path(word)
    if not word or not (path.is_dir() or "/" in word):
        return None
    with suppress(NotFoundError, InvalidRequestError, UnicodeError):
        named = service.dataset(word)
        if not (path / MANIFEST).exists():
            return None
        if read_manifest(path).id not in (named.id, named.registered_from):
            raise ConflictError(
                f"{word!r} is a folder, and also the name of {named.id}. Give ./{word} or the id.",
                code="ambiguous_name",
            )
    return path


def id_of(service: Service, noun: Noun, key: str) -> str:
    return service.dataset(key).id if noun == "dataset" else service.model(key).id


def parse_spec(service: Service, spec: type[Spec], fields: Mapping[str, Any]) -> Spec:
    """With the datasets' ids in place of their folders. The service resolves names itself."""

    def resolve(noun: Noun, word: str) -> str:
        folder = dataset_folder(service, word) if noun == "dataset" else None
        return service.link_dataset(folder).id if folder else word

    return spec.parse(fields, resolve)
