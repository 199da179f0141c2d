import os

import pytest

# Tests run two at a time, and libraries that each take every core would only slow one another.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

pytest_plugins = ["tests.support.servers", "tests.support.deployment"]


@pytest.fixture(scope="session", autouse=True)
def _no_data_in_the_home_folder(tmp_path_factory):
    os.environ["PALMFORGE_DATA_DIR"] = str(tmp_path_factory.mktemp("data-home"))
