"""Runs lanes and housekeeping on threads.

The embedded deployment is nothing else. A Celery worker has one for its quick lanes, and a gateway one
with no lanes.
"""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Self

from palmforge.errors import DiskFullError, PalmforgeError, SettingsError, UnavailableError
from palmforge.ledger import Lane, Pace
from palmforge_models.errors import DeviceError
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.kind import Kinds
from palmforge_workers.runtime.runner import Runner
from palmforge_workers.runtime.sweep import recover, tidy
from palmforge_workers.runtime.workspace import Workspace

log = logging.getLogger(__name__)
_POLL_SECONDS = 1
_STOP_SECONDS = 60


def quick_lanes(queues: Collection[str]) -> list[Lane]:
    """Small jobs have a lane that opens when the main lanes are busy, and previews have three.

    One is for the starters. A project's own model may be slow, so a project gets one of the others at a time.
    """
    if "synthesis" not in queues:
        return []
    previews = [Lane(["synthesis"], [Pace.INSTANT], stored_models=stored) for stored in (False, True, True)]
    return [*previews, Lane(["synthesis"], [Pace.SMALL], waited=2)]


def all_lanes(queues: Collection[str]) -> list[Lane]:
    return [*(Lane([queue]) for queue in queues), *quick_lanes(queues)]


def leave(workspace: Workspace, pid: int, error: DeviceError) -> None:
    """End a worker whose device has broken. CUDA does not recover within a process."""
    first = not workspace.asked_to_stop
    workspace.ask_to_stop(" ".join(str(error).split()))
    if first:
        os.kill(pid, signal.SIGTERM)


class Executor:
    """`queues` are announced as served. `on_sweep` runs after each sweep for lost tasks.

    One that serves queues sends its own process SIGTERM if its device breaks.
    """

    def __init__(
        self,
        backend: Backend,
        kinds: Kinds,
        lanes: Sequence[Lane] = (),
        queues: Collection[str] = (),
        on_sweep: Callable[[], None] = lambda: None,
    ) -> None:
        self._backend, self._lanes, self._queues, self._on_sweep = backend, lanes, queues, on_sweep
        self._kinds = kinds
        self.workspace = Workspace(backend.settings.data_dir)
        # Set whenever a lane runs out of work.
        self.idle = threading.Event()
        # Set when even the failure of a task could not be written down.
        self.disk_full: DiskFullError | None = None
        self._fault = ""
        self._period = min(backend.settings.lease_seconds / 2, 5)
        self._ledger_was_away = False
        self._stopping = threading.Event()
        self._bells: list[threading.Event] = []
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self.workspace.open()
        self._backend.listeners.append(self.wake)
        self._guarded(self._sweep)
        self._repeat("sweep", self._sweep, self._period, threading.Event())
        self._repeat("tidy", self._tidy, min(self._backend.settings.tidy_seconds, 30), threading.Event())
        for lane in self._lanes:
            self._start_lane(lane)
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._backend.listeners.remove(self.wake)
        with suppress(PalmforgeError):
            self._backend.ledger.fleet.leave(self.workspace.id)
        self._fault = self.workspace.fault
        self.workspace.close()

    def stop(self) -> None:
        """Have running tasks checkpoint and hand themselves back. Returns at once."""
        self._stopping.set()
        for bell in self._bells:
            bell.set()

    def raise_for_device(self) -> None:
        """After it has ended: raise if a broken device was why."""
        if self._fault:
            raise SettingsError(f"{self._fault} `palmforge doctor` may say more.", code=DeviceError.code)

    def wake(self, *_: object) -> None:
        for bell, thread in zip(self._bells, self._threads, strict=False):
            if thread.name == "lane":
                bell.set()

    def _start_lane(self, lane: Lane) -> None:
        stalled = threading.Event()

        def replace() -> None:  # A thread cannot be killed, so a stuck one is given a successor.
            stalled.set()
            self._start_lane(lane)

        def give_up(error: DeviceError) -> None:
            self.stop()
            leave(self.workspace, os.getpid(), error)

        def drain() -> None:
            runner.drain()
            self.idle.set()

        runner = Runner(
            self._backend,
            self._kinds,
            self.workspace,
            lane,
            lambda: self._stopping.is_set() or stalled.is_set(),
            replace,
            give_up if self._queues else None,
        )
        bell = threading.Event()
        bell.set()
        self._repeat("lane", drain, min(self._period, _POLL_SECONDS), bell)

    def _repeat(self, name: str, work: Callable[[], None], seconds: float, bell: threading.Event) -> None:
        def loop() -> None:
            while not self._stopping.is_set():
                bell.wait(seconds)
                bell.clear()
                if not self._stopping.is_set():
                    self._guarded(work)

        thread = threading.Thread(target=loop, name=name, daemon=True)
        self._bells.append(bell)
        self._threads.append(thread)
        thread.start()

    def _sweep(self) -> None:
        ledger = self._backend.ledger
        try:
            if self._queues:
                ledger.fleet.announce(self.workspace.id, self._queues, max(3 * self._period, 5))
            if self._ledger_was_away:  # No lease could be renewed, so live workers get one period to do it.
                ledger.database.check()
            else:
                recover(self._backend, self.workspace)
        except UnavailableError:
            self._ledger_was_away = True
            raise
        self._ledger_was_away = False
        self._on_sweep()
        (self._backend.settings.data_dir / "heartbeat").touch()  # For a readiness probe.

    def _tidy(self) -> None:
        if self._backend.ledger.fleet.take_turn("tidy", self._backend.settings.tidy_seconds):
            tidy(self._backend)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except PalmforgeError as error:
            if isinstance(error, DiskFullError):
                self.disk_full = error
            log.warning("%s", error)
        except Exception:
            log.exception("A background thread met an error, and carries on.")
