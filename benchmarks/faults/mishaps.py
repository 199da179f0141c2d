"""The faults. Each strikes, yields for as long as it lasts, and then brings back what it broke."""

import shutil
import signal
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import httpx
import psutil
import redis

from palmforge_workers.runtime.broker import WORK, celery_app
from tests.support.deployment import Deployment
from tests.support.gpus import FakeGpu
from tests.support.servers import Process, Servers, eventually

PATIENCE = 900


@dataclass
class Scene:
    site: Deployment
    servers: Servers
    keep_busy: Callable[[str], None]
    """Submits a job of this name, unless its queue has a task that could start."""
    worker: Process | None = None
    """One that holds a task."""
    doomed: list[str] = field(default_factory=list)
    """Finished datasets, to be deleted."""
    deleted: list[str] = field(default_factory=list)
    frozen: dict[Process, threading.Timer] = field(default_factory=dict)


def kill_worker(scene: Scene) -> Iterator[None]:
    scene.worker.kill()
    shutil.rmtree(scene.worker.log.with_suffix(""))  # Its disk goes too, so only the lease frees its task.
    yield
    scene.worker.start(wait=False)


def terminate_worker(scene: Scene) -> Iterator[None]:
    scene.worker.popen.terminate()
    yield
    scene.worker.popen.wait(PATIENCE)
    scene.worker.start(wait=False)


def freeze_worker(scene: Scene) -> Iterator[None]:
    """Other faults go on while it is frozen, and it wakes as a stale attempt."""
    scene.worker.signal(signal.SIGSTOP)
    thaw = threading.Timer(
        1.2 * scene.site.backend.settings.lease_seconds, scene.worker.signal, [signal.SIGCONT]
    )
    scene.frozen[scene.worker] = thaw
    thaw.start()
    yield


def freeze_trainer(scene: Scene) -> Iterator[None]:
    """For good: the worker has to notice."""

    def trainers() -> list[psutil.Process]:
        scene.keep_busy("training")
        with suppress(psutil.Error):
            below = [each for w in scene.site.workers for each in psutil.Process(w.popen.pid).children(True)]
            running = [each for each in below if each.status() != psutil.STATUS_STOPPED]
            return [each for each in running if "palmforge_models.training.process" in each.cmdline()]
        return []

    eventually(trainers, "a trainer", PATIENCE)[0].suspend()
    yield


def break_device(scene: Scene) -> Iterator[None]:
    """A worker joins with a sound GPU, which then fails. It must take a task, give it back and leave."""
    site = scene.site
    gpu = FakeGpu(site.folder)
    worker = site.start_worker(
        "synthesis", env=gpu.env | {"PALMFORGE_DEVICE": "cuda"}
    )  # As the chart has it.
    gpu.become("lost")

    def left() -> bool:
        scene.keep_busy("rpg")
        return worker.popen.poll() is not None

    eventually(left, "the broken worker to leave", PATIENCE)
    assert worker.popen.returncode == 1 and "CUDA failure 719" in worker.log.read_text()
    site.workers.remove(worker)
    yield


def delete_dataset(scene: Scene) -> Iterator[None]:
    """It may meet a store, a ledger or a gateway that is down, and is then asked for again at the end."""
    scene.deleted.append(scene.doomed.pop())
    with suppress(httpx.TransportError):
        scene.site.http.delete(f"/v1/datasets/{scene.deleted[-1]}")
    yield


def kill_gateway(scene: Scene) -> Iterator[None]:
    return _killed(scene.site.gateway)


def restart_redis(scene: Scene) -> Iterator[None]:
    return _killed(scene.servers.redis)


def restart_minio(scene: Scene) -> Iterator[None]:
    return _killed(scene.servers.minio)


def restart_postgresql(scene: Scene) -> Iterator[None]:
    server = scene.servers.postgres
    server.popen.send_signal(signal.SIGQUIT)  # No checkpoint: it comes back through crash recovery.
    server.popen.wait(90)
    yield
    server.start()


def empty_redis(scene: Scene) -> Iterator[None]:
    with redis.Redis.from_url(scene.servers.redis_url) as client:
        client.flushall()
    yield


def double_messages(scene: Scene) -> Iterator[None]:
    with celery_app(scene.site.backend.settings) as app:
        for task_id in 2 * [str(uuid.uuid4()) for _ in range(5)]:
            app.send_task(WORK, queue="synthesis", task_id=task_id)
    yield


def _killed(process: Process) -> Iterator[None]:
    process.kill()
    yield
    process.start()


Fault = Callable[[Scene], Iterator[None]]
# What each strikes, and how often in a hundred. Faults on different targets can overlap, but for `all`.
FAULTS: dict[Fault, tuple[str, int]] = {
    kill_worker: ("worker", 14),
    terminate_worker: ("worker", 8),
    freeze_worker: ("worker", 6),
    freeze_trainer: ("all", 2),
    break_device: ("all", 2),
    kill_gateway: ("gateway", 8),
    restart_redis: ("redis", 10),
    empty_redis: ("redis", 10),
    double_messages: ("redis", 10),
    restart_minio: ("minio", 10),
    restart_postgresql: ("postgresql", 10),
    delete_dataset: ("dataset", 10),
}
