"""Every failure that Palmforge explains to its user."""

import errno
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


class PalmforgeError(Exception):
    """Base class. `code` is a stable name for the cause, and `status` its HTTP status."""

    code = "error"
    status = 500

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class SettingsError(PalmforgeError):
    code = "invalid_settings"


class UnauthorizedError(PalmforgeError):
    code, status = "unauthorized", 401


class ForbiddenError(PalmforgeError):
    code, status = "forbidden", 403


class NotFoundError(PalmforgeError, LookupError):
    code, status = "not_found", 404


class ConflictError(PalmforgeError):
    code, status = "conflict", 409


class TooLargeError(PalmforgeError):
    code, status = "too_large", 413


class InvalidRequestError(PalmforgeError, ValueError):
    code, status = "invalid_request", 422


class QueueFullError(PalmforgeError):
    code, status = "queue_full", 429


class DamagedError(PalmforgeError):
    """A stored file is missing, or is not what was written."""

    code, status = "damaged_file", 410


class UnavailableError(PalmforgeError):
    """The ledger, storage or broker does not answer. The only failure that waiting can mend."""

    code, status = "unavailable", 503


class DiskFullError(PalmforgeError):
    code, status = "disk_full", 507

    def __init__(self, message: str = "The disk is full: no space is left. Free some and try again.") -> None:
        super().__init__(message)


class JobFailedError(PalmforgeError):
    """A job that was waited for failed or was cancelled. `code` is the job's own."""

    code = "job_failed"


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError from error
        raise


def explain(errors: Iterable[Mapping[str, Any]], prefix: str = "") -> str:
    """Pydantic's validation errors as one line. It never repeats a value, which could be a secret."""
    causes = []
    for error in errors:
        field = (prefix + ".".join(map(str, error["loc"]))).rstrip(".")
        unknown = error["type"] == "extra_forbidden"
        cause = "Unknown field" if unknown else error["msg"].removeprefix("Value error, ")
        causes.append(f"{field}: {cause}" if field else cause)
    return "; ".join(causes)
