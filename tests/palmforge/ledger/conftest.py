import pytest

from palmforge.ledger import Ledger
from palmforge.settings import Settings


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    url = None
    if request.param == "postgresql":
        url = request.getfixturevalue("servers").environment()["PALMFORGE_DATABASE_URL"]
    return Settings(data_dir=tmp_path, database_url=url, max_tries=3, retry_seconds=1e-9)


@pytest.fixture
def ledger(settings):
    opened = Ledger(settings)
    yield opened
    opened.database.close()
