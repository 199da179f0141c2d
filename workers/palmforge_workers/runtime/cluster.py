"""A Celery worker. Its one child process runs tasks; the main process sweeps and keeps the quick lanes."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import cache, partial
from importlib import import_module
from typing import Any

from celery import Celery, shared_task, signals
from celery.worker import state
from celery.worker.control import control_command

from palmforge.errors import UnavailableError
from palmforge.ledger import Lane
from palmforge.logs import configure_logs
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.broker import WAKE, WORK, celery_app
from palmforge_workers.runtime.executor import Executor, leave, quick_lanes
from palmforge_workers.runtime.kind import Kinds
from palmforge_workers.runtime.runner import Runner
from palmforge_workers.runtime.sweep import recover
from palmforge_workers.runtime.workspace import Workspace

log = logging.getLogger(__name__)


def run_celery_worker(backend: Backend, kinds: Kinds, queues: Sequence[str]) -> None:
    # OpenCV rewrites sys.path while it loads. If a lane loaded it, a child spawned meanwhile could not start.
    import_module("cv2")
    main = Lane(queues)

    def wake_if_idle() -> None:
        """Makes up for lost messages. A busy worker sends none, so messages cannot pile up."""
        for queue in () if state.active_requests else queues:
            if backend.ledger.tasks.waiting(executor.workspace.id, Lane([queue])):
                backend.wake(queue)

    def shut_down(**_: Any) -> None:
        executor.workspace.ask_to_stop()
        executor.stop()

    executor = Executor(backend, kinds, quick_lanes(queues), queues, wake_if_idle)
    app = celery_app(backend.settings)
    # The child is spawned with a copy of the app's configuration.
    app.conf.update(imports=[__name__], palmforge=(backend.settings, kinds, executor.workspace.id, main))
    control_command(name=WAKE)(lambda _: executor.wake())
    signals.worker_shutting_down.connect(shut_down)
    # Built before any thread can send a hint: both import `celery.events`, and at once they would deadlock.
    worker = app.Worker(
        hostname=f"{executor.workspace.id}@{socket.gethostname()}",
        queues=list(queues),
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    with executor:
        worker.start()
    executor.raise_for_device()


@signals.setup_logging.connect
def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone if anything listens to this."""


@cache
def _child_backend(app: Celery) -> Backend:
    configure_logs(app.conf.palmforge[0])
    return Backend(app.conf.palmforge[0])


@shared_task(name=WORK, bind=True)
def work(task: Any) -> None:
    """Run whatever the ledger has for this worker's queues."""
    settings, kinds, worker_id, lane = task.app.conf.palmforge
    workspace, terminated = Workspace(settings.data_dir, worker_id).child(), threading.Event()
    runner = Runner(
        _child_backend(task.app),
        kinds,
        workspace,
        lane,
        shutting_down=lambda: terminated.is_set() or workspace.asked_to_stop,
        on_stall=lambda: os._exit(1),  # Celery starts a new child.
        on_broken_device=partial(leave, workspace, os.getppid()),
    )
    # Some supervisors signal the whole process group, which must not skip the checkpoint.
    previous = signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    try:
        with closing(workspace):
            workspace.open()
            recover(runner.backend, workspace)  # Its predecessor may have died of the task.
            runner.drain()
    except UnavailableError as error:
        log.warning("%s", error)
    finally:
        signal.signal(signal.SIGTERM, previous)
