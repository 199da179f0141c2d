from contextlib import ExitStack

import pytest

from palmforge.ledger import Ledger
from palmforge.settings import Settings


@pytest.fixture(params=["sqlite", "postgresql", "pgbouncer"])
def settings(request, tmp_path):
    with ExitStack() as stack:
        url = None
        if request.param != "sqlite":
            servers = request.getfixturevalue("servers")
            url = servers.environment()["PALMFORGE_DATABASE_URL"]
        if request.param == "pgbouncer":
            url = stack.enter_context(servers.pooled(url))
        yield Settings(data_dir=tmp_path, database_url=url, max_tries=3, retry_seconds=1e-9)


@pytest.fixture
def ledger(settings):
    opened = Ledger(settings)
    yield opened
    opened.database.close()
