"""Files in MinIO or any other S3."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

import certifi
import tenacity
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

log = logging.getLogger(__name__)
_PART_BYTES = 16 * 2**20
# S3 asks for patience with these, as in `SlowDown`. A store that is away is reported at once.
_RETRIES = urllib3.Retry(
    total=6,
    connect=1,
    read=1,
    other=1,
    status_forcelist=(429, 500, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=0.1,
    backoff_jitter=0.1,
    respect_retry_after_header=False,
    raise_on_status=False,
)


class _Unconfirmed(UnavailableError):
    """An upload failed in a way that the client takes for success, or does not try again."""


class S3Storage(Storage):
    def __init__(self, settings: Settings) -> None:
        assert settings.s3_endpoint is not None
        self._bucket = settings.s3_bucket
        self._client = _client(settings.s3_endpoint, settings)
        # The host is part of the signature, so a URL for clients is signed for their endpoint.
        self._public = _client(settings.s3_public_endpoint, settings) if settings.s3_public_endpoint else None
        self._has_bucket, self._lists_unfinished = False, True

    def put(self, key: str, path: Path) -> str:
        if not self._has_bucket:
            self.check()
        tag = self._upload(key, path)
        path.unlink()
        return tag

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
            yield from sorted({key for key, _ in self._unfinished() if key.startswith(prefix)})

    def delete(self, keys: Iterable[str]) -> None:
        with _translated("A file"):
            self._abort(names := set(keys))
            doomed = map(DeleteObject, names)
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

    @tenacity.retry(
        retry=tenacity.retry_if_exception_type(_Unconfirmed),
        stop=tenacity.stop_after_attempt(3),
        wait=tenacity.wait_random_exponential(multiplier=0.2),
        reraise=True,
    )
    def _upload(self, key: str, path: Path) -> str:
        # The client sends each part's digest, and the server refuses a part that differs.
        with _translated(key):
            result = self._client.fput_object(
                bucket_name=self._bucket, object_name=key, file_path=str(path), part_size=_PART_BYTES
            )
            if not result.etag:  # S3 answers 200 before it joins the parts, and then may send an error.
                self._abort({key})
                raise _Unconfirmed("The object store did not confirm an upload.")
        return result.etag

    # The client has no public call for unfinished uploads, so its version is pinned.

    def _unfinished(self) -> Iterator[tuple[str, str]]:
        """The key and id of each multipart upload. MinIO lists them all, or one key's, but no prefix's."""
        after_key = after_id = None
        while self._lists_unfinished:
            try:
                page = self._client._list_multipart_uploads(
                    bucket_name=self._bucket, key_marker=after_key, upload_id_marker=after_id
                )
            except S3Error as error:
                if error.code not in ("AccessDenied", "NotImplemented"):
                    raise
                log.warning("Unfinished uploads stay in the bucket: allow s3:ListBucketMultipartUploads.")
                self._lists_unfinished = False
                return
            yield from ((upload.object_name, str(upload.upload_id)) for upload in page.uploads)
            if not page.is_truncated:
                return
            after_key, after_id = page.next_key_marker, page.next_upload_id_marker

    def _abort(self, keys: set[str]) -> None:
        for key, upload_id in [upload for upload in self._unfinished() if upload[0] in keys]:
            try:
                self._client._abort_multipart_upload(self._bucket, key, upload_id)
            except S3Error as error:
                if error.code != "NoSuchUpload":
                    raise


def _client(endpoint: str, settings: Settings) -> Minio:
    http = urllib3.PoolManager(
        timeout=urllib3.Timeout(connect=3, read=30),
        retries=_RETRIES,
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
        kind = _Unconfirmed if error.code in ("RequestTimeout", "NoSuchUpload") else UnavailableError
        raise kind(f"The object store refused a request ({error.code}).") from error
    except ParseError as error:
        raise _Unconfirmed("The object store's answer broke off.") from error
    except (MinioException, urllib3.exceptions.HTTPError) as error:
        reason = type(getattr(error, "reason", None) or error).__name__
        raise UnavailableError(f"The object store cannot be reached ({reason}).") from error
