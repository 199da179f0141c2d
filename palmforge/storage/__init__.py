"""Where files are kept: a folder, or any S3."""

from palmforge.settings import Settings
from palmforge.storage.base import Storage, StoredFile
from palmforge.storage.folder import FolderStorage

__all__ = ["FolderStorage", "Storage", "StoredFile", "open_storage"]


def open_storage(settings: Settings) -> Storage:
    if settings.s3_endpoint is None:
        return FolderStorage(settings.data_dir / "files")
    from palmforge.storage.s3 import S3Storage

    return S3Storage(settings)
