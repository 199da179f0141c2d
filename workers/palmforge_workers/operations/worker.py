"""The long-running worker and the migration, as plain functions for the command line."""

import logging
import signal
import threading
from collections.abc import Collection, Sequence
from contextlib import closing

from palmforge.errors import SettingsError
from palmforge.ledger import Ledger
from palmforge.logs import configure_logs
from palmforge.settings import Settings
from palmforge_models.checkup import Part, examine, expects_gpu
from palmforge_models.errors import DeviceError
from palmforge_models.training.launch import has_torch
from palmforge_workers.kinds import KINDS
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.executor import Executor, all_lanes
from palmforge_workers.runtime.kind import QUEUES

log = logging.getLogger(__name__)


def work(settings: Settings, queues: Sequence[str]) -> None:
    """Serve queues until SIGTERM: through Celery if there is a broker, and by polling the ledger if not."""
    queues = list(dict.fromkeys(queues))
    if not queues or not set(queues) <= set(QUEUES):
        raise SettingsError(f"Name one or more of the queues {', '.join(QUEUES)}.")
    configure_logs(settings)
    settings = require_device(settings, queues)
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


def require_device(settings: Settings, queues: Collection[str]) -> Settings:
    """Prove the GPU before taking work. Without it `cuda` refuses to start, and `auto` takes the CPU."""
    if not expects_gpu(settings.device):
        return settings
    for part in device_parts(queues):
        for finding in examine(part, "cuda"):
            if finding.ok:
                log.info("%s: %s", finding.name, finding.detail)
            elif settings.device == "cuda":
                raise SettingsError(finding.detail, code=DeviceError.code)
            else:
                log.warning("The CPU is used instead. %s", finding.detail)
                if not finding.unusable:  # It runs and is wrong, which a task would not notice.
                    return settings.model_copy(update={"device": "cpu"})
    return settings


def device_parts(queues: Collection[str]) -> list[Part]:
    """What these queues ask of a device. Training needs an extra, which only its own worker must have."""
    others = bool(set(queues) - {"training"})
    parts: dict[Part, bool] = {
        "inference": others,
        "training": "training" in queues and (has_torch() or not others),
    }
    return [part for part, wanted in parts.items() if wanted]
