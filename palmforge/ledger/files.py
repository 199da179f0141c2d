"""Which stored file is whose. A stored file that has no row here is an orphan."""

from collections.abc import Iterable

from sqlalchemy import ColumnElement, Connection, and_, delete, insert, select, tuple_

from palmforge.ledger.database import Database
from palmforge.ledger.schema import files, jobs, tasks
from palmforge.storage import StoredFile

_BATCH = 1000


def work_owner(job_id: str) -> str:
    """The owner of a job's private files, such as its plan and checkpoint. They go when it succeeds."""
    return f"{job_id}/work"


def attempt_prefix(job_id: str, task_id: int, attempt: int) -> str:
    return f"jobs/{job_id}/{task_id}-{attempt}/"


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, owner: str, name: str) -> StoredFile | None:
        return next(iter(self._select(and_(files.c.owner == owner, files.c.name == name))), None)

    def owned_by(
        self, owner: str, prefix: str = "", after: str | None = None, limit: int | None = None
    ) -> list[StoredFile]:
        where = and_(files.c.owner == owner, files.c.name.startswith(prefix, autoescape=True))
        return self._select(where if after is None else and_(where, files.c.name > after), limit)

    def orphans(self, job_id: str, keys: Iterable[str]) -> list[str]:
        """Those of a job's keys that nothing refers to and nothing ever will. List the keys first.

        A job that this ledger does not know has none, so a wrong ledger cannot empty a bucket.
        """
        running = select(tasks.c.id, tasks.c.attempt).where(
            tasks.c.job_id == job_id, tasks.c.state == "running"
        )
        with self._database.read() as connection:
            if connection.scalar(select(jobs.c.id).where(jobs.c.id == job_id)) is None:
                return []
            # In this order: an attempt that is not running now can commit nothing later.
            live = tuple(attempt_prefix(job_id, *task) for task in connection.execute(running))
            kept = set(connection.scalars(select(files.c.key).where(files.c.job_id == job_id)))
        return [key for key in keys if key not in kept and not key.startswith(live)]

    def _select(self, where: ColumnElement[bool], limit: int | None = None) -> list[StoredFile]:
        with self._database.read() as connection:
            rows = connection.execute(select(files).where(where).order_by(files.c.name).limit(limit))
            return [StoredFile(**row) for row in rows.mappings()]


def record(connection: Connection, added: list[StoredFile], job_id: str | None) -> list[str]:
    """Add files, and return the keys of those that they replace."""
    replaced = []
    for start in range(0, len(added), _BATCH):
        batch = added[start : start + _BATCH]
        same = and_(
            files.c.owner.in_({file.owner for file in batch}), files.c.name.in_({f.name for f in batch})
        )
        pairs = tuple_(files.c.owner, files.c.name).in_([(file.owner, file.name) for file in batch])
        replaced += forget(connection, and_(same, pairs))  # `same` lets SQLite use the index.
        connection.execute(insert(files), [{**file.model_dump(), "job_id": job_id} for file in batch])
    return list(set(replaced) - {file.key for file in added})


def forget(connection: Connection, where: ColumnElement[bool]) -> list[str]:
    """Remove rows, and return their keys for the caller to delete from storage after it commits."""
    return list(connection.scalars(delete(files).where(where).returning(files.c.key)))
