"""What the processes of one deployment share: who is alive, how much work waits, and whose turn it is."""

import secrets
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Row, Select, delete, func, or_, select, update

from palmforge.ledger.database import Database
from palmforge.ledger.jobs import ACTIVE
from palmforge.ledger.schema import Now, jobs, shared, tasks, workers


class Fleet:
    def __init__(self, database: Database) -> None:
        self._database = database

    def announce(self, worker: str, queues: Iterable[str], seconds: float) -> None:
        rows = [{"id": worker, "queue": queue, "alive_until": Now() + seconds} for queue in queues]
        insert = self._database.upsert(workers).values(rows)
        renewal = {"alive_until": insert.excluded.alive_until}
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=workers.primary_key, set_=renewal))

    def leave(self, worker: str) -> None:
        with self._database.write() as connection:
            connection.execute(
                delete(workers).where(or_(workers.c.id == worker, workers.c.alive_until < Now()))
            )

    def take_turn(self, chore: str, seconds: float) -> bool:
        """True for one caller in every period of so many seconds."""
        turn = update(shared).where(shared.c.name == chore, shared.c.due_at <= Now())
        with self._database.write() as connection:
            connection.execute(self._database.upsert(shared).values(name=chore).on_conflict_do_nothing())
            return bool(connection.execute(turn.values(due_at=Now() + seconds)).rowcount)

    def secret(self, name: str) -> str:
        """A random value, drawn by the first caller."""
        draw = self._database.upsert(shared).values(name=name, value=secrets.token_hex(32))
        with self._database.write() as connection:
            connection.execute(draw.on_conflict_do_nothing())
            return connection.execute(select(shared.c.value).where(shared.c.name == name)).scalar_one()

    def count_jobs(self) -> list[Row[Any]]:
        return self._count(select(jobs.c.kind, jobs.c.status))

    def count_completed(self) -> list[Row[Any]]:
        with self._database.read() as connection:
            return list(
                connection.execute(select(jobs.c.kind, func.sum(jobs.c.completed)).group_by(jobs.c.kind))
            )

    def count_tasks(self) -> list[Row[Any]]:
        open_tasks = tasks.c.state.in_(("ready", "running"))
        return self._count(
            select(jobs.c.queue, tasks.c.state).join_from(jobs, tasks).where(ACTIVE, open_tasks)
        )

    def count_workers(self) -> list[Row[Any]]:
        return self._count(select(workers.c.queue).where(workers.c.alive_until > Now()))

    def _count(self, groups: Select[Any]) -> list[Row[Any]]:
        with self._database.read() as connection:
            return list(
                connection.execute(groups.group_by(*groups.selected_columns).add_columns(func.count()))
            )
