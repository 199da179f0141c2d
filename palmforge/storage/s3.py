"""Files in MinIO or any other S3."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import certifi
import urllib3
from minio import Minio
from minio.credentials import (
    ChainedProvider,
    Credentials,
    EnvAWSProvider,
    IamAwsProvider,
    Provider,
    StaticProvider,
)
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from palmforge.errors import DamagedError, DiskFullError, UnavailableError
from palmforge.manifest import verify
from palmforge.settings import Settings
from palmforge.storage.base import CHUNK_BYTES, Storage, StoredFile

_PART_BYTES = 16 * 2**20


class S3Storage(Storage):
    def __init__(self, settings: Settings) -> None:
        assert settings.s3_endpoint is not None
        self._bucket = settings.s3_bucket
        self._client = _client(settings.s3_endpoint, settings)
        # The host is part of the signature, so a URL for clients is signed for their endpoint.
        self._public = _client(settings.s3_public_endpoint, settings) if settings.s3_public_endpoint else None
        self._has_bucket = False

    def put(self, key: str, path: Path) -> str:
        if not self._has_bucket:
            self.check()
        # The client sends each part's digest, and the server refuses a part that differs.
        with _translated(key):
            result = self._client.fput_object(
                bucket_name=self._bucket, object_name=key, file_path=str(path), part_size=_PART_BYTES
            )
        path.unlink()
        return result.etag or ""

    def fetch(self, file: StoredFile, folder: Path) -> Path:
        path = folder / Path(file.name).name
        with path.open("wb") as copy:
            copy.writelines(self.stream(file, 0, file.bytes))
        return verify(path, file)

    def stream(self, file: StoredFile, offset: int, length: int) -> Iterator[bytes]:
        with _translated(file.name):
            response = self._client.get_object(
                bucket_name=self._bucket, object_name=file.key, offset=offset, length=length
            )
        return _chunks(response, file.name)

    def intact(self, file: StoredFile) -> bool:
        """The server checked the bytes when they were put, and its ETag changes if they do."""
        try:
            with _translated(file.name):
                found = self._client.stat_object(bucket_name=self._bucket, object_name=file.key)
        except DamagedError:
            return False
        return (found.size, found.etag) == (file.bytes, file.tag)

    def keys(self, prefix: str) -> Iterator[str]:
        if not self._has_bucket:
            self.check()
        with _translated(prefix):
            for found in self._client.list_objects(bucket_name=self._bucket, prefix=prefix, recursive=True):
                yield str(found.object_name)

    def delete(self, keys: Iterable[str]) -> None:
        with _translated("A file"):
            doomed = map(DeleteObject, keys)
            errors = list(self._client.remove_objects(bucket_name=self._bucket, delete_object_list=doomed))
        if errors:
            raise UnavailableError(f"The object store refused to delete a file ({errors[0].code}).")

    def check(self) -> None:
        with _translated("The bucket"):
            if not self._client.bucket_exists(bucket_name=self._bucket):
                try:
                    self._client.make_bucket(bucket_name=self._bucket)
                except S3Error as error:
                    if error.code != "BucketAlreadyOwnedByYou":
                        raise
        self._has_bucket = True

    def direct_url(self, file: StoredFile, expires_in: int) -> str | None:
        if self._public is None:
            return None
        with _translated(file.name):
            return self._public.presigned_get_object(
                bucket_name=self._bucket, object_name=file.key, expires=timedelta(seconds=expires_in)
            )


def _client(endpoint: str, settings: Settings) -> Minio:
    http = urllib3.PoolManager(
        timeout=urllib3.Timeout(connect=3, read=30),
        retries=urllib3.Retry(total=1, backoff_factor=0.1),
        maxsize=16,
        ca_certs=str(settings.s3_ca_file or certifi.where()),
    )
    url = urlsplit(endpoint)
    return Minio(
        endpoint=url.netloc,
        secure=url.scheme == "https",
        region=settings.s3_region,
        credentials=_credentials(settings),
        http_client=http,
    )


def _credentials(settings: Settings) -> Provider:
    if settings.s3_access_key and settings.s3_secret_key:
        return StaticProvider(
            settings.s3_access_key.get_secret_value(), settings.s3_secret_key.get_secret_value()
        )
    return _WorkloadIdentity([EnvAWSProvider(), IamAwsProvider()])


class _WorkloadIdentity(ChainedProvider):
    def retrieve(self) -> Credentials:
        try:
            return super().retrieve()
        except ValueError as error:
            raise UnavailableError("The object store has neither keys nor a workload identity.") from error


def _chunks(response: urllib3.BaseHTTPResponse, name: str) -> Iterator[bytes]:
    try:
        with _translated(name):
            yield from response.stream(CHUNK_BYTES)
    finally:
        response.close()
        response.release_conn()


@contextmanager
def _translated(name: str) -> Iterator[None]:
    """Messages reach users, so they name no host. The cause stays chained for the log."""
    try:
        yield
    except S3Error as error:
        if error.code == "NoSuchKey":
            raise DamagedError(f"{name} is missing.") from None
        if error.code in ("XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"):
            raise DiskFullError("The object store is full. Free some space and try again.") from error
        raise UnavailableError(f"The object store refused a request ({error.code}).") from error
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        reason = type(getattr(error, "reason", None) or error).__name__
        raise UnavailableError(f"The object store cannot be reached ({reason}).") from error
