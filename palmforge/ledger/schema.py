"""The ledger's tables. A change needs a migration, and `REVISION` moved to it."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

REVISION = "0002"
metadata = MetaData()


class Now(FunctionElement[float]):
    """The database's clock, in seconds since 1970. Leases use it, so workers' clocks need not agree."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgresql_now(*_: Any, **__: Any) -> str:
    return "date_part('epoch', statement_timestamp())"


def _required(name: str, kind: Any, *rest: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *rest, nullable=False, **options)


def _job_id(**options: Any) -> Column[Any]:
    return _required("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), **options)


jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    _required("project", Text),
    _required("kind", Text),
    _required("queue", Text),
    _required("pace", Integer),
    _required("status", Text, default="queued"),
    _required("input", JSON),
    Column("output", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    _required("details", JSON, default={}),
    _required("total", BigInteger, default=0),
    _required("completed", BigInteger, default=0),
    _required("parts", Integer, default=0),
    _required("parts_left", Integer, default=0),
    # The rate is measured from this moment and count, so that planning and pauses do not dilute it.
    Column("timed_at", Double),
    _required("timed_completed", BigInteger, default=0),
    _required("served_at", Double, default=Now()),
    _required("created_at", Double, default=Now()),
    Column("started_at", Double),
    Column("completed_at", Double),
    Index("jobs_by_project", "project", "id"),
    Index("jobs_by_status", "status", "queue"),
)

# Task 0 starts a job. If it fans out, 1 to `parts` run in parallel and the next one finishes the job.
tasks = Table(
    "tasks",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _job_id(),
    _required("number", Integer),
    _required("state", Text, default="ready"),  # blocked, ready, running or done
    _required("attempt", Integer, default=0),
    _required("failures", Integer, default=0),
    # Processes that died while they held it. Only those that it may have killed are also failures.
    _required("losses", Integer, server_default="0"),
    _required("progressed", Boolean, default=False),
    _required("completed", BigInteger, default=0),
    # When a ready task may start, or when a running one's lease ends.
    _required("due_at", Double, default=0),
    Column("worker", Text),
    Index("tasks_by_state", "state", "job_id", "number"),
    Index("tasks_by_job", "job_id", "number", unique=True),
    sqlite_autoincrement=True,  # Storage keys hold the id, so none may be used twice.
)

resources = Table(
    "resources",
    metadata,
    Column("id", Text, primary_key=True),
    _required("project", Text),
    _required("kind", Text),  # dataset, model, upload, or pending for an upload not yet or no longer whole
    _required("body", JSON),
    _required("created_at", Double, default=Now()),
    Index("resources_by_project", "project", "kind", "id"),
)

needs = Table(
    "needs",
    metadata,
    _job_id(primary_key=True),
    Column("resource_id", Text, primary_key=True),
    Index("needs_by_resource", "resource_id"),
)

files = Table(
    "files",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    _required("key", Text),
    _required("bytes", BigInteger),
    _required("sha256", Text),
    _required("tag", Text),
    _required("samples", Integer),
    Column("job_id", Text),  # The job that wrote it.
    Index("files_by_job", "job_id"),
)

replies = Table(
    "replies",
    metadata,
    Column("project", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    _required("digest", Text),
    _required("body", JSON),
    _required("created_at", Double, default=Now()),
)

workers = Table(
    "workers",
    metadata,
    Column("queue", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    _required("alive_until", Double),
)

shared = Table(
    "shared",
    metadata,
    Column("name", Text, primary_key=True),
    _required("value", Text, default=""),
    _required("due_at", Double, default=0),
)
