"""Connections, transactions and the schema's version."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Table, create_engine, event, exc, inspect, make_url, text

from palmforge.errors import DiskFullError, SettingsError, UnavailableError
from palmforge.ledger.reserve import Reserve
from palmforge.ledger.schema import REVISION, metadata
from palmforge.settings import Settings

_MIGRATION_LOCK = 0x70616C6D
_MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    """Connects at first use, and then brings the schema up to date."""

    def __init__(self, settings: Settings) -> None:
        self._url = url = _url(settings)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._current = False
        self._reserve = Reserve(Path(url.database or "")) if self.is_sqlite else None
        # A frozen process must not keep others waiting on its row locks.
        patience = int(1000 * min(10, max(2, settings.lease_seconds)))
        self._begin = (
            "BEGIN IMMEDIATE"
            if self.is_sqlite
            else f"BEGIN; SET LOCAL idle_in_transaction_session_timeout = {patience}"
        )
        self.engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",  # A read is one statement; `write` begins its own transaction.
            connect_args={"timeout": 30} if self.is_sqlite else _postgresql_options(url),
            pool_pre_ping=not self.is_sqlite,
            pool_timeout=10,
            hide_parameters=True,
            json_serializer=_to_json,
            json_deserializer=from_json,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        if not self._current:
            self.migrate()
        with self._connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. If PostgreSQL ends it, as in a deadlock, that is an `UnavailableError`."""
        if not self._current:
            self.migrate()
        with self._connect_to_write() as connection:
            connection.exec_driver_sql(self._begin)
            yield connection
            connection.commit()

    def upsert(self, table: Table) -> Any:
        """An INSERT that takes `on_conflict_*`, which both dialects spell alike."""
        return import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}").insert(table)

    def check(self) -> None:
        with self.read() as connection:
            connection.execute(text("SELECT 1"))

    def migrate(self) -> None:
        """Safe to run from many processes at once."""
        if self.is_sqlite and self._url.database:
            Path(self._url.database).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._connect_to_write() as connection:
            if _revision(connection) != REVISION:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN")
                if not self.is_sqlite:
                    connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
                if _revision(connection) is None:
                    _create(connection)
                else:
                    upgrade(connection)
                connection.commit()
        self._current = True

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connect_to_write(self) -> Iterator[Connection]:
        with self._reserve.lent() if self._reserve else nullcontext() as short, self._connect() as connection:
            yield connection
            if short:  # The log gives its space back.
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            reason = getattr(cause, "sqlite_errorname", None) or type(cause).__name__
            if reason in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "DiskFull"):
                raise DiskFullError from error
            raise UnavailableError(f"The ledger cannot be reached ({reason}).") from error


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command, config, util

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(alembic, revision)
    except util.CommandError as error:
        raise SettingsError("The ledger was written by a later release. Upgrade Palmforge.") from error


def _create(connection: Connection) -> None:
    """A new ledger skips Alembic, whose import would slow a first command. A test keeps the two equal."""
    metadata.create_all(connection, checkfirst=False)
    connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
    connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISION})


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _to_json(value: Any) -> str:
    """A diverged loss becomes null, and NumPy's numbers become Python's."""
    return to_json(value, inf_nan_mode="null", fallback=lambda number: number.tolist()).decode()


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir.absolute() / "ledger.db"))
    refusal = SettingsError("PALMFORGE_DATABASE_URL must be a postgresql:// URL or a sqlite:/// file.")
    try:
        url = make_url(settings.database_url.get_secret_value())
    except exc.ArgumentError, ValueError:
        raise refusal from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise refusal
    return url


def _postgresql_options(url: URL) -> dict[str, int | None]:
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": 20_000, "keepalives_idle": 20}
    # Behind PgBouncer, the next transaction may reach a server that never saw a prepared statement.
    return {"prepare_threshold": None} | {
        name: value for name, value in timeouts.items() if name not in url.query
    }


def _configure_sqlite(connection: Any, _: Any) -> None:
    # Without the last, the names of deleted photos would stay in the file's free pages.
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
