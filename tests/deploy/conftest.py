import os
import sys
from pathlib import Path

import pytest

from tests.support.servers import Process


@pytest.fixture
def start(tmp_path):
    """Starts what a container would run, here, with only its own environment and a folder for /data."""
    started = []

    def start(name, program, arguments, environment):
        data = tmp_path / name
        data.mkdir()

        def moved(text):
            return f"{data}{text.removeprefix('/data')}" if text.startswith("/data") else text

        env = {name: moved(value) for name, value in environment.items()}
        env |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(data)}
        process = Process([program, *map(moved, arguments)], tmp_path / f"{name}.log", env=env, cwd=data)
        process.environment = env
        started.append(process)
        return process.start()

    yield start
    for process in started:
        process.kill()
