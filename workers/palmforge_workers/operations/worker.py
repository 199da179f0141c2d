"""The long-running worker and the migration, as plain functions for the command line."""

import signal
import threading
from collections.abc import Collection, Sequence
from contextlib import closing

from palmforge.errors import SettingsError
from palmforge.ledger import Ledger
from palmforge.logs import configure_logs
from palmforge.settings import Settings
from palmforge_models.card import GRAPH
from palmforge_models.errors import DeviceError
from palmforge_models.sessions import open_session
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds import KINDS
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.executor import Executor, all_lanes
from palmforge_workers.runtime.kind import QUEUES


def work(settings: Settings, queues: Sequence[str]) -> None:
    """Serve queues until SIGTERM: through Celery if there is a broker, and by polling the ledger if not."""
    queues = list(dict.fromkeys(queues))
    if not queues or not set(queues) <= set(QUEUES):
        raise SettingsError(f"Name one or more of the queues {', '.join(QUEUES)}.")
    configure_logs(settings)
    require_device(settings, queues)
    with closing(Backend(settings)) as backend:
        if backend.broker:
            from palmforge_workers.runtime.cluster import run_celery_worker

            run_celery_worker(backend, KINDS, queues)
            return
        stopped = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: stopped.set())
        with Executor(backend, KINDS, all_lanes(queues), queues) as executor:
            stopped.wait()
        executor.raise_for_device()


def migrate(settings: Settings) -> None:
    """Create the ledger, or bring it up to date."""
    with closing(Ledger(settings).database) as database:
        database.migrate()


def require_device(settings: Settings, queues: Collection[str]) -> None:
    """Refuse to start without the CUDA that was asked for, rather than fail every job that comes."""
    if settings.device != "cuda":
        return
    try:
        if set(queues) - {"training"}:
            open_session(next(iter(STARTERS.values())) / GRAPH, "cuda")
    except DeviceError as error:
        raise SettingsError(str(error), code=error.code) from error
    if list(queues) == ["training"]:
        import torch

        if not torch.cuda.is_available():
            message = (
                "CUDA was requested, but torch cannot use it. Check the GPU, its driver and torch's build."
            )
            raise SettingsError(message, code=DeviceError.code)
