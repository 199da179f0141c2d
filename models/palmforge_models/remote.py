"""An object that lives in a process of its own, where it does not share the GIL.

`multiprocessing` cannot serve: a Celery task may not start its children, and they import the user's script.
"""

import os
import pickle
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from palmforge_models.errors import CrowdedError
from palmforge_models.machine import KEEP_FREED_MEMORY, die_first

_LENGTH = struct.Struct("<Q")
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", **KEEP_FREED_MEMORY}

type Ask = Callable[[Any], Any]
type Build = Callable[[Ask], object]


class _Left(Exception):
    """The process had been idle, and has gone."""


def _send(line: socket.socket, message: object) -> None:
    content = pickle.dumps(message)
    line.sendall(_LENGTH.pack(len(content)))
    line.sendall(content)


def _receive(line: socket.socket) -> Any:
    (length,) = _LENGTH.unpack(_read(line, _LENGTH.size))
    return pickle.loads(_read(line, length))


def _read(line: socket.socket, length: int) -> bytes:
    """Nearly always in one call, since each return waits for the GIL."""
    content = b""
    while len(content) < length:
        if not (more := line.recv(length - len(content), socket.MSG_WAITALL)):
            raise EOFError
        content += more
    return content


def _end(process: subprocess.Popen[bytes], line: socket.socket) -> None:
    process.kill()
    process.wait()
    line.close()


class Remote:
    """A process, for one thread. It starts at the first call, and ends with this object or when idle."""

    def __init__(self, idle_seconds: float = 30) -> None:
        self._idle_seconds = idle_seconds
        self._held: Build | None = None

    def call(self, build: Build, answer: Ask, method: str, *arguments: object) -> Any:
        """A method of `build(ask)`, whose calls of `ask` are answered here.

        The object is built again whenever `build` or the process is another, so it may keep only caches.
        """
        if self._held is None:
            self._start()
        try:
            kind, content = self._exchange((None if build is self._held else build, method, arguments))
            while kind == "ask":
                kind, content = self._exchange(answer(content))
            if kind == "error":
                raise content
            self._held = build
        except BaseException as error:
            self._held = None
            self._end()
            if not isinstance(error, _Left):
                raise
            return self.call(build, answer, method, *arguments)
        return content

    def _start(self) -> None:
        self._line, theirs = socket.socketpair()
        imports = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        with theirs:
            # In its own session it does not get the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(self._idle_seconds)],
                env=os.environ | _ENVIRONMENT | imports,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        threading.Thread(target=self._process.wait, daemon=True).start()  # An idle one leaves no zombie.
        self._end = weakref.finalize(self, _end, self._process, self._line)

    def _exchange(self, message: object) -> tuple[str, Any]:
        try:
            _send(self._line, message)
            return _receive(self._line)
        except EOFError, ConnectionError:
            status = self._process.wait()
        if status == -signal.SIGKILL:
            raise CrowdedError("A process of the worker was killed, most likely because memory ran out.")
        if status or self._held is None:
            raise RuntimeError(f"A process of the worker exited with status {status}.")
        raise _Left


def _serve(line: socket.socket, idle_seconds: float) -> None:
    def ask(question: object) -> Any:
        _send(line, ("ask", question))
        return _receive(line)

    target = None
    while target is None or select.select([line], [], [], idle_seconds)[0]:
        build, method, arguments = _receive(line)
        try:
            target = build(ask) if build else target
            reply = "result", getattr(target, method)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = "error", error
        _send(line, reply)


if __name__ == "__main__":
    die_first()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Its parent stops in good order, and then ends it.
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        _serve(socket.socket(fileno=0), float(sys.argv[1]))
