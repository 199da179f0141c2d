"""Claims tasks and runs them. Embedded threads and Celery's processes both use this."""

import logging
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from palmforge.errors import PalmforgeError, UnavailableError, naming_a_full_disk
from palmforge.ledger import Claim, Lane
from palmforge.logs import about_job
from palmforge.resources import JobError
from palmforge_models.errors import DeviceError, GraphInterruptedError, ModelError, OutOfMemoryError
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kinds
from palmforge_workers.runtime.lease import Lease, Stopped
from palmforge_workers.runtime.sweep import remove_orphans, scratch_prefix
from palmforge_workers.runtime.workspace import Workspace

log = logging.getLogger(__name__)
# What a lane may take depends on what the others run, so they take turns.
_claiming = threading.Lock()


@dataclass
class Runner:
    backend: Backend
    kinds: Kinds
    workspace: Workspace
    lane: Lane
    shutting_down: Callable[[], bool]
    on_stall: Callable[[], None] = lambda: None
    on_broken_device: Callable[[DeviceError], None] | None = None
    """Ends the worker, whose task goes back uncounted. With none, no other is coming: the job fails."""

    def claim(self) -> Claim | None:
        tasks, worker = self.backend.ledger.tasks, self.workspace.id
        while not self.shutting_down() and (waiting := tasks.waiting(worker, self.lane)):
            with _claiming:
                if self.lane.stored_models:
                    waiting = tasks.waiting(worker, self.lane)
                if claim := tasks.claim(worker, waiting):
                    return claim
            time.sleep(0.01)  # Another worker is in the middle of taking the last one.
        return None

    def drain(self) -> None:
        """Run tasks until none is left."""
        first = True
        while claim := self.claim():
            # Each worker that finds work wakes one more, so a fan-out reaches all with few messages.
            if claim.is_part and first:
                self.backend.wake(self.kinds[claim.kind].queue)
            first = not claim.is_part
            self.run(claim)

    def run(self, claim: Claim) -> None:
        started = time.monotonic()
        with about_job(claim.job_id), Lease(self.backend, claim, self.shutting_down, self.on_stall) as lease:
            log.info("Task %d of a %s job began, attempt %d.", claim.number, claim.kind, claim.attempt)
            try:
                with naming_a_full_disk():
                    self._attempt(lease)
            except Exception as error:
                self._give_back(lease, error)
            else:
                log.info("Task %d ended after %.2f s.", claim.number, time.monotonic() - started)

    def _attempt(self, lease: Lease) -> None:
        claim = lease.claim
        kind = self.kinds[claim.kind]
        spec = kind.spec.parse(claim.input)
        with tempfile.TemporaryDirectory(
            prefix=scratch_prefix(claim), dir=self.workspace.scratch, ignore_cleanup_errors=True
        ) as scratch:
            lease.hurry = lambda: self._interrupt_graphs(claim, Path(scratch))
            context = Context(self.backend, self.workspace, lease, Path(scratch), self.lane)
            if kind.parts and claim.is_part:
                kind.parts.run(spec, context, claim.number - 1)
            else:
                step = kind.parts.finish if kind.parts and claim.number else kind.run
                context.result.output |= step(spec, context) or {}
        unused = lease.patiently(self.backend.ledger.tasks.commit, claim, context.result, lease.latest)
        if unused is None:
            raise Stopped
        self.backend.discard(unused)

    def _interrupt_graphs(self, claim: Claim, scratch: Path) -> None:
        from palmforge_models.sessions.confined import interrupt

        interrupt(scratch)
        for needed in self.backend.ledger.jobs.needs(claim.job_id):
            interrupt(self.workspace.models / needed)

    def _give_back(self, lease: Lease, error: Exception) -> None:
        claim, tasks = lease.claim, self.backend.ledger.tasks
        cause, final = _diagnose(error)
        if isinstance(error, DeviceError) and self.on_broken_device:
            log.error("This worker leaves. %s", error)
            self.on_broken_device(error)
            cause = None
        if cause:
            log.error("Task %d failed. %s", claim.number, cause.message, exc_info=None if final else error)
        else:
            log.info("Task %d stopped unfinished.", claim.number)
        # If the ledger is away, the lease runs out and the sweep does all this.
        with suppress(Stopped, UnavailableError):
            if claim.number == 0:
                lease.patiently(tasks.renew, claim, lease.latest)  # Its last progress may explain it.
            delay = lease.patiently(tasks.release, claim, cause, final)
            self.backend.wake_after(delay, self.kinds[claim.kind].queue)
            remove_orphans(self.backend, claim.prefix)


def _diagnose(error: Exception) -> tuple[JobError | None, bool]:
    """What to tell the user, and whether trying again is pointless."""
    if isinstance(error, Stopped | GraphInterruptedError):
        return None, False
    if isinstance(error, MemoryError):
        error = OutOfMemoryError("The worker ran out of memory. Give it more, or make the job smaller.")
    # A file name in a message can hold bytes that are not text.
    message = str(error).encode(errors="replace").decode()[:4000]
    if isinstance(error, ModelError):
        return JobError(code=error.code, message=message), error.final
    if isinstance(error, PalmforgeError):
        return JobError(code=error.code, message=message), not isinstance(error, UnavailableError)
    return JobError(code="internal_error", message=f"{type(error).__name__}: {message}"), False
