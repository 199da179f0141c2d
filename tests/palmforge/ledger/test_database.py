from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, text

from palmforge.errors import SettingsError, UnavailableError
from palmforge.ledger import Lane
from palmforge.ledger.database import Database, upgrade
from palmforge.ledger.schema import REVISION, jobs, metadata
from palmforge.settings import Settings
from tests.support.servers import free_port

OLD_JOB = {"project": "p", "kind": "synthesis", "queue": "synthesis", "pace": 2, "input": {"seed": 1}}


def test_the_migrations_make_the_tables_that_a_new_ledger_has(ledger):
    with ledger.database.engine.connect() as connection:
        upgrade(connection)
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


def test_a_ledger_of_the_first_release_keeps_its_tasks(ledger):
    with ledger.database.engine.connect() as connection:
        upgrade(connection, "0001")
        connection.execute(insert(jobs), {"id": "job-1", **OLD_JOB})
        columns = "job_id, number, state, attempt, failures, progressed, completed, due_at"
        connection.execute(
            text(f"INSERT INTO tasks ({columns}) VALUES ('job-1', 0, 'ready', 3, 1, false, 0, 0)")
        )
    task = ledger.tasks.claim("w", ledger.tasks.waiting("w", Lane(["synthesis"])))
    assert (task.job_id, task.input, task.attempt) == ("job-1", {"seed": 1}, 4)
    assert ledger.tasks.expire("w") == 1
    with ledger.database.read() as connection:
        assert connection.execute(text("SELECT failures, losses FROM tasks")).all() == [(1, 1)]


def test_many_processes_can_create_one_ledger_at_once(settings):
    def revision(_):
        with closing(Database(settings)) as database, database.read() as connection:
            return connection.scalars(text("SELECT * FROM alembic_version")).all()

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(revision, range(6))) == [[REVISION]] * 6


def test_a_ledger_of_a_later_release_is_refused(ledger):
    with ledger.database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SettingsError, match="later release"):
        ledger.database.migrate()


def test_a_failed_transaction_leaves_nothing(ledger):
    with pytest.raises(ZeroDivisionError), ledger.database.write() as connection:
        connection.execute(text("INSERT INTO shared VALUES ('a', 'b', 0)"))
        raise ZeroDivisionError
    assert ledger.fleet.secret("a") != "b"


def test_one_process_gets_each_turn(ledger):
    assert [ledger.fleet.take_turn("tidy", 60) for _ in range(3)] == [True, False, False]


def test_a_server_that_is_away_is_named_without_its_password():
    database = Database(Settings(database_url=f"postgres://me:hunter2@127.0.0.1:{free_port()}/a"))
    with pytest.raises(UnavailableError, match="ledger cannot be reached") as refusal:
        database.check()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("url", ["mysql://a/b", "sqlite://", "nonsense"])
def test_other_databases_are_refused(url):
    with pytest.raises(SettingsError, match="PALMFORGE_DATABASE_URL"):
        Database(Settings(database_url=url))
