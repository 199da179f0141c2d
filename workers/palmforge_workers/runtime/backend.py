"""The ledger, the storage and the way to wake workers, as the settings choose them."""

import logging
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from palmforge.errors import UnavailableError
from palmforge.ledger import Ledger, Pace
from palmforge.settings import Settings
from palmforge.storage import open_storage
from palmforge_models.starters import STARTERS

log = logging.getLogger(__name__)


class Backend:
    """One for each process. It connects at first use."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.ledger = Ledger(settings)
        self.storage = open_storage(settings)
        # Models that are folders on every worker, not rows of the ledger.
        self.local_models: dict[str, Path] = dict(STARTERS)
        self.listeners: list[Callable[[str, Pace], None]] = []
        self.broker = None
        if settings.broker_url:
            from palmforge_workers.runtime.broker import Broker

            self.broker = Broker(settings)
            self.listeners.append(self.broker.wake)

    def wake(self, queue: str, pace: Pace = Pace.NORMAL) -> None:
        """Hint that a queue has work. A hint that is lost only delays it until the next sweep."""
        for listener in self.listeners:
            listener(queue, pace)

    def wake_after(self, seconds: float, queue: str) -> None:
        timer = threading.Timer(seconds, self.wake, [queue])
        timer.daemon = True
        timer.start()

    def discard(self, keys: Iterable[str]) -> None:
        """Delete files that the ledger has let go of. The sweep gets any that this misses."""
        try:
            if doomed := list(keys):
                self.storage.delete(doomed)
        except UnavailableError as error:
            log.warning("Files are left for the sweep. %s", error)

    def close(self) -> None:
        if self.broker:
            self.broker.close()
        self.ledger.database.close()
