"""Runs training in a process of its own, which reports in JSON lines. This module needs no torch.

The child stops, after a checkpoint, on reading a line, and exits at once when its input closes. So it never
outlives a killed worker.
"""

import importlib.util
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from palmforge_models.errors import InputError, ModelError
from palmforge_models.training.config import MODEL, Progress, Run

RUN_FILE = "run.json"
TRANSIENT = "transient"
"""The folder of what one launch must not find from the one before."""
_LOG = "trainer.log"
# Otherwise glibc unmaps every large tensor, and a fifth of a CPU step goes on faulting the pages back in.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
# By default a thread spins for milliseconds at each barrier, which is ruinous when the cores are shared.
_SPIN_BRIEFLY = {"GOMP_SPINCOUNT": "3000"}


def require_torch() -> None:
    if not importlib.util.find_spec("torch") or not importlib.util.find_spec("safetensors"):
        raise InputError("Training needs torch. Install Palmforge with its `train` extra.")


def start_process(run: Run, rank: int, world: int, **streams: Any) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", "palmforge_models.training.process"]
    # In its own session it does not get the terminal's Ctrl-C, and has time for its checkpoint.
    return subprocess.Popen(
        [*command, str(run.folder / RUN_FILE), str(rank), str(world)],
        bufsize=0,
        env=_KEEP_FREED_MEMORY | _SPIN_BRIEFLY | os.environ,
        stdin=subprocess.PIPE,
        start_new_session=True,
        **streams,
    )


def launch(run: Run, on_progress: Callable[[Progress], None], should_stop: Callable[[], bool]) -> bool:
    """True once the model is in `run.folder / MODEL`; False if it was stopped first."""
    shutil.rmtree(run.folder / TRANSIENT, ignore_errors=True)
    (run.folder / TRANSIENT).mkdir()
    (run.folder / RUN_FILE).write_text(run.model_dump_json(), encoding="utf-8")
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    stopping = False
    with (
        (run.folder / _LOG).open("wb") as log,
        start_process(run, 0, 0, stdout=subprocess.PIPE, stderr=log) as child,
    ):
        assert child.stdin and child.stdout
        threading.Thread(target=_forward, args=(os.dup(child.stdout.fileno()), lines), daemon=True).start()
        try:
            while True:
                if not stopping and should_stop() and child.poll() is None:
                    stopping = bool(child.stdin.write(b"stop\n"))
                try:
                    line = lines.get(timeout=0.2)
                except queue.Empty:
                    continue
                if not line:
                    break
                event = json.loads(line)
                if "error" in event:
                    raise _named_error(event["code"], event["error"])
                on_progress(Progress.model_validate(event))
            child.wait()
        finally:
            child.kill()
    if child.returncode:
        last_words = (run.folder / _LOG).read_text(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(f"The trainer exited with status {child.returncode}. {last_words}")
    return (run.folder / MODEL).is_dir()


def _forward(descriptor: int, lines: "queue.SimpleQueue[bytes]") -> None:
    """It has its own descriptor, since the launcher may close the pipe while this still reads."""
    with os.fdopen(descriptor, "rb") as buffered:
        for line in buffered:
            lines.put(line)
    lines.put(b"")


def _named_error(code: str, message: str) -> ModelError:
    return next((kind for kind in ModelError.__subclasses__() if kind.code == code), ModelError)(message)
