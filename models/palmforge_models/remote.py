"""An object that lives in a process of its own, where it does not share the GIL.

`multiprocessing` cannot serve: a Celery task may not start its children, and they import the user's script.
"""

import functools
import os
import pickle
import select
import signal
import socket
import struct
import subprocess
import sys
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from palmforge_models.errors import CrowdedError
from palmforge_models.machine import KEEP_FREED_MEMORY, die_first

_IDLE_SECONDS = 30
_LENGTH = struct.Struct("<Q")
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", **KEEP_FREED_MEMORY}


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


def _end(process: "subprocess.Popen[bytes]", line: socket.socket) -> None:
    process.kill()
    process.wait()
    line.close()


class Remote:
    """Calls the methods of `build(ask)`, for one thread. Its calls of `ask` are answered here, by `answer`.

    The process ends with this object, or when it has been idle for a while. The next call starts another,
    so the object may keep nothing but caches.
    """

    def __init__(self, build: Callable[[Callable[[Any], Any]], object], answer: Callable[[Any], Any]) -> None:
        self._build, self._answer = build, answer
        self._start()

    def call(self, method: str, *arguments: object) -> Any:
        if not self._end.alive:
            self._start()
        try:
            kind, content = self._exchange((method, arguments))
            while kind == "ask":
                kind, content = self._exchange(self._answer(content))
        except BaseException:  # It may be waiting for an answer.
            self._end()
            raise
        if kind == "idle":
            self._end()
            return self.call(method, *arguments)
        if kind == "error":
            raise content
        return content

    def _start(self) -> None:
        self._line, theirs = socket.socketpair()
        with theirs:
            # In its own session it does not get the terminal's Ctrl-C.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | _ENVIRONMENT,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self._end = weakref.finalize(self, _end, self._process, self._line)
        _send(self._line, self._build)

    def _exchange(self, message: object) -> tuple[str, Any]:
        try:
            _send(self._line, message)
            return _receive(self._line)
        except (EOFError, ConnectionError):
            status = self._process.wait()
        if status == -signal.SIGKILL:
            raise CrowdedError("A process of the worker was killed, most likely because memory ran out.")
        if status:
            raise RuntimeError(f"A process of the worker exited with status {status}.")
        return "idle", None


def _serve(line: socket.socket) -> None:
    def ask(question: object) -> Any:
        _send(line, ("ask", question))
        return _receive(line)

    build = _receive(line)
    target = functools.cache(lambda: build(ask))
    with suppress(Exception):  # While the parent prepares its first call, which will hear of any failure.
        target()
    while select.select([line], [], [], _IDLE_SECONDS)[0]:
        method, arguments = _receive(line)
        try:
            reply = "result", getattr(target(), method)(*arguments)
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = "error", error
        _send(line, reply)


if __name__ == "__main__":
    die_first()
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        _serve(socket.socket(fileno=0))
