"""What only a real process shows: imports, signals, a terminal, and the long-running commands."""

import json
import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

from palmforge import Client
from palmforge.manifest import MANIFEST, read_dataset
from tests.support.servers import eventually, free_port

PALMFORGE = [sys.executable, "-m", "palmforge_service.cli"]


def imported_by(line):
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    code += "from palmforge_service.cli import main; main()"
    return set(
        subprocess.check_output([sys.executable, "-c", code, *line.split()], text=True)
        .splitlines()[-1]
        .split()
    )


def test_a_command_imports_only_what_it_needs(local):
    assert not imported_by("--help") & {"pydantic", "numpy", "sqlalchemy"}
    modules = imported_by("generate --method rpg --identities 1 --samples 1 --out palms")
    assert "onnxruntime" in modules and not modules & {"httpx", "fastapi", "torch", "celery", "tqdm"}


def test_a_failed_job_is_json_on_one_stream_and_one_line_on_the_other(local):
    Path("photos").mkdir()
    Path("photos", "a.jpg").write_text("not a photo")
    done = subprocess.run(
        [*PALMFORGE, "import", "photos", "--kind", "roi", "--json"], capture_output=True, text=True
    )
    job = json.loads(done.stdout)
    assert (done.returncode, job["status"]) == (1, "failed")
    assert done.stderr == f"palmforge: error: {job['error']['message']}\n"


def test_ctrl_c_on_a_terminal_is_graceful_and_the_same_command_goes_on(palmforge):
    line = "generate --method bezier --identities 10 --samples 150 --shard-size 100 --out palms"
    terminal, device = pty.openpty()
    termios.tcsetwinsize(device, (24, 100))
    with subprocess.Popen(
        [*PALMFORGE, *line.split(), "--json"],
        stdout=subprocess.PIPE,
        stderr=device,
        # A background run inherits SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(device)
        screen = b""
        while b"/1500" not in screen:
            screen += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # How a terminal says that it has closed.
            while chunk := os.read(terminal, 4096):
                screen += chunk
        assert (process.wait(), process.stdout.read()) == (130, b"")
    os.close(terminal)
    assert b"same command goes on" in screen and b"Traceback" not in screen
    assert not Path("palms", MANIFEST).exists()
    job = palmforge.json(line)
    assert sum(1 for _ in read_dataset(Path("palms"))) == job["progress"]["completed"] == 1500
    assert not list(Path("palms").glob(".*"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_serve_answers_and_stops_cleanly(local, stop):
    port = free_port()
    with subprocess.Popen(
        [*PALMFORGE, "serve", "--port", str(port)], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert f":{port}" in json.loads(server.stderr.readline())["message"]
            assert Client(f"http://127.0.0.1:{port}").model("starter-rpg").starter
        finally:
            server.send_signal(stop)
        assert "Traceback" not in server.stderr.read() and server.wait() == 0


def test_a_worker_runs_a_detached_job(local):
    assert "up to date" in local("migrate")
    job = local("generate --method bezier --identities 2 --samples 2 --detach").strip()
    with subprocess.Popen([*PALMFORGE, "worker", "synthesis"]) as worker:
        try:
            eventually(lambda: local.json(f"jobs show {job}")["status"] == "succeeded", "the worker", 60)
        finally:
            worker.terminate()
        assert worker.wait() == 0
