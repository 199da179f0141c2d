"""Times whole commands, as a user would run them."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PALMFORGE = shutil.which("palmforge", path=Path(sys.executable).parent) or "palmforge"


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: bytes


def measure(*command: object, data_dir: Path) -> Cost:
    env = os.environ | {"PALMFORGE_DATA_DIR": str(data_dir)}
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, env=env) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, output)


def generate(method: str, identities: int, samples: int, out: Path, *flags: object, data_dir: Path) -> Cost:
    counts = ("--identities", identities, "--samples", samples, "--seed", 77)
    return measure(
        PALMFORGE, "generate", "--method", method, *counts, "--out", out, "--json", *flags, data_dir=data_dir
    )
