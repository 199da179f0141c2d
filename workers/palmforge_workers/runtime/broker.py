"""The Celery app, and sending hints through it. A message says only that a queue has work."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from celery import Celery

from palmforge.errors import SettingsError, UnavailableError
from palmforge.ledger import Pace
from palmforge.settings import Settings

log = logging.getLogger(__name__)
WORK, WAKE = "palmforge.work", "palmforge_wake"


def celery_app(settings: Settings) -> Celery:
    url = settings.broker_url.get_secret_value() if settings.broker_url else ""
    if not url.startswith(("redis://", "rediss://")):
        raise SettingsError("PALMFORGE_BROKER_URL must be a redis:// or rediss:// URL.")
    app = Celery("palmforge", broker=url, set_as_current=False)
    app.conf.update(
        # Celery's own default for rediss:// checks no certificate. `ssl_` options in the URL replace these.
        broker_use_ssl={"ssl_cert_reqs": "required", "ssl_check_hostname": True}
        if url.startswith("rediss")
        else None,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "global_keyprefix": "palmforge:",
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "socket_keepalive": True,
            "max_retries": 1,
        },
        task_ignore_result=True,
        task_publish_retry=False,
        # Together these keep a busy worker from holding a hint that an idle one could use.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_pool_start_method="spawn",  # CUDA does not survive a fork.
        worker_proc_alive_timeout=60,
        worker_redirect_stdouts=False,
    )
    return app


class Broker:
    """Sends from its own thread, so that neither a request nor a task waits for Redis."""

    def __init__(self, settings: Settings) -> None:
        self._app = celery_app(settings)
        self._sender = ThreadPoolExecutor(1, "broker")
        self._backlog = threading.Semaphore(64)

    def wake(self, queue: str, pace: Pace = Pace.NORMAL) -> None:
        if self._backlog.acquire(blocking=False):
            with suppress(RuntimeError):  # The process is closing.
                self._sender.submit(self._send, queue, pace)

    def check(self) -> None:
        try:
            with self._app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
        except Exception as error:  # Kombu and redis-py share no base class.
            raise UnavailableError(f"The broker cannot be reached ({type(error).__name__}).") from error

    def close(self) -> None:
        self._sender.shutdown(cancel_futures=True)
        self._app.close()

    def _send(self, queue: str, pace: Pace) -> None:
        try:
            if pace is Pace.INSTANT:  # A worker's main process hears a broadcast even while its pool is busy.
                self._app.control.broadcast(WAKE)
            else:
                self._app.send_task(WORK, queue=queue)
        except Exception as error:
            log.warning("The broker took no hint, so the sweep will send another. %s", error)
        finally:
            self._backlog.release()
