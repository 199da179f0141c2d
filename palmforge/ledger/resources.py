"""Datasets, models and uploads."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, and_, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from palmforge.errors import ConflictError, NotFoundError
from palmforge.ledger.database import Database
from palmforge.ledger.files import forget, record
from palmforge.ledger.jobs import ACTIVE, STOPPED, drop_work
from palmforge.ledger.replies import Replies, Reply, remember
from palmforge.ledger.schema import Now, files, jobs, needs, resources
from palmforge.resources import Dataset, Model, Upload, View
from palmforge.storage import StoredFile

# The keys of a job's output that may hold file names and labels.
_NAMING_PHOTOS = ("skipped", "label_check", "worst_pairs", "by")


class NewResource(NamedTuple):
    kind: str
    view: Dataset | Model | Upload


class Resources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, project: str, kind: str, resource_id: str) -> dict[str, Any] | None:
        with self._database.read() as connection:
            return connection.scalar(select(resources.c.body).where(_one(project, kind, resource_id)))

    def newest(
        self,
        project: str,
        kind: str,
        limit: int | None = None,
        after: str | None = None,
        **fields: str | None,
    ) -> list[dict[str, Any]]:
        """Those whose `fields` have the given text. None takes any."""
        query = select(resources.c.body).where(resources.c.project == project, resources.c.kind == kind)
        for name, value in fields.items():
            if value is not None:
                query = query.where(resources.c.body[name].as_string() == value)
        if after:
            query = query.where(resources.c.id < after)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(resources.c.id.desc()).limit(limit)))

    def existing(self, resource_ids: Collection[str]) -> set[str]:
        with self._database.read() as connection:
            whole = select(resources.c.id).where(resources.c.kind != "pending")
            return set(connection.scalars(whole.where(resources.c.id.in_(resource_ids))))

    def users(self, resource_ids: Iterable[str]) -> dict[str, dict[str, bool]]:
        """For each, the jobs that needed it, and whether they are unfinished."""
        users: dict[str, dict[str, bool]] = {each: {} for each in resource_ids}
        query = select(needs.c.resource_id, jobs.c.id, ACTIVE).join_from(needs, jobs)
        with self._database.read() as connection:
            for resource_id, job_id, active in connection.execute(
                query.where(needs.c.resource_id.in_(users))
            ):
                users[resource_id][job_id] = bool(active)
        return users

    def reserve(self, project: str, upload_id: str) -> None:
        """Note an upload before it is stored, so that the sweep finds its file if it is never finished."""
        with self._database.write() as connection:
            connection.execute(
                insert(resources).values(id=upload_id, project=project, kind="pending", body={})
            )

    def add(
        self,
        project: str,
        resource: NewResource,
        own: list[StoredFile],
        reply: Reply | None = None,
        answer: View | None = None,
    ) -> dict[str, Any] | None:
        """Add or replace what no job made. Returns the first answer instead, if a twin request won."""
        same = and_(resources.c.id == resource.view.id, resources.c.project == project)
        try:
            with self._database.write() as connection:
                connection.execute(delete(resources).where(same))
                add_resource(connection, project, resource)
                record(connection, own, None)
                remember(connection, reply, answer or resource.view)
        except IntegrityError:
            if first := Replies(self._database).first(reply):
                return first
            raise ConflictError(f"The id {resource.view.id} is taken.") from None
        return None

    def delete(
        self,
        project: str,
        kind: str,
        resource_id: str,
        answer: dict[str, Any],
        uploads: Collection[str] = (),
        private: bool = False,
    ) -> list[str]:
        """Remove it, the uploads behind it and every copy that jobs kept. Returns where their files lie.

        A pending row keeps those prefixes and the `answer`, until `bury`.
        """
        with self._database.write() as connection:
            locked = select(resources.c.body).where(_one(project, kind, resource_id)).with_for_update()
            if (body := connection.scalar(locked)) is None:
                raise NotFoundError(f"There is no {kind} {resource_id!r}.")
            users = _users([resource_id])
            if user := connection.scalar(users.where(ACTIVE).limit(1)):
                raise ConflictError(f"The unfinished job {user} needs this {kind}. Cancel it first.")
            # These can no longer be retried, and their checkpoints may hold what is being deleted.
            stopped = connection.scalars(users.where(STOPPED)).all()
            keys = [f"jobs/{job_id}/" for job_id in stopped] + drop_work(connection, stopped)
            if kind == "upload":
                keys += _retire_uploads(connection, resources.c.id.in_([resource_id, *uploads]))
            else:
                # A linked folder's manifest may name any job.
                maker = select(jobs.c.id).where(jobs.c.id == body["job"], jobs.c.project == project)
                sources = select(needs.c.resource_id).where(needs.c.job_id.in_(maker))
                keys += _retire_uploads(connection, resources.c.id.in_(sources) | resources.c.id.in_(uploads))
                keys += forget(connection, files.c.owner.in_([resource_id, *connection.scalars(maker)]))
                if private:
                    keys += _forget_findings(connection, [*connection.scalars(users.union(maker))])
            prefixes = sorted(
                {"/".join([*key.split("/")[:2], ""]) for key in keys if not Path(key).is_absolute()}
            )
            note = {"id": resource_id, "name": body.get("name"), "deleted": kind}
            pending = (
                update(resources)
                .where(resources.c.id == resource_id)
                .values(kind="pending", created_at=Now())
            )
            connection.execute(pending.values(body={**note, "prefixes": prefixes, "answer": answer}))
            return prefixes

    def shred(self) -> None:
        """SQLite's log holds deleted rows until it is emptied."""
        if self._database.is_sqlite:
            with self._database.read() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def expire_uploads(self, age: float) -> list[str]:
        with self._database.write() as connection:
            keys = _retire_uploads(connection, resources.c.created_at < Now() - age)
            return [key for key in keys if not key.endswith("/")]

    def abandoned(self, age: float) -> list[str]:
        """Uploads that were never finished, and whatever was deleted and not yet buried."""
        query = select(resources.c.id).where(
            resources.c.kind == "pending", resources.c.created_at < Now() - age
        )
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def bury(self, resource_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(
                delete(resources).where(resources.c.id == resource_id, resources.c.kind == "pending")
            )


def add_resource(connection: Connection, project: str, resource: NewResource) -> None:
    body = resource.view.model_dump(mode="json")
    connection.execute(
        insert(resources).values(id=body["id"], project=project, kind=resource.kind, body=body)
    )


def _one(project: str, kind: str, resource_id: str) -> ColumnElement[bool]:
    return and_(resources.c.id == resource_id, resources.c.project == project, resources.c.kind == kind)


def _users(resource_ids: Collection[str]) -> Select[str]:
    return select(jobs.c.id).join(needs).where(needs.c.resource_id.in_(resource_ids))


def _retire_uploads(connection: Connection, which: ColumnElement[bool]) -> list[str]:
    """With what failed jobs kept of them. Returns keys and prefixes. Those that a job needs are spared."""
    locked = select(resources.c.id).where(which, resources.c.kind == "upload").with_for_update()
    needed = exists().where(needs.c.resource_id == resources.c.id, needs.c.job_id == jobs.c.id, ACTIVE)
    retire = update(resources).where(resources.c.id.in_(connection.scalars(locked).all()), ~needed)
    retired = connection.scalars(retire.values(kind="pending", body={}).returning(resources.c.id)).all()
    stopped = connection.scalars(_users(retired).where(STOPPED)).all()
    for job_id, error in connection.execute(
        select(jobs.c.id, jobs.c.error).where(jobs.c.id.in_(stopped))
    ).all():
        told = error and {
            **error,
            "message": "Its upload is deleted, and so is this message: it could name photos.",
        }
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(error=told, details={}))
    keys = drop_work(connection, stopped) + forget(connection, files.c.owner.in_(retired))
    return keys + [f"jobs/{job_id}/" for job_id in stopped]


def _forget_findings(connection: Connection, job_ids: Collection[str]) -> list[str]:
    """Take a private dataset's names and pictures from the jobs that read it. Their figures stay."""
    for job_id, output in connection.execute(
        select(jobs.c.id, jobs.c.output).where(jobs.c.id.in_(job_ids))
    ).all():
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(output=_without_names(output)))
    # A job whose model or report lives on keeps its files until that is deleted.
    making = select(files.c.job_id).where(files.c.job_id.in_(job_ids), files.c.owner != files.c.job_id)
    return forget(connection, files.c.owner.in_(set(job_ids) - set(connection.scalars(making))))


def _without_names(output: Any) -> Any:
    if isinstance(output, list):
        return [_without_names(each) for each in output]
    if isinstance(output, dict):
        return {key: _without_names(value) for key, value in output.items() if key not in _NAMING_PHOTOS}
    return output
