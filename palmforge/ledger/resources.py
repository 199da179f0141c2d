"""Datasets, models and uploads."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, delete, exists, insert, select, update
from sqlalchemy.exc import IntegrityError

from palmforge.errors import ConflictError, NotFoundError
from palmforge.ledger.database import Database
from palmforge.ledger.files import forget, record
from palmforge.ledger.jobs import ACTIVE, STOPPED, drop_work
from palmforge.ledger.replies import Replies, Reply, remember
from palmforge.ledger.schema import Now, files, jobs, needs, resources
from palmforge.resources import Dataset, Model, Upload
from palmforge.storage import StoredFile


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
            return set(connection.scalars(select(resources.c.id).where(resources.c.id.in_(resource_ids))))

    def reserve(self, project: str, upload_id: str) -> None:
        """Note an upload before it is stored, so that the sweep finds its file if it is never finished."""
        with self._database.write() as connection:
            connection.execute(
                insert(resources).values(id=upload_id, project=project, kind="pending", body={})
            )

    def add(
        self, project: str, resource: NewResource, own: list[StoredFile], reply: Reply | None = None
    ) -> dict[str, Any] | None:
        """Add or replace what no job made. Returns the first answer instead, if a twin request won."""
        same = and_(resources.c.id == resource.view.id, resources.c.project == project)
        try:
            with self._database.write() as connection:
                connection.execute(delete(resources).where(same))
                add_resource(connection, project, resource)
                record(connection, own, None)
                remember(connection, reply, resource.view)
        except IntegrityError:
            if first := Replies(self._database).first(reply):
                return first
            raise ConflictError(f"The id {resource.view.id} is taken.") from None
        return None

    def delete(self, project: str, kind: str, resource_id: str) -> list[str]:
        """Remove it, and every copy that jobs kept of it. Returns the keys to delete."""
        with self._database.write() as connection:
            locked = select(resources.c.body).where(_one(project, kind, resource_id)).with_for_update()
            if (body := connection.scalar(locked)) is None:
                raise NotFoundError(f"There is no {kind} {resource_id!r}.")
            users = select(jobs.c.id).join(needs).where(needs.c.resource_id == resource_id)
            if user := connection.scalar(users.where(ACTIVE).limit(1)):
                raise ConflictError(f"The unfinished job {user} needs this {kind}. Cancel it first.")
            # These can no longer be retried, and their checkpoints may hold what is being deleted.
            keys = drop_work(connection, connection.scalars(users.where(STOPPED)).all())
            if kind == "upload":
                return keys + _retire_uploads(connection, resources.c.id == resource_id)
            connection.execute(delete(resources).where(resources.c.id == resource_id))
            sources = select(needs.c.resource_id).where(needs.c.job_id == body["job"])
            keys += _retire_uploads(connection, resources.c.id.in_(sources))
            return keys + forget(connection, files.c.owner.in_((resource_id, body["job"])))

    def expire_uploads(self, age: float) -> list[str]:
        with self._database.write() as connection:
            return _retire_uploads(connection, resources.c.created_at < Now() - age)

    def abandoned(self, age: float) -> list[str]:
        """Uploads that were never finished or have been deleted."""
        query = select(resources.c.id).where(
            resources.c.kind == "pending", resources.c.created_at < Now() - age
        )
        with self._database.read() as connection:
            return list(connection.scalars(query))

    def bury(self, upload_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(
                delete(resources).where(resources.c.id == upload_id, resources.c.kind == "pending")
            )


def add_resource(connection: Connection, project: str, resource: NewResource) -> None:
    body = resource.view.model_dump(mode="json")
    connection.execute(
        insert(resources).values(id=body["id"], project=project, kind=resource.kind, body=body)
    )


def _one(project: str, kind: str, resource_id: str) -> ColumnElement[bool]:
    return and_(resources.c.id == resource_id, resources.c.project == project, resources.c.kind == kind)


def _retire_uploads(connection: Connection, which: ColumnElement[bool]) -> list[str]:
    """Those that an unfinished job needs are spared."""
    locked = select(resources.c.id).where(which, resources.c.kind == "upload").with_for_update()
    needed = exists().where(needs.c.resource_id == resources.c.id, needs.c.job_id == jobs.c.id, ACTIVE)
    retire = update(resources).where(resources.c.id.in_(connection.scalars(locked).all()), ~needed)
    retired = connection.scalars(retire.values(kind="pending").returning(resources.c.id)).all()
    return forget(connection, files.c.owner.in_(retired))
