"""Breaks a running cluster in seeded ways, and checks that every job ends with an undisturbed run's images.

    python -m benchmarks.faults [--each 12] [--seed 1]

It starts PostgreSQL, Redis and MinIO from PATH, on loopback. The seed fixes the faults, their order and their
lengths; where each one lands in a task is up to the scheduler.
"""

import argparse
import hashlib
import random
import shutil
import signal
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import redis
from sqlalchemy import select

from benchmarks.bench import hardware, table
from palmforge.ledger.schema import files, tasks
from palmforge_workers.runtime.broker import WORK, celery_app
from palmforge_workers.runtime.sweep import remove_orphans
from tests.support.deployment import Deployment
from tests.support.servers import Process, Servers, eventually

LEASE_SECONDS = 3
JOBS_AT_ONCE = 2
SPECS = [
    {"method": "rpg", "identities": 40, "samples_per_identity": 20, "seed": 1, "shard_size": 100},
    {"method": "canny2palm", "identities": 100, "samples_per_identity": 5, "seed": 2, "shard_size": 70},
    {"method": "bezier", "identities": 30, "samples_per_identity": 100, "seed": 3, "shard_size": 250},
]


@dataclass
class Scene:
    site: Deployment
    servers: Servers
    worker: Process  # One that holds a task.


# Each fault strikes, yields for as long as it lasts, and then brings back what it broke.


def kill_worker(scene: Scene) -> Iterator[None]:
    scene.worker.kill()
    shutil.rmtree(scene.worker.log.with_suffix(""))  # Its disk goes too, so only the lease frees its task.
    yield
    scene.worker.start(wait=False)


def terminate_worker(scene: Scene) -> Iterator[None]:
    scene.worker.popen.terminate()
    yield
    scene.worker.popen.wait(90)
    scene.worker.start(wait=False)


def freeze_worker(scene: Scene) -> Iterator[None]:
    scene.worker.signal(signal.SIGSTOP)
    yield
    time.sleep(LEASE_SECONDS)  # It wakes as a stale attempt.
    scene.worker.signal(signal.SIGCONT)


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


# By what they strike. Faults on different targets can overlap.
TARGETS = {
    kill_worker: "worker",
    terminate_worker: "worker",
    freeze_worker: "worker",
    kill_gateway: "gateway",
    restart_redis: "redis",
    empty_redis: "redis",
    double_messages: "redis",
    restart_minio: "minio",
    restart_postgresql: "postgresql",
}


@dataclass
class Outcome:
    faults: Counter[str] = field(default_factory=Counter)
    jobs: int = 0
    images: int = 0
    repeated_tasks: int = 0
    failures: list[str] = field(default_factory=list)


def rounds(each: int, rng: random.Random) -> Iterator[list[Any]]:
    """Every fault `each` times, shuffled, up to three at once."""
    deck = rng.sample(each * list(TARGETS), each * len(TARGETS))
    while deck:
        together, most = {}, rng.randint(1, 3)
        while deck and len(together) < most and TARGETS[deck[-1]] not in together:
            fault = deck.pop()
            together[TARGETS[fault]] = fault
        yield list(together.values())


def run(folder: Path, each: int, seed: int) -> Outcome:
    rng, outcome, jobs = random.Random(seed), Outcome(), []
    for name in ("undisturbed", "cluster"):
        (folder / name).mkdir()
    with Deployment(folder / "undisturbed") as calm:
        expected = {spec["seed"]: _digest(calm, calm.run("synthesis", **spec)) for spec in SPECS}

    # Faults aim at whoever holds a task, and a lost task is the next to be taken, so one task can be struck
    # more often than the default number of tries allows.
    settings = {"lease_seconds": LEASE_SECONDS, "max_tries": 20, "threads": 1}
    with Servers() as servers, Deployment(folder / "cluster", servers, **settings) as site:
        for _ in range(2):
            site.start_worker("synthesis")

        def busy_worker() -> Process | None:
            listed = site.get("/v1/jobs", limit=100)["data"]
            for _ in range(JOBS_AT_ONCE - sum(not job["completed_at"] for job in listed)):
                jobs.append(site.submit("synthesis", **SPECS[len(jobs) % len(SPECS)]))
            return _holder_of_a_task(site)

        for together in rounds(each, rng):
            scene = Scene(site, servers, eventually(busy_worker, f"a running task; logs are in {folder}"))
            with ExitStack() as lasting:
                for fault in together:
                    lasting.enter_context(contextmanager(fault)(scene))
                    outcome.faults[fault.__name__] += 1
                    time.sleep(rng.uniform(0, 1))
            time.sleep(rng.uniform(0, 1))
        _check(site, jobs, expected, outcome)
    return outcome


def _holder_of_a_task(site: Deployment) -> Process | None:
    with site.backend.ledger.database.read() as connection:
        holders = set(connection.scalars(select(tasks.c.worker).where(tasks.c.state == "running")))
    for worker in site.workers:
        if holders & {own.name for own in worker.log.with_suffix("").glob("workers/*")}:
            return worker
    return None


def _check(site: Deployment, jobs: list[Any], expected: dict[int, str], outcome: Outcome) -> None:
    for submitted in jobs:
        job = site.until(submitted, lambda now: now["completed_at"])
        outcome.jobs += 1
        outcome.images += job["progress"]["completed"]
        if job["status"] != "succeeded":
            outcome.failures.append(f"{job['id']} {job['status']}: {job['error']}")
        elif _digest(site, job) != expected[job["input"]["seed"]]:
            outcome.failures.append(f"{job['id']} has other images than an undisturbed run.")
        elif job["progress"]["completed"] != job["progress"]["total"]:
            outcome.failures.append(f"{job['id']} miscounted its images.")
    logs = site.logs()
    outcome.repeated_tasks = logs.count(" began, attempt ") - logs.count(" began, attempt 1.")
    if '"status": 500' in logs:
        outcome.failures.append("The gateway answered 500.")
    for worker in site.workers:
        if worker.popen.poll() is not None:
            outcome.failures.append(f"{worker.log.stem} ended by itself.")
        worker.kill()  # A stale attempt could still be storing a file.
    remove_orphans(site.backend, "jobs/")
    with site.backend.ledger.database.read() as connection:
        recorded = set(connection.scalars(select(files.c.key)))
    if odd := recorded ^ set(site.backend.storage.keys("jobs/")):
        outcome.failures.append(f"After a sweep, the store and the ledger differ in {sorted(odd)}.")


def _digest(site: Deployment, job: dict[str, Any]) -> str:
    digest = hashlib.sha256()
    for name, content in site.members(job).items():
        digest.update(name.encode() + content)
    return digest.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--each", type=int, default=12, help="how often each kind of fault strikes")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folder, started = Path(tempfile.mkdtemp(prefix="palmforge-faults-")), time.monotonic()
    outcome = run(folder, options.each, options.seed)
    rows = [[name.replace("_", " "), str(count)] for name, count in sorted(outcome.faults.items())]
    print(table(["Fault", "Times"], rows))
    print(
        f"\n{outcome.faults.total()} faults in {time.monotonic() - started:.0f} s on {hardware()}: "
        f"{outcome.jobs} jobs, {outcome.images:,} images, {outcome.repeated_tasks} tasks run again, "
        f"{len(outcome.failures)} failures."
    )
    if outcome.failures:
        raise SystemExit("\n".join([*outcome.failures, f"The logs are in {folder}."]))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
