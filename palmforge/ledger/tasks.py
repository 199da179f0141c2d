"""Tasks and their leases. Only the attempt that holds a task can change anything through it."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, delete, exists, func, insert, select, update

from palmforge.ledger.claims import Claim, Lane, Report, Result
from palmforge.ledger.database import Database
from palmforge.ledger.files import forget, record
from palmforge.ledger.jobs import ACTIVE
from palmforge.ledger.resources import add_resource
from palmforge.ledger.schema import Now, files, jobs, tasks
from palmforge.ledger.waiting import TAKE, waiting_jobs
from palmforge.resources import UNFINISHED, JobError
from palmforge.settings import Settings
from palmforge.storage import StoredFile

CHILD_MARK = "+"
"""Follows a worker's id in the id of its child process."""
# Nodes are taken away from healthy tasks, but a task that keeps killing its worker must still end.
_LOSSES_A_TRY = 4
_LOST = JobError(code="worker_lost", message="Its worker died or froze each time; it may be short of memory.")
_CRASHED = JobError(code="worker_lost", message="The process that ran it died; it may be short of memory.")
_RESTART_RATE = {"timed_at": Now(), "timed_completed": jobs.c.completed}


class Tasks:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def waiting(self, worker: str, lane: Lane) -> list[Row[Any]]:
        """Jobs with a task that could start, the most deserving first."""
        wanted = {"queues": list(lane.queues), "paces": [int(pace) for pace in lane.paces]}
        with self._database.read() as connection:
            return list(connection.execute(waiting_jobs(lane), wanted | _family(worker)))

    def claim(self, worker: str, waiting: list[Row[Any]]) -> Claim | None:
        """Lease a task of the first waiting job that still has one."""
        for candidate in waiting:
            job_id, status = candidate.id, candidate.status
            this_job = jobs.c.id == job_id
            with self._database.write() as connection:
                if status == "queued":
                    started = {"status": "running", "started_at": func.coalesce(jobs.c.started_at, Now())}
                    start = update(jobs).where(this_job, jobs.c.status == "queued")
                    connection.execute(start.values(**started, **_RESTART_RATE))
                lease = {"job": job_id, "taker": worker, "lease": self._settings.lease_seconds}
                if task := connection.execute(TAKE, lease | _family(worker)).first():
                    job = select(jobs.c.project, jobs.c.kind, jobs.c.input, jobs.c.parts).where(this_job)
                    return Claim(job_id, *connection.execute(job).one(), *task)
        return None

    def renew(self, claim: Claim, report: Report) -> bool:
        """Extend the lease and record progress. False if the lease is lost or the job has stopped."""
        renewed = update(tasks).where(_held(claim)).values(due_at=Now() + self._settings.lease_seconds)
        if claim.number > 0:  # One statement and no lock on the job, which many workers share.
            renewed = renewed.where(_is_active(claim))
            if report.completed is not None:
                renewed = renewed.values(completed=report.completed)
            with self._database.read() as connection:
                return bool(connection.execute(renewed).rowcount)
        with self._database.write() as connection:
            if not _lock_active(connection, claim.job_id) or not connection.execute(renewed).rowcount:
                return False
            _record_report(connection, claim, report)
            return True

    def keep(self, claim: Claim, file: StoredFile, progressed: bool) -> list[str] | None:
        """Commit one file in mid-task. Returns the keys that it replaces, or None if the lease is lost."""
        mark = update(tasks).where(_held(claim)).values(progressed=True if progressed else tasks.c.progressed)
        with self._database.write() as connection:
            if not _lock_active(connection, claim.job_id) or not connection.execute(mark).rowcount:
                return None
            return record(connection, [file], claim.job_id)

    def commit(self, claim: Claim, result: Result, report: Report) -> list[str] | None:
        """End a task with its result. Returns the keys now unused, or None if the lease is lost."""
        done = update(tasks).where(_held(claim)).values(state="done", completed=report.completed or 0)
        with self._database.write() as connection:
            # A part locks its job last, in `_count_part`, because every worker of the job waits for that row.
            locked = claim.is_part or _lock_active(connection, claim.job_id)
            if not locked or not connection.execute(done.where(_is_active(claim))).rowcount:
                return None
            unused = record(connection, result.files, claim.job_id)
            if claim.is_part:
                if not _count_part(connection, claim, report.completed or 0):
                    connection.rollback()
                    return None
            elif result.parts:
                _fan_out(connection, claim, result)
            elif result.redo:
                self._redo(connection, claim, result.redo)
            else:
                _record_report(connection, claim, report)
                unused += _succeed(connection, claim, result)
            return unused

    def release(self, claim: Claim, error: JobError | None = None, final: bool = False) -> float:
        """Give a task back, and return the seconds until it may run again.

        With no error, the try does not count. A `final` error fails the job.
        """
        with self._database.write() as connection:
            return self._release(connection, claim.job_id, _held(claim), error, final)

    def expire(self, dead_worker: str | None = None, crashed: bool = False) -> int:
        """Take back the tasks whose leases have run out, or those of a worker known to be dead.

        If its process `crashed` on a machine that lives on, the try counts against the task.
        """
        lost = and_(
            tasks.c.state == "running",
            tasks.c.worker == dead_worker if dead_worker else tasks.c.due_at < Now(),
        )
        with self._database.read() as connection:
            found = connection.execute(select(tasks.c.job_id, tasks.c.id).where(lost)).all()
        for job_id, task_id in found:
            with self._database.write() as connection:
                self._release(
                    connection, job_id, and_(lost, tasks.c.id == task_id), _CRASHED if crashed else _LOST
                )
        return len(found)

    def running(self, job_ids: Collection[str]) -> dict[str, set[tuple[int, int]]]:
        """For each of these jobs that the ledger knows, the (task, attempt) pairs that may still commit."""
        running = and_(tasks.c.job_id == jobs.c.id, tasks.c.state == "running", ACTIVE)
        query = select(jobs.c.id, tasks.c.id, tasks.c.attempt).outerjoin_from(jobs, tasks, running)
        found: dict[str, set[tuple[int, int]]] = {}
        with self._database.read() as connection:
            for job_id, task_id, attempt in connection.execute(query.where(jobs.c.id.in_(job_ids))):
                found.setdefault(job_id, set()).update([(task_id, attempt)] if task_id else [])
        return found

    def _release(
        self,
        connection: Connection,
        job_id: str,
        which: ColumnElement[bool],
        error: JobError | None,
        final: bool = False,
    ) -> float:
        _lock_active(connection, job_id)
        lost, settings = error is _LOST, self._settings
        # A lost task whose row is locked is being renewed or committed after all.
        task = connection.execute(select(tasks).where(which).with_for_update(skip_locked=lost)).first()
        if task is None:
            return 0
        failed = error is not None and not lost
        died = lost or error is _CRASHED
        failures, losses = (0, 0) if task.progressed else (task.failures + failed, task.losses + died)
        delay = settings.retry_seconds * 2 ** min(max(failures - 1, 0), 6) if failed else 0
        ready = update(tasks).where(tasks.c.id == task.id).values(failures=failures, losses=losses)
        connection.execute(ready.values(state="ready", due_at=Now() + delay if delay else 0))
        if error is None and task.progressed:  # It has had its turn.
            connection.execute(update(jobs).where(jobs.c.id == job_id).values(served_at=Now()))
        tries, most = (losses, _LOSSES_A_TRY * settings.max_tries) if lost else (failures, settings.max_tries)
        if error and final:
            _fail(connection, job_id, error.code, error.message)
        elif error and tries >= most:
            _fail(
                connection, job_id, error.code, f"A task made no progress in {tries} tries. {error.message}"
            )
        return delay

    def _redo(self, connection: Connection, claim: Claim, parts: list[int]) -> None:
        again = and_(tasks.c.job_id == claim.job_id, tasks.c.number.in_([part + 1 for part in parts]))
        reopen = update(tasks).where(again).values(state="ready", due_at=0).returning(tasks.c.completed)
        undone = sum(connection.scalars(reopen))
        this_job = update(jobs).where(jobs.c.id == claim.job_id)
        connection.execute(this_job.values(parts_left=len(parts), completed=jobs.c.completed - undone))
        block = update(tasks).where(tasks.c.id == claim.task_id).returning(tasks.c.failures)
        failures = connection.execute(
            block.values(state="blocked", failures=tasks.c.failures + 1)
        ).scalar_one()
        if failures >= self._settings.max_tries:
            _fail(connection, claim.job_id, "damaged_file", "The storage keeps losing or altering shards.")


def _family(worker: str) -> dict[str, str]:
    return {"family": worker.partition(CHILD_MARK)[0]}


def _held(claim: Claim) -> ColumnElement[bool]:
    return and_(tasks.c.id == claim.task_id, tasks.c.attempt == claim.attempt, tasks.c.state == "running")


def _is_active(claim: Claim) -> ColumnElement[bool]:
    return exists().where(jobs.c.id == claim.job_id, ACTIVE)


def _lock_active(connection: Connection, job_id: str) -> bool:
    status = select(jobs.c.status).where(jobs.c.id == job_id).with_for_update(key_share=True)
    return connection.scalar(status) in UNFINISHED


def _record_report(connection: Connection, claim: Claim, report: Report) -> None:
    if news := {name: value for name, value in vars(report).items() if value is not None}:
        connection.execute(update(jobs).where(jobs.c.id == claim.job_id).values(**news))


def _fan_out(connection: Connection, claim: Claim, result: Result) -> None:
    last = result.parts + 1
    rows = [
        {"job_id": claim.job_id, "number": number, "state": "blocked" if number == last else "ready"}
        for number in range(1, last + 1)
    ]
    connection.execute(insert(tasks), rows)
    connection.execute(
        update(jobs)
        .where(jobs.c.id == claim.job_id)
        .values(parts=result.parts, parts_left=result.parts, total=result.total, completed=0, details={})
        .values(timed_at=Now(), timed_completed=0)
    )


def _count_part(connection: Connection, claim: Claim, completed: int) -> bool:
    """False if the job has stopped."""
    count = update(jobs).where(jobs.c.id == claim.job_id, ACTIVE).returning(jobs.c.parts_left)
    count = count.values(parts_left=jobs.c.parts_left - 1, completed=jobs.c.completed + completed)
    left = connection.scalar(count.values(served_at=Now()))
    if left == 0:
        last = and_(tasks.c.job_id == claim.job_id, tasks.c.number == claim.parts + 1)
        connection.execute(update(tasks).where(last).values(state="ready", due_at=0))
    return left is not None


def _succeed(connection: Connection, claim: Claim, result: Result) -> list[str]:
    if result.resource:
        add_resource(connection, claim.project, result.resource)
    succeeded = update(jobs).values(status="succeeded", output=result.output, completed_at=Now())
    connection.execute(succeeded.where(jobs.c.id == claim.job_id))
    connection.execute(delete(tasks).where(tasks.c.job_id == claim.job_id))
    # Its work, and that of its stages: every owner whose name goes on from the job's id.
    work = and_(files.c.owner.startswith(claim.job_id, autoescape=True), files.c.owner != claim.job_id)
    return forget(connection, and_(files.c.job_id == claim.job_id, work))


def _fail(connection: Connection, job_id: str, code: str, message: str) -> None:
    failed = update(jobs).values(
        status="failed", error={"code": code, "message": message}, completed_at=Now()
    )
    connection.execute(failed.where(jobs.c.id == job_id, ACTIVE))
