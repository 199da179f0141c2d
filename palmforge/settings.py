"""Settings, read from `PALMFORGE_*` environment variables. docs/operations.md describes each."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from palmforge.errors import SettingsError, explain

DEFAULT_PROJECT = "default"
Origin = Annotated[str, Field(pattern=r"^https?://[^/\s@]+/?$")]


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "palmforge"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PALMFORGE_", env_ignore_empty=True, frozen=True)

    # Where things are
    data_dir: Path = Field(default_factory=_default_data_dir)
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    s3_endpoint: Origin | None = None
    s3_public_endpoint: Origin | None = None
    s3_bucket: str = Field("palmforge", pattern=r"^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$")
    s3_region: str = "us-east-1"
    s3_access_key: SecretStr | None = None
    s3_secret_key: SecretStr | None = None
    s3_ca_file: Path | None = None

    # Access
    public_url: str | None = Field(None, pattern=r"^https?://[^/\s@]+(/\S*)?$")
    signing_key: SecretStr | None = None
    api_keys: SecretStr | None = None

    # Running tasks
    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: PositiveInt | None = None
    lease_seconds: PositiveFloat = 60
    max_tries: PositiveInt = 5
    retry_seconds: PositiveFloat = 2
    outage_seconds: PositiveFloat = 300
    stall_seconds: PositiveFloat = 3600
    tidy_seconds: PositiveFloat = 3600
    keep_days: PositiveFloat = 7

    # Limits
    max_body_bytes: PositiveInt = 2**20
    max_upload_bytes: PositiveInt = 10 * 2**30
    max_images: PositiveInt = 100_000_000
    max_queued_jobs: PositiveInt = 100
    graph_memory_bytes: PositiveInt | None = None
    graph_seconds: PositiveFloat = 2

    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.s3_access_key is None) != (self.s3_secret_key is None):
            raise ValueError("Set both PALMFORGE_S3_ACCESS_KEY and PALMFORGE_S3_SECRET_KEY, or neither")
        self.projects_by_key()
        return self

    def projects_by_key(self) -> dict[str, str]:
        """Parse `project:key,project:key`. A key with no project belongs to the default one."""
        projects: dict[str, str] = {}
        if self.api_keys is None:
            return projects
        for entry in self.api_keys.get_secret_value().replace(",", " ").split():
            match = re.fullmatch(r"(?:([\w.-]{1,64}):)?([!-9;-~]+)", entry, re.ASCII)
            if match is None:
                raise ValueError("PALMFORGE_API_KEYS must read project:key,project:key, in ASCII")
            project = match[1] or DEFAULT_PROJECT
            if projects.setdefault(match[2], project) != project:
                raise ValueError("PALMFORGE_API_KEYS gives one key to two projects")
        if not projects:
            raise ValueError("PALMFORGE_API_KEYS is set but holds no key")
        return projects


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        named = [
            {**cause, "loc": [f"PALMFORGE_{field}".upper() for field in cause["loc"]]}
            for cause in error.errors()
        ]
        raise SettingsError(explain(named)) from None
