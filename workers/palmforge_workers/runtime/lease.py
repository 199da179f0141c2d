"""The heartbeat that keeps a task's lease, carries its progress and brings word to stop."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from typing import Any, Self

import tenacity

from palmforge.errors import PalmforgeError, UnavailableError
from palmforge.ledger import Claim, Report
from palmforge.resources import JobError
from palmforge_workers.runtime.backend import Backend

log = logging.getLogger(__name__)
# How long a task that can commit nothing more has to notice.
_REVOKED_SECONDS = 20


class Stopped(Exception):
    """The task leaves off unfinished. This is no failure, and the task goes back to its queue."""


class Lease:
    """`hurry` is called at each beat while a task that should stop goes on. `on_stall` gets rid of it."""

    def __init__(
        self, backend: Backend, claim: Claim, shutting_down: Callable[[], bool], on_stall: Callable[[], None]
    ) -> None:
        self.claim = claim
        self.latest = Report()
        self.hurry: Callable[[], None] = lambda: None
        # The job has stopped, or another attempt has the task, so not even a checkpoint would be kept.
        self.revoked = False
        self._tasks, self._settings = backend.ledger.tasks, backend.settings
        self._shutting_down, self._on_stall = shutting_down, on_stall
        # A ledger on a local file can be told often enough for a smooth progress bar.
        self._period = min(self._settings.lease_seconds / 4, 0.25 if backend.ledger.database.is_sqlite else 1)
        self._stop, self._ended = threading.Event(), threading.Event()
        self._heard_at = time.monotonic()
        self._thread = threading.Thread(target=self._beat, name="heartbeat", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def report(self, completed: int, total: int | None, details: dict[str, Any] | None) -> None:
        self._heard_at = time.monotonic()
        self.latest = Report(
            int(completed),
            self.latest.total if total is None else int(total),
            self.latest.details if details is None else deepcopy(details),
        )

    @property
    def stopping(self) -> bool:
        return self._stop.is_set()

    def should_stop(self) -> bool:
        """Asking is a sign of life."""
        self._heard_at = time.monotonic()
        return self.stopping

    def patiently[**P, T](self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Wait out a restart of the ledger or the storage, rather than throw finished work away."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(UnavailableError),
            stop=tenacity.stop_after_delay(self._settings.outage_seconds),
            wait=tenacity.wait_exponential(multiplier=0.1, max=3),
            before_sleep=self._before_retry,
            sleep=self._pause,
            reraise=True,
        )
        return retrying(call, *args, **kwargs)

    def _before_retry(self, state: tenacity.RetryCallState) -> None:
        error = state.outcome.exception() if state.outcome else None
        if self.should_stop():
            raise Stopped from error
        log.warning("Trying again. %s", error, extra={"job_id": self.claim.job_id})

    def _pause(self, seconds: float) -> None:
        self._stop.wait(seconds)

    def _beat(self) -> None:
        told, overstayed = Report(), 0.0
        while not self._ended.wait(self._period):
            report, was_stopping = self.latest, self.stopping
            if self._shutting_down():
                self._stop.set()  # The lease is still renewed, for the time that a checkpoint takes.
            try:
                if was_stopping:
                    self.hurry()
                if self.revoked:
                    if (overstayed := overstayed + self._period) > _REVOKED_SECONDS:
                        return self._on_stall()
                elif time.monotonic() - self._heard_at > self._settings.stall_seconds:
                    return self._give_up()
                elif not self._tasks.renew(self.claim, Report() if report is told else report):
                    self._revoke()
                told = report
            except PalmforgeError as error:
                log.warning("The lease was not renewed. %s", error, extra={"job_id": self.claim.job_id})
        return None

    def _revoke(self) -> None:
        self.revoked = True
        self._stop.set()

    def _give_up(self) -> None:
        message = f"A task gave no sign of life for {self._settings.stall_seconds:g} seconds."
        self._tasks.release(self.claim, JobError(code="stalled", message=message), final=True)
        self._revoke()
        with suppress(PalmforgeError):
            self.hurry()
        self._on_stall()
