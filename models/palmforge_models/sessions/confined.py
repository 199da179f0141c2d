"""Sessions whose graph runs in a process of its own, under its folder's limits.

The process serves several channels, so that threads can run the graph at once. It ends with its session, or
when it has been idle for a while, and then the next run starts another.
"""

import os
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from palmforge_models.errors import GraphInterruptedError, InputError, ModelError
from palmforge_models.machine import allowed_cores, memory_in_use
from palmforge_models.sessions.base import Device, Feed, Session
from palmforge_models.sessions.limits import Limits

_MOST_CHANNELS = 16
_WATCH_SECONDS = 0.02
_sessions: weakref.WeakValueDictionary[tuple[Path, Device], ConfinedSession] = weakref.WeakValueDictionary()
_opening = threading.Lock()


class _Retired(Exception):
    """The process was ended for a reason that is not the graph's, so the run can be made again."""


class _Suspect(Exception):
    """The run failed, though it might not have if it had been alone in a new process."""

    def __init__(self, error: ModelError) -> None:
        self.error = error


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


class _Process:
    def __init__(self, path: Path, device: Device, channels: int) -> None:
        self._limits, self._most_memory = Limits.of(path.parent), sys.maxsize
        self._ended_by: Exception | None = None
        ours, theirs = zip(*(Pipe() for _ in range(channels + 1)), strict=True)
        descriptors = [end.fileno() for end in theirs]
        module = "palmforge_models.sessions.process"
        # It is told no secrets. In its own session it does not get the terminal's Ctrl-C.
        env = {name: text for name, text in os.environ.items() if not name.startswith(("PALMFORGE_", "AWS_"))}
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(path), device, *map(str, descriptors)],
            env=env | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=descriptors,
            start_new_session=True,
        )
        self._kill = weakref.finalize(self, _kill, self._popen)
        for end in theirs:
            end.close()
        self._control, self._free = ours[0], SimpleQueue[Connection]()
        for channel in ours[1:]:
            self._free.put(channel)

    def load(self) -> tuple[Any, ...]:
        """The graph's inputs and outputs, and whether it is on CUDA."""
        self._most_memory = self._exchange(self._control, None) + self._limits.memory_bytes
        return self._exchange(self._control, None)

    def run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        channel = self._free.get()
        try:
            return self._exchange(channel, (outputs, dict(feed)))
        finally:
            self._free.put(channel)

    @property
    def alive(self) -> bool:
        return self._ended_by is None and self._popen.poll() is None

    def end(self, cause: Exception) -> None:
        """Runs that are under way raise `cause`."""
        self._ended_by = self._ended_by or cause
        self._kill()

    def _exchange(self, channel: Connection, request: Any) -> Any:
        try:
            if request:
                channel.send(request)
            # The process's own limit does not bind on CUDA, which maps more than it ever uses.
            while not channel.poll(_WATCH_SECONDS):
                if memory_in_use(self._popen.pid) > self._most_memory:
                    self.end(_Suspect(self._limits.over_memory()))
            reply = channel.recv()
        except EOFError, OSError:
            raise self._cause() from None
        except BaseException:  # Its answer would otherwise reach the channel's next user.
            self.end(_Retired())
            raise
        if isinstance(reply, ModelError):
            raise _Suspect(reply)
        return reply

    def _cause(self) -> Exception:
        status = self._popen.wait()
        if self._ended_by or status == 0:
            return self._ended_by or _Retired()
        if status == -signal.SIGXCPU:
            return self._limits.over_time()
        if status == -signal.SIGKILL:
            return _Suspect(self._limits.over_memory())
        return _Suspect(InputError(f"The model crashed the process that ran it, with status {status}."))


class ConfinedSession(Session):
    def __init__(self, path: Path, device: Device) -> None:
        self._path, self._device = path, device
        self._channels = min(allowed_cores(), _MOST_CHANNELS)
        self._starting = threading.Lock()
        self._process: _Process | None = None

    def run(self, outputs: Sequence[str] | None, feed: Feed) -> list[np.ndarray]:
        doubted = False
        while True:
            process = self.started()
            try:
                return process.run(outputs, feed)
            except _Retired:
                continue
            except _Suspect as suspect:
                # Other runs may have taken its memory, and a new process finds out a broken GPU.
                self._channels = 1
                process.end(_Retired())
                if doubted:
                    raise suspect.error from None
                doubted = True

    def started(self) -> _Process:
        with self._starting:
            while self._process is None or not self._process.alive:
                self._process = process = _Process(self._path, self._device, self._channels)
                try:
                    super().__init__(*process.load())
                except _Retired:
                    continue
                except _Suspect as suspect:
                    process.end(_Retired())
                    raise suspect.error from None
            return self._process

    def end(self, cause: Exception) -> None:
        if process := self._process:
            process.end(cause)


def open_confined(path: Path, device: Device) -> Session:
    with _opening:
        session = _sessions.setdefault((path, device), ConfinedSession(path, device))
    session.started()
    return session


def interrupt(folder: Path) -> None:
    """Kill the processes of the graphs under a folder. Runs under way raise `GraphInterruptedError`."""
    with _opening:
        sessions = [session for (path, _), session in _sessions.items() if path.is_relative_to(folder)]
    for session in sessions:
        session.end(GraphInterruptedError("The model's run was interrupted."))
