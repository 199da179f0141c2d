"""What passes between a worker and the ledger."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from palmforge.ledger.files import attempt_prefix
from palmforge.ledger.resources import NewResource
from palmforge.storage import StoredFile


class Pace(IntEnum):
    """How soon a job's owner expects it. Workers keep lanes free for the first two."""

    INSTANT = 0
    SMALL = 1
    NORMAL = 2


@dataclass(frozen=True)
class Lane:
    """Which tasks a runner takes, one at a time."""

    queues: Collection[str]
    paces: Collection[Pace] = (Pace.SMALL, Pace.NORMAL)
    job_id: str | None = None
    waited: float = 0
    """Take only jobs that are this many seconds old and that nobody is working on."""
    stored_models: bool | None = None
    """False takes only jobs that need nothing of their project's. True takes only the others, and none of a
    project that has such a job running on this worker."""


@dataclass(frozen=True)
class Claim:
    job_id: str
    project: str
    kind: str
    input: dict[str, Any]
    parts: int
    task_id: int
    number: int
    attempt: int

    @property
    def prefix(self) -> str:
        """Where this attempt, and no other, stores its files."""
        return attempt_prefix(self.job_id, self.task_id, self.attempt)

    @property
    def is_part(self) -> bool:
        return 0 < self.number <= self.parts

    def product_id(self, prefix: str) -> str:
        """The id of the dataset or model that the job makes."""
        return prefix + self.job_id.removeprefix("job")


@dataclass(frozen=True)
class Report:
    """Progress: the job's from its first task, and a part's own from a part. None changes nothing."""

    completed: int | None = None
    total: int | None = None
    details: dict[str, Any] | None = None


@dataclass
class Result:
    """Committed all at once, or not at all."""

    output: dict[str, Any] = field(default_factory=dict)
    files: list[StoredFile] = field(default_factory=list)
    resource: NewResource | None = None
    parts: int = 0
    total: int = 0
    # From the finishing task: parts whose files were found damaged, to be made again.
    redo: list[int] = field(default_factory=list)
