"""Runs training in a process of its own, which reports in JSON lines. This module needs no torch.

The child stops, after a checkpoint, on reading a line. It dies with its parent, so it never outlives a killed
worker.
"""

import importlib.util
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Literal

from palmforge_models.errors import FrozenError, InputError, ModelError, OutOfMemoryError
from palmforge_models.machine import (
    KEEP_FREED_MEMORY,
    die_with_parent,
    kills_for_memory,
    memory_is_nearly_out,
)
from palmforge_models.training.config import MODEL, Progress, Run

TRANSIENT = "transient"
"""The folder of what one launch must not find from the one before."""
LESS_MEMORY = "Lower `batch_size`, or give the worker more."
FROZEN_SECONDS = 60
"""A trainer that is not heard from for so long is killed. So is one that takes as long to stop."""
_KILLED = f"Training ran out of memory, and was killed. {LESS_MEMORY}"
_POLL_SECONDS = 0.2
_LOG = "trainer.log"
# By default a thread spins for milliseconds at each barrier, which is ruinous when the cores are shared.
_SPIN_BRIEFLY = {"GOMP_SPINCOUNT": "3000"}


def has_torch() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "safetensors")))


def require_torch() -> None:
    if not has_torch():
        raise InputError("Training needs torch. Install Palmforge with its `train` extra.")


def start_process(run: Run, rank: int, world: int, **options: Any) -> subprocess.Popen[bytes]:
    transient = run.folder.absolute() / TRANSIENT
    request = transient / f"run-{rank}.json"
    request.write_text(run.model_dump_json(), encoding="utf-8")
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "palmforge_models.training.process",
            str(rank),
            str(world),
            str(request),
        ],
        bufsize=0,
        env=KEEP_FREED_MEMORY | _SPIN_BRIEFLY | os.environ,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=die_with_parent,
        **options,
    )


def launch(
    run: Run,
    on_progress: Callable[[Progress], None],
    should_stop: Callable[[], bool | Literal["now", "soon"] | None],
) -> bool:
    """True once the model is in `run.folder / MODEL`; False if it was stopped first.

    It is stopped after a checkpoint, unless `should_stop` says `now`.
    """
    shutil.rmtree(run.folder / TRANSIENT, ignore_errors=True)
    (run.folder / TRANSIENT).mkdir()
    kills = kills_for_memory()
    # In its own session it does not get the terminal's Ctrl-C, and has time for its checkpoint.
    with (
        (run.folder / _LOG).open("wb") as log,
        start_process(run, 0, 0, stderr=log, start_new_session=True) as child,
    ):
        try:
            for event in _events(child, should_stop):
                if "error" in event:
                    raise _named_error(event["code"], event["error"])
                if event.get("status") == -signal.SIGKILL and kills_for_memory() > kills:
                    raise OutOfMemoryError(_KILLED)
                if "status" in event:
                    last_words = (run.folder / _LOG).read_text(errors="replace").strip().rpartition("\n")[2]
                    raise RuntimeError(f"The trainer exited with status {event['status']}. {last_words}")
                on_progress(Progress.model_validate(event))
        finally:
            with suppress(ProcessLookupError):  # With its other ranks and their loaders.
                os.killpg(child.pid, signal.SIGKILL)
    return (run.folder / MODEL).is_dir()


def _events(child: subprocess.Popen[bytes], should_stop: Callable[[], object]) -> Iterator[dict[str, Any]]:
    """Time is counted in polls, so that a machine that was paused does not blame its trainer."""
    assert child.stdin and child.stdout
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_forward, args=(os.dup(child.stdout.fileno()), lines), daemon=True).start()
    silent = stopping = 0.0
    while (stop := should_stop()) != "now" and stopping < FROZEN_SECONDS:
        if memory_is_nearly_out():
            raise OutOfMemoryError(_KILLED)
        if stop and not stopping:
            stopping = _POLL_SECONDS
            with suppress(BrokenPipeError):
                child.stdin.write(b"stop\n")
        try:
            line, silent = lines.get(timeout=_POLL_SECONDS), 0
        except queue.Empty:
            silent, stopping = silent + _POLL_SECONDS, stopping and stopping + _POLL_SECONDS
            if silent > FROZEN_SECONDS:
                raise FrozenError(f"The trainer was frozen for {FROZEN_SECONDS:g} seconds.") from None
            # Its loaders can keep the pipe open after it has died.
            line = b"" if silent > 1 and child.poll() is not None else b"\n"
        if not line.endswith(b"\n"):
            if child.wait():
                yield {"status": child.returncode}
            return
        if line.strip():
            yield json.loads(line)


def _forward(descriptor: int, lines: queue.SimpleQueue[bytes]) -> None:
    """It has its own descriptor, since the launcher may close the pipe while this still reads."""
    with os.fdopen(descriptor, "rb") as buffered:
        for line in buffered:
            lines.put(line)
    lines.put(b"")


def _named_error(code: str, message: str) -> Exception:
    kind = next((kind for kind in ModelError.__subclasses__() if kind.code == code), None)
    return kind(message) if kind else ModelError(message) if code else RuntimeError(message)
