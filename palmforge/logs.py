"""Structured logs: a line of JSON each, with the job's id, and with secrets masked."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from pydantic import SecretStr

from palmforge.settings import Settings

_job_id: ContextVar[str | None] = ContextVar("job_id", default=None)
_FIELDS = ("job_id", "project", "method", "route", "status", "seconds")
# A password in a URL, and the values that make a URL a signed one.
_PATTERNS = (r"(?<=://)[^/@\s]*:[^@\s]*(?=@)", r"(?i:(?<=signature=)|(?<=credential=)|(?<=token=))[^&\s\"']+")
# Masking a shorter secret would garble ordinary words.
_SHORTEST_MASKED = 6


@contextmanager
def about_job(job_id: str) -> Iterator[None]:
    token = _job_id.set(job_id)
    try:
        yield
    finally:
        _job_id.reset(token)


class JsonFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        values = [value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)]
        literal = sorted({*values, *settings.projects_by_key()}, key=len, reverse=True)
        masked = [re.escape(secret) for secret in literal if len(secret) >= _SHORTEST_MASKED]
        self._secrets = re.compile("|".join([*masked, *_PATTERNS]))

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._secrets.sub("***", record.getMessage()),
            "job_id": _job_id.get(),
            **{name: getattr(record, name) for name in _FIELDS if hasattr(record, name)},
        }
        if record.exc_info:
            line["exception"] = self._secrets.sub("***", self.formatException(record.exc_info))
        return json.dumps({name: value for name, value in line.items() if value is not None})


def configure_logs(settings: Settings) -> None:
    """For long-running processes. Libraries are heard only when they warn."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("palmforge", "palmforge_models", "palmforge_workers", "palmforge_service"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
