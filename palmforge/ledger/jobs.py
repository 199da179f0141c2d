"""Jobs, as their owners see and steer them."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, exists, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from palmforge.errors import ConflictError, NotFoundError, QueueFullError
from palmforge.ledger.database import Database
from palmforge.ledger.files import forget
from palmforge.ledger.replies import Replies, Reply, remember
from palmforge.ledger.schema import Now, files, jobs, needs, resources, tasks, workers
from palmforge.resources import UNFINISHED, Job, Progress, new_id

ACTIVE = jobs.c.status.in_(UNFINISHED)
STOPPED = jobs.c.status.in_(("failed", "cancelled"))
_ADMISSION_LOCK = 1

# A poll is this one statement, whose cost does not depend on the size of the job.
_VIEW = select(
    jobs,
    select(func.sum(tasks.c.completed))
    .where(tasks.c.state == "running", tasks.c.job_id == jobs.c.id)
    .scalar_subquery()
    .label("in_flight"),
    exists().where(workers.c.queue == jobs.c.queue, workers.c.alive_until > Now()).label("served"),
    Now().label("now"),
).where(jobs.c.project == bindparam("project"))
_VIEW_ONE = _VIEW.where(jobs.c.id == bindparam("job_id"))


@dataclass(frozen=True)
class NewJob:
    project: str
    kind: str
    queue: str
    pace: int
    input: dict[str, Any]
    total: int = 0
    needs: Collection[str] = ()


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job: NewJob, most_unfinished: int, reply: Reply | None = None) -> Job:
        job_id = new_id("job")
        row = {name: value for name, value in vars(job).items() if name != "needs"}
        try:
            with self._database.write() as connection:
                _admit(connection, job.project, job.needs, most_unfinished)
                connection.execute(insert(jobs), {"id": job_id, **row})
                connection.execute(insert(tasks), {"job_id": job_id, "number": 0})
                if job.needs:
                    connection.execute(
                        insert(needs), [{"job_id": job_id, "resource_id": n} for n in job.needs]
                    )
                view = _get(connection, job.project, job_id)
                remember(connection, reply, view)
        except IntegrityError:
            if first := Replies(self._database).first(reply):
                return Job.model_validate(first)
            raise
        return view

    def get(self, project: str, job_id: str) -> Job:
        with self._database.read() as connection:
            return _get(connection, project, job_id)

    def newest(
        self, project: str, limit: int, after: str | None, kinds: Collection[str], status: str | None
    ) -> list[Job]:
        query = _VIEW.where(jobs.c.kind.in_(kinds)).order_by(jobs.c.id.desc()).limit(limit)
        if after:
            query = query.where(jobs.c.id < after)
        if status:
            query = query.where(jobs.c.status == status)
        with self._database.read() as connection:
            return [_view(row) for row in connection.execute(query, {"project": project})]

    def needs(self, job_id: str) -> list[str]:
        """The ids of the datasets, models and uploads that a job reads."""
        with self._database.read() as connection:
            return list(connection.scalars(select(needs.c.resource_id).where(needs.c.job_id == job_id)))

    def cancel(self, project: str, job_id: str) -> Job:
        """Running tasks learn of it at their next heartbeat."""
        with self._database.write() as connection:
            status = _lock(connection, project, job_id)
            if status in ("succeeded", "failed"):
                raise ConflictError(f"The job has already {status}.")
            cancelled = update(jobs).values(status="cancelled", completed_at=Now())
            connection.execute(cancelled.where(jobs.c.id == job_id, ACTIVE))
            return _get(connection, project, job_id)

    def retry(self, project: str, job_id: str, most_unfinished: int) -> Job:
        """Queue a stopped job again. Finished tasks stay finished."""
        own_tasks = tasks.c.job_id == job_id
        with self._database.write() as connection:
            _lock_stopped(connection, project, job_id)
            needed = connection.scalars(select(needs.c.resource_id).where(needs.c.job_id == job_id)).all()
            _admit(connection, project, needed, most_unfinished)
            queued = update(jobs).values(status="queued", error=None, completed_at=None, served_at=Now())
            connection.execute(queued.where(jobs.c.id == job_id))
            fresh = update(tasks).where(own_tasks).values(failures=0, losses=0, due_at=0)
            connection.execute(fresh.where(tasks.c.state == "blocked"))
            connection.execute(fresh.where(tasks.c.state.in_(("ready", "running"))).values(state="ready"))
            if not connection.scalar(select(exists().where(own_tasks))):
                connection.execute(insert(tasks), {"job_id": job_id, "number": 0})
            return _get(connection, project, job_id)

    def drop_work(self, project: str, job_id: str) -> list[str]:
        """Forget what a stopped job kept for a retry. Returns the keys to delete."""
        with self._database.write() as connection:
            _lock_stopped(connection, project, job_id)
            return drop_work(connection, [job_id])

    def expire_work(self, age: float) -> list[str]:
        old = select(jobs.c.id).where(STOPPED, jobs.c.completed_at < Now() - age)
        with self._database.write() as connection:
            query = old.where(exists().where(tasks.c.job_id == jobs.c.id)).with_for_update()
            return drop_work(connection, connection.scalars(query).all())

    def expire(self, kind: str, age: float) -> list[str]:
        """Remove old jobs of a throwaway kind altogether. Returns the keys to delete."""
        with self._database.write() as connection:
            old = select(jobs.c.id).where(jobs.c.kind == kind, ~ACTIVE, jobs.c.completed_at < Now() - age)
            doomed = connection.scalars(old.limit(10_000).with_for_update()).all()
            connection.execute(delete(jobs).where(jobs.c.id.in_(doomed)))
            return forget(connection, files.c.job_id.in_(doomed))


def drop_work(connection: Connection, job_ids: Collection[str]) -> list[str]:
    connection.execute(update(jobs).where(jobs.c.id.in_(job_ids)).values(completed=0, parts=0, parts_left=0))
    connection.execute(delete(tasks).where(tasks.c.job_id.in_(job_ids)))
    return forget(connection, files.c.job_id.in_(job_ids))


def _admit(connection: Connection, project: str, needed: Collection[str], most_unfinished: int) -> None:
    if connection.dialect.name == "postgresql":  # Or rivals would each count without the other's job.
        connection.execute(select(func.pg_advisory_xact_lock(_ADMISSION_LOCK, func.hashtext(project))))
    unfinished = connection.execute(
        select(func.count()).where(jobs.c.project == project, ACTIVE)
    ).scalar_one()
    if unfinished >= most_unfinished:
        raise QueueFullError(
            f"The project has {unfinished} unfinished jobs, its limit. Wait, or cancel some."
        )
    # The shared lock holds off a delete until this job is visible to it.
    present = select(resources.c.id).where(resources.c.id.in_(needed), resources.c.kind != "pending")
    if gone := set(needed) - set(connection.scalars(present.with_for_update(read=True))):
        raise ConflictError(f"The job needs {', '.join(sorted(gone))}, which has been deleted.")


def _lock(connection: Connection, project: str, job_id: str) -> str:
    query = select(jobs.c.status).where(jobs.c.id == job_id, jobs.c.project == project)
    return connection.scalar(query.with_for_update()) or _missing(job_id)


def _lock_stopped(connection: Connection, project: str, job_id: str) -> None:
    if (status := _lock(connection, project, job_id)) not in ("failed", "cancelled"):
        raise ConflictError(f"This needs a failed or cancelled job, and its status is {status}.")


def _get(connection: Connection, project: str, job_id: str) -> Job:
    row = connection.execute(_VIEW_ONE, {"project": project, "job_id": job_id}).first()
    return _view(row or _missing(job_id))


def _missing(job_id: str) -> Any:
    raise NotFoundError(f"There is no job {job_id!r}.")


def _view(row: Row[Any]) -> Job:
    stranded = row.status in UNFINISHED and not row.served and row.in_flight is None
    return Job(
        id=row.id,
        kind=row.kind,
        status=row.status,
        input=row.input,
        progress=_progress(row),
        output=row.output,
        error=row.error,
        notice=f"No worker is serving the {row.queue} queue." if stranded else None,
        created_at=row.created_at,
        started_at=row.started_at,
        completed_at=row.completed_at,
    )


def _progress(row: Row[Any]) -> Progress:
    running = row.status == "running"
    completed = row.completed + (int(row.in_flight or 0) if running else 0)
    rate = eta = None
    if row.timed_at and row.status in ("running", "succeeded"):
        elapsed, made = (row.completed_at or row.now) - row.timed_at, completed - row.timed_completed
        if elapsed > 0 and made > 0:
            rate = made / elapsed
            eta = max(0, row.total - completed) / rate if running else None
    return Progress(total=row.total, completed=completed, rate=rate, eta_seconds=eta, details=row.details)
