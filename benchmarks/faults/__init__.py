"""Breaks a running cluster in seeded ways, and checks that every job ends as an undisturbed one does.

    python -m benchmarks.faults [--seed 1]

It starts PostgreSQL, Redis and MinIO from PATH, on loopback, and leaves every setting at its default. The
seed fixes the faults, their order and their lengths; where each one lands in a task is up to the scheduler.
"""

import itertools
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from benchmarks.faults.mishaps import FAULTS, PATIENCE, Fault, Scene, delete_dataset
from benchmarks.faults.workload import NAMES, ROTATION, Job, Workload
from palmforge.ledger import Lane
from palmforge.ledger.schema import files, tasks
from palmforge_workers.runtime.kind import QUEUES
from palmforge_workers.runtime.sweep import tidy
from tests.support.deployment import Deployment
from tests.support.servers import Process, Servers, eventually


@dataclass
class Outcome:
    faults: Counter[str] = field(default_factory=Counter)
    jobs: Counter[str] = field(default_factory=Counter)
    repeated_tasks: int = 0
    failures: list[str] = field(default_factory=list)


def rounds(deck: list[Fault], rng: random.Random) -> Iterator[list[Fault]]:
    """Shuffled, and up to three at once."""
    deck = rng.sample(deck, len(deck))
    while deck:
        together: dict[str, Fault] = {}
        for _ in range(rng.randint(1, 3)):
            if not deck:
                break
            target = FAULTS[deck[-1]][0]
            if together and (target in together or "all" in (target, *together)):
                break
            together[target] = deck.pop()
        yield list(together.values())


def run(folder: Path, deck: list[Fault], seed: int, **settings: float) -> Outcome:
    rng = random.Random(seed)
    for name in ("undisturbed", "cluster"):
        (folder / name).mkdir()
    with Deployment(folder / "undisturbed") as calm:
        work = Workload(calm)
        expected = {name: work.outcome(calm.wait(work.submit(name), seconds=PATIENCE)) for name in NAMES}

    with (
        Servers() as servers,
        Deployment(folder / "cluster", servers, retry_seconds=None, **settings) as site,
    ):
        for _ in range(2):
            site.start_worker()
        trial = _Trial(site, servers, expected)
        for together in rounds(deck, rng):
            if delete_dataset in together:
                eventually(trial.has_a_dataset_to_spare, "a finished dataset", PATIENCE)
            trial.scene.worker = eventually(trial.busy_worker, f"a task; logs are in {folder}", PATIENCE)
            with ExitStack() as lasting:
                for fault in together:
                    print(time.strftime("%X"), fault.__name__, flush=True)
                    lasting.enter_context(contextmanager(fault)(trial.scene))
                    trial.outcome.faults[fault.__name__] += 1
                    time.sleep(rng.uniform(0, 1))
        return trial.conclude()


class _Trial:
    def __init__(self, site: Deployment, servers: Servers, expected: dict[str, str]) -> None:
        self.scene, self.outcome = Scene(site, servers, self.keep_busy), Outcome()
        self._site, self._work, self._expected = site, Workload(site), expected
        self._names = itertools.cycle(ROTATION)
        self._open: list[tuple[str, Job]] = []
        self._submitted_at = 0.0

    def keep_busy(self, name: str | None = None) -> None:
        queues = QUEUES if name is None else ["training" if name == "training" else "synthesis"]
        # The pause lets a task that has just begun show itself.
        if time.monotonic() > self._submitted_at + 1 and not self._site.backend.ledger.tasks.waiting(
            "", Lane(queues)
        ):
            name = name or next(self._names)
            self._open.append((name, self._work.submit(name)))
            self._submitted_at = time.monotonic()

    def busy_worker(self) -> Process | None:
        with self._site.backend.ledger.database.read() as connection:
            holders = set(connection.scalars(select(tasks.c.worker).where(tasks.c.state == "running")))
        for worker in self._site.workers:
            thaw = self.scene.frozen.get(worker)
            own = {folder.name for folder in worker.log.with_suffix("").glob("workers/*")}
            if holders & own and not (thaw and thaw.is_alive()):
                return worker
        self.keep_busy()
        return None

    def has_a_dataset_to_spare(self) -> bool:
        if not self.scene.doomed:
            self._judge_finished()
        if not self.scene.doomed:
            self.keep_busy("bezier")
        return bool(self.scene.doomed)

    def conclude(self) -> Outcome:
        site, failures = self._site, self.outcome.failures
        for thaw in self.scene.frozen.values():
            thaw.join()
        eventually(self._judge_finished, "the last jobs", PATIENCE)
        for dataset in self.scene.deleted:
            site.http.delete(f"/v1/datasets/{dataset}")
            if site.http.get(f"/v1/datasets/{dataset}").status_code != 404:
                failures.append(f"{dataset} outlived its deletion.")
        logs = "".join(log.read_text() for log in site.folder.glob("*.log"))
        self.outcome.repeated_tasks = logs.count(" began, attempt ") - logs.count(" began, attempt 1.")
        if '"status": 500' in logs:
            failures.append("The gateway answered 500.")
        for worker in site.workers:
            if worker.popen.poll() is not None:
                failures.append(f"{worker.log.stem} ended by itself.")
            worker.kill()  # A stale attempt could still be storing a file.
        tidy(site.backend)
        with site.backend.ledger.database.read() as connection:
            recorded = set(connection.scalars(select(files.c.key)))
        if odd := recorded ^ set(site.backend.storage.keys("")):
            failures.append(f"After a sweep, the store and the ledger differ in {sorted(odd)}.")
        return self.outcome

    def _judge_finished(self) -> bool:
        """True once no job is left."""
        for name, submitted in list(self._open):
            if not self._site.backend.ledger.jobs.get("alpha", submitted["id"]).finished:
                continue
            self._open.remove((name, submitted))
            job = self._site.get(f"/v1/jobs/{submitted['id']}")
            self.outcome.jobs[job["kind"]] += 1
            if job["status"] != "succeeded":
                self.outcome.failures.append(f"{job['id']} {job['status']}: {job['error']}")
            elif self._work.outcome(job) != self._expected[name]:
                self.outcome.failures.append(f"{job['id']}, {name}, ended otherwise than an undisturbed run.")
            elif job["progress"]["completed"] != job["progress"]["total"]:
                self.outcome.failures.append(f"{job['id']}, {name}, miscounted its work.")
            elif "dataset" in job["output"] and job["kind"] != "evaluation":
                self.scene.doomed.append(job["output"]["dataset"])
        return not self._open
