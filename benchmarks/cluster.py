"""What the cluster path costs: polling, image rate, a huge job, and a ledger shared by 64 GPUs.

    python -m benchmarks.cluster

It needs Linux, two cores, and wrk, PostgreSQL, Redis and MinIO on PATH. It starts the servers on loopback.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

from benchmarks.bench import hardware, table
from tests.support.deployment import KEYS, Deployment
from tests.support.servers import Process, Servers, eventually

GPUS, GPU_RATE = 64, 20_000
SMALL = {"method": "rpg", "identities": 10, "samples_per_identity": 10}
HUGE = {"method": "rpg", "identities": 100_000, "samples_per_identity": 50}
Rows = Iterator[list[str]]


def image_rates(embedded: Deployment, cluster: Deployment, images: int) -> Rows:
    """From the POST to the job's end, with one worker on every core. The best of two, taken in turns."""

    def rate(site: Deployment) -> float:
        job = site.run("synthesis", method="rpg", identities=images // 50, samples_per_identity=50, seed=1)
        ended, began = (datetime.fromisoformat(job[name]) for name in ("completed_at", "created_at"))
        return job["progress"]["total"] / (ended - began).total_seconds()

    alone, clustered = map(max, zip(*[(rate(embedded), rate(cluster)) for _ in range(2)], strict=True))
    yield ["Images a second, embedded", f"{alone:,.0f}", ""]
    yield ["Images a second, cluster", f"{clustered:,.0f} ({clustered / alone:.0%})", "85%"]


def polls_a_second(site: Deployment, job: dict[str, Any], seconds: int) -> float:
    """Over 8 connections, with the gateway held to one core and wrk to another."""
    cores = sorted(os.sched_getaffinity(0))
    _pin(site, {cores[0]})
    command = ["taskset", "-c", str(cores[-1]), "wrk", "-t1", "-c8", f"-d{seconds}s"]
    command += ["-H", f"Authorization: Bearer {KEYS['alpha']}", f"{site.url}/v1/jobs/{job['id']}"]
    report = subprocess.check_output(command, text=True)
    _pin(site, set(cores))
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"Some polls failed.\n{report}")
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


def huge_job(site: Deployment, small: dict[str, Any]) -> Rows:
    waits = []
    for _ in range(5):
        started = time.perf_counter()
        job = site.submit("synthesis", **HUGE)
        waits.append(time.perf_counter() - started)
        site.http.post(f"/v1/jobs/{job['id']}/cancel")
    yield ["Accepting 5 million images, slowest of 5", f"{1000 * max(waits):.0f} ms", "200 ms"]

    with _simulated_job(site, HUGE, rate=100) as job:  # So slow that no shard ends meanwhile.
        eventually(lambda: ("synthesis", "running", GPUS) in site.backend.ledger.fleet.count_tasks())
        pairs = [(_poll_seconds(site, job), _poll_seconds(site, small)) for _ in range(500)]
    big, little = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
    yield [f"Median poll of it, {GPUS} shards running", f"{big:.1f} ms", f"{little:.1f} ms (100 images)"]


def shared_ledger(site: Deployment, seconds: int) -> Rows:
    with _simulated_job(site, HUGE | {"samples_per_identity": 1000}, GPU_RATE) as job:

        def completed() -> int:
            return site.get(f"/v1/jobs/{job['id']}")["progress"]["completed"]

        started, before = time.monotonic(), completed()
        time.sleep(seconds)
        rate = (completed() - before) / (time.monotonic() - started)
    ideal, shard = GPUS * GPU_RATE, job["input"]["shard_size"]
    yield [
        f"Shards a second, {GPUS} simulated GPUs at {GPU_RATE:,} images a second",
        f"{rate / shard:.0f} ({rate / ideal:.0%})",
        f"{ideal / shard:.0f} with no ledger",
    ]


@contextmanager
def _simulated_job(site: Deployment, spec: dict[str, Any], rate: int) -> Iterator[dict[str, Any]]:
    """Entered once every simulated worker has started."""
    log, processes = site.folder / f"simulated-{rate}.log", 4
    command = [sys.executable, "-m", "benchmarks.simulated", GPUS // processes, rate]
    options = {"env": os.environ | site.env, "cwd": Path(__file__).parents[1]}
    with ExitStack() as stack:
        job = site.submit("synthesis", **spec)
        stack.callback(site.http.post, f"/v1/jobs/{job['id']}/cancel")
        for _ in range(processes):
            stack.callback(Process(command, log, **options).start().kill)
        eventually(lambda: log.read_text().count("Working.") == processes, "the simulated workers")
        yield job


def _poll_seconds(site: Deployment, job: dict[str, Any]) -> float:
    started = time.perf_counter()
    site.get(f"/v1/jobs/{job['id']}")
    return time.perf_counter() - started


def _pin(site: Deployment, cores: set[int]) -> None:
    for thread in psutil.Process(site.gateway.popen.pid).threads():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)


def measure(folder: Path, images: int, seconds: int) -> Rows:
    for name in ("embedded", "cluster"):
        (folder / name).mkdir()
    with Servers() as servers, Deployment(folder / "cluster", servers) as cluster:
        worker = cluster.start_worker("synthesis")
        small = cluster.run("synthesis", **SMALL)
        with Deployment(folder / "embedded") as embedded:
            polls = polls_a_second(embedded, embedded.run("synthesis", **SMALL), seconds)
            yield ["Polls a second on one core, SQLite", f"{polls:,.0f}", "500"]
            yield from image_rates(embedded, cluster, images)
        worker.stop()
        yield [
            "Polls a second on one core, PostgreSQL",
            f"{polls_a_second(cluster, small, seconds):,.0f}",
            "500",
        ]
        yield from huge_job(cluster, small)
        yield from shared_ledger(cluster, 2 * seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--images", type=int, default=5000, help="in each job of the image rates")
    parser.add_argument("--seconds", type=int, default=5, help="of each run of polls")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="palmforge-cluster-") as folder:
        rows = list(measure(Path(folder), options.images, options.seconds))
    print(table(["Measure", "Result", "Target"], rows))
    print(f"\nOn {hardware()}, shared by every server, worker and client.")


if __name__ == "__main__":
    main()
