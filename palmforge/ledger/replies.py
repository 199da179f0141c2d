"""First answers, kept under their idempotency keys."""

from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, delete, insert, select

from palmforge.errors import InvalidRequestError
from palmforge.ledger.database import Database
from palmforge.ledger.schema import Now, replies


class Reply(NamedTuple):
    """An idempotency key, and a digest of the request that came with it."""

    project: str
    key: str
    digest: str


class Replies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def first(self, reply: Reply | None) -> dict[str, Any] | None:
        if reply is None:
            return None
        query = select(replies).where(replies.c.project == reply.project, replies.c.key == reply.key)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        if row and row.digest != reply.digest:
            raise InvalidRequestError(
                "This Idempotency-Key was first used with another request.", code="idempotency_key_reused"
            )
        return row.body if row else None

    def expire(self, age: float) -> None:
        with self._database.write() as connection:
            connection.execute(delete(replies).where(replies.c.created_at < Now() - age))


def remember(connection: Connection, reply: Reply | None, answer: BaseModel) -> None:
    """Raises `IntegrityError` if a twin request got there first."""
    if reply:
        connection.execute(insert(replies).values(**reply._asdict(), body=answer.model_dump(mode="json")))
