"""One typed method for each call of the API."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from palmforge.client.archive import Archive
from palmforge.client.download import THREADS, Read, download_dataset, download_model
from palmforge.client.progress import Bar, JobBar, succeeded
from palmforge.client.transport import Transport
from palmforge.errors import (
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    PalmforgeError,
    UnavailableError,
)
from palmforge.manifest import MANIFEST, Manifest, parse_manifest
from palmforge.resources import (
    Dataset,
    DeletedDataset,
    File,
    IdentityImage,
    Job,
    Link,
    Model,
    Page,
    Shard,
    Status,
    Upload,
)
from palmforge.specs.base import Spec

Fields = Spec | Mapping[str, Any]
Location = str | os.PathLike[str]
_SUBMIT_PATHS = {"model-registration": "/v1/models", "dataset-registration": "/v1/datasets"}
_LONGEST_OUTAGE = 300
_LONGEST_PAGE = 10_000


class Client:
    """`url` defaults to `PALMFORGE_SERVER`, then to this machine, and `api_key` to `PALMFORGE_API_KEY`.

    Failures raise the subclasses of `PalmforgeError`. A call that gets no answer is tried `retries` more
    times. A dataset or model is given by its id or its name. A copy, or an unpickled client,
    has connections of its own.
    """

    def __init__(
        self, url: str | None = None, api_key: str | None = None, *, timeout: float = 60, retries: int = 4
    ) -> None:
        url = url or os.environ.get("PALMFORGE_SERVER") or "http://127.0.0.1:8000"
        api_key = (api_key or os.environ.get("PALMFORGE_API_KEY", "")).strip()
        self._transport = Transport(url, api_key, timeout, retries)
        self._again = partial(type(self), url, api_key, timeout=timeout, retries=retries)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    # Jobs

    def submit(
        self, kind: str, spec: Fields | None = None, /, *, idempotency_key: str | None = None, **fields: Any
    ) -> Job:
        """Queue a job. Its input is a class of `palmforge.specs`, a mapping or keywords."""
        path = _SUBMIT_PATHS.get(kind) or _path("jobs", kind)
        return self._call(Job, "POST", path, json=_body(spec, fields), idempotency_key=idempotency_key)

    def wait(
        self,
        job: Job | str,
        on_progress: Callable[[Job], None] | None = None,
        *,
        timeout: float | None = None,
        check: bool = True,
    ) -> Job:
        """The job, once it has ended. With no `on_progress`, a terminal or notebook shows a bar.

        With `check`, a job that failed or was cancelled raises `JobFailedError`. After `timeout` seconds,
        `TimeoutError` is raised and the job goes on. A gateway may be away for up to five minutes.
        """
        now = self.job(job) if isinstance(job, str) else job
        started = heard = time.monotonic()
        with JobBar(now.kind) as bar:
            while True:
                (on_progress or bar.show)(now)
                if now.finished:
                    break
                waited = time.monotonic() - started
                if timeout is not None and waited >= timeout:
                    raise TimeoutError(f"{now.id} is still {now.status} after {timeout:g} seconds.")
                time.sleep(min(0.05 + waited / 10, 1))
                try:
                    now, heard = self.job(now.id), time.monotonic()
                except UnavailableError:
                    if time.monotonic() - heard > _LONGEST_OUTAGE:
                        raise
        return succeeded(now) if check else now

    def run(self, kind: str, spec: Fields | None = None, /, **fields: Any) -> Job:
        """`submit`, then `wait`."""
        return self.wait(self.submit(kind, spec, **fields))

    def preview(self, spec: Fields | None = None, /, **fields: Any) -> bytes:
        """A PNG contact sheet for a synthesis spec. Give a `seed` to meet its palms again in a job."""
        response = self._transport.request("POST", "/v1/previews", json=_body(spec, fields))
        if response.status_code == 200:
            return response.content
        return self.read_job_file(self.wait(Job.model_validate_json(response.content)).id, "preview.png")

    def job(self, job_id: str) -> Job:
        return self._call(Job, "GET", _path("jobs", job_id))

    def jobs(
        self, limit: int = 20, after: str | None = None, kind: str | None = None, status: Status | None = None
    ) -> Page[Job]:
        return self._call(Page[Job], "GET", "/v1/jobs", limit=limit, after=after, kind=kind, status=status)

    def cancel(self, job_id: str) -> Job:
        return self._call(Job, "POST", _path("jobs", job_id, "cancel"))

    def retry(self, job_id: str) -> Job:
        return self._call(Job, "POST", _path("jobs", job_id, "retry"))

    def delete_work(self, job_id: str) -> None:
        """Free what a failed or cancelled job keeps for a retry."""
        self._transport.request("DELETE", _path("jobs", job_id, "work"))

    def job_files(self, job_id: str) -> list[File]:
        return self._call(Page[File], "GET", _path("jobs", job_id, "files")).data

    def read_job_file(self, job_id: str, name: str) -> bytes:
        return self._transport.request("GET", _path("jobs", job_id, "files", *name.split("/"))).content

    # Uploads

    def upload(self, path: Location, *, idempotency_key: str | None = None) -> Upload:
        """Stream a zip, a tar, a folder or a table of labels to the service."""
        archive = Archive(Path(path).expanduser())
        table = Path(path).suffix.lower() in (".csv", ".tsv", ".txt")
        media_type = "text/csv" if table else "application/octet-stream"
        headers = {"Content-Type": media_type, "Content-Length": str(archive.size)}
        with Bar("upload", "B") as bar:

            def body() -> Iterator[bytes]:
                sent = 0
                for chunk in archive:
                    yield chunk
                    bar(sent := sent + len(chunk), archive.size)

            return self._call(
                Upload, "POST", "/v1/uploads", body=body, headers=headers, idempotency_key=idempotency_key
            )

    def get_upload(self, upload_id: str) -> Upload:
        return self._call(Upload, "GET", _path("uploads", upload_id))

    def uploads(self, limit: int = 20, after: str | None = None) -> Page[Upload]:
        return self._call(Page[Upload], "GET", "/v1/uploads", limit=limit, after=after)

    def delete_upload(self, upload_id: str) -> None:
        self._transport.request("DELETE", _path("uploads", upload_id))

    # Datasets

    def dataset(self, dataset_id: str) -> Dataset:
        return self._call(Dataset, "GET", self._path_of("datasets", dataset_id))

    def datasets(
        self,
        limit: int = 20,
        after: str | None = None,
        name: str | None = None,
        registered_from: str | None = None,
    ) -> Page[Dataset]:
        filters = {"name": name, "registered_from": registered_from}
        return self._call(Page[Dataset], "GET", "/v1/datasets", limit=limit, after=after, **filters)

    def archive_link(self, dataset_id: str, expires_in: int | None = None) -> Link:
        """A signed URL of the whole dataset as one tar."""
        return self._call(
            Link, "GET", self._path_of("datasets", dataset_id, "archive", "link"), expires_in=expires_in
        )

    def shards(self, dataset_id: str, expires_in: int | None = None) -> list[Shard]:
        """Every shard, with a signed URL that lives `expires_in` seconds, by default a day."""
        path, shards, after = self._path_of("datasets", dataset_id, "shards"), list[Shard](), None
        while True:
            page = self._call(
                Page[Shard], "GET", path, limit=_LONGEST_PAGE, after=after, expires_in=expires_in
            )
            shards += page.data
            if not page.has_more:
                return shards
            after = shards[-1].name

    def identity_images(self, dataset_id: str, identity: int) -> list[IdentityImage]:
        path = self._path_of("datasets", dataset_id, "identities", str(identity))
        return self._call(Page[IdentityImage], "GET", path, limit=_LONGEST_PAGE).data

    def dataset_preview(self, dataset_id: str) -> bytes:
        return self._transport.request("GET", self._path_of("datasets", dataset_id, "preview")).content

    def report(self, dataset_id: str) -> dict[str, Any]:
        return self._transport.request("GET", self._path_of("datasets", dataset_id, "report")).json()

    def delete_dataset(self, dataset_id: str) -> DeletedDataset:
        return self._call(DeletedDataset, "DELETE", self._path_of("datasets", dataset_id))

    def download(self, dataset_id: str, out: Location, *, threads: int = THREADS) -> Path:
        """Copy a dataset to a folder. Called again, it goes on where it stopped, and mends damaged shards."""
        manifest = self._manifest_json(dataset_id)
        read = self.reader(parse_manifest(manifest).id)
        return download_dataset(manifest, read, Path(out).expanduser(), threads)

    def manifest(self, dataset_id: str) -> Manifest:
        return parse_manifest(self._manifest_json(dataset_id))

    def _manifest_json(self, dataset_id: str) -> bytes:
        return self._transport.request(
            "GET", self._path_of("datasets", dataset_id, "files", MANIFEST)
        ).content

    def reader(self, dataset_id: str, expires_in: int | None = None) -> Read:
        """A function that streams a dataset's file from an offset, and renews shard URLs that expire."""
        urls: dict[str, str] = {}

        def renew() -> None:
            urls.update({shard.name: shard.url for shard in self.shards(dataset_id, expires_in)})

        def read(file: File, offset: int) -> Iterator[bytes]:
            path, refused_at = self._path_of("datasets", dataset_id, "files", *file.name.split("/")), None
            while True:
                try:
                    for chunk in self._transport.stream(urls.get(file.name, path), offset):
                        offset += len(chunk)
                        yield chunk
                    return
                # S3 answers 403 to an old URL, and 400 to one whose signer's credentials have lapsed.
                except ForbiddenError, InvalidRequestError:
                    if refused_at == offset:
                        raise
                    refused_at = offset
                    renew()

        renew()
        return read

    # Models

    def model(self, model_id: str) -> Model:
        return self._call(Model, "GET", self._path_of("models", model_id))

    def models(self, limit: int = 20, after: str | None = None, name: str | None = None) -> Page[Model]:
        return self._call(Page[Model], "GET", "/v1/models", limit=limit, after=after, name=name)

    def delete_model(self, model_id: str) -> None:
        self._transport.request("DELETE", self._path_of("models", model_id))

    def download_model(self, model_id: str, out: Location) -> Path:
        """Copy a model's card, ONNX file and weights to a folder."""

        def read(file: File, offset: int) -> Iterable[bytes]:
            return self._transport.stream(self._path_of("models", model_id, "files", file.name), offset)

        return download_model(self.model(model_id), read, Path(out).expanduser())

    def _path_of(self, noun: str, key: str, *rest: str) -> str:
        """A name with a slash cannot stand in a path, so it is looked up."""
        if "/" in key:
            named = (self.datasets if noun == "datasets" else self.models)(name=key).data
            if not named:
                raise NotFoundError(f"There is no {noun[:-1]} {key!r}.")
            if len(named) > 1:
                raise ConflictError(f"Several {noun} are named {key!r}. Give an id.", code="ambiguous_name")
            key = named[0].id
        return _path(noun, key, *rest)

    def _call[View: BaseModel](self, view: type[View], method: str, path: str, **request: Any) -> View:
        try:
            return view.model_validate_json(self._transport.request(method, path, **request).content)
        except ValidationError:
            raise PalmforgeError(f"{self._transport.url} does not answer as a Palmforge gateway.") from None


def _path(*parts: str) -> str:
    """An id stays one segment, whatever it holds."""
    if any(part in ("", ".", "..") for part in parts):
        raise InvalidRequestError("An id or a file name cannot be empty, or only dots.")
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)


def _body(spec: Fields | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    given = spec.given() if isinstance(spec, Spec) else spec or {}
    return to_jsonable_python({**given, **fields})
