"""The promises, kept while processes and servers die."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import redis

from tests.support.deployment import KEYS, Deployment
from tests.support.gpus import FakeGpu
from tests.support.servers import Servers, eventually

SPEC = {"method": "bezier", "identities": 30, "samples_per_identity": 100, "seed": 5, "shard_size": 100}


def moving(job):
    return job["progress"]["completed"] > 0


def committed(deployment, job):
    return deployment.backend.ledger.files.owned_by(job["id"].replace("job", "ds"), "data/")


@pytest.fixture(scope="module")
def undisturbed(embedded):
    return embedded.members(embedded.run("synthesis", **SPEC))


def test_a_killed_server_resumes_at_once_and_sigterm_checkpoints(tmp_path, undisturbed):
    with Deployment(tmp_path, lease_seconds=3600) as site:
        job = site.submit("synthesis", **SPEC)
        finished = eventually(lambda: committed(site, job))
        site.gateway.kill()
        site.gateway.start()
        assert site.members(site.wait(job)) == undisturbed
        assert committed(site, job)[: len(finished)] == finished

        job = site.until(site.submit("scripted", until=str(tmp_path / "go")), moving)
        site.gateway.stop()
        assert list((tmp_path / "data" / "workers").iterdir()) == []
        (tmp_path / "go").touch()
        site.gateway.start()
        assert site.wait(job)["output"]["resumed_at"] >= job["progress"]["completed"]


def test_a_stuck_task_fails_its_job_and_the_lane_goes_on(tmp_path):
    with Deployment(tmp_path, stall_seconds=2) as site:
        assert site.wait(site.submit("scripted", fault="hang"), "failed")["error"]["code"] == "stalled"
        eventually(lambda: not list(tmp_path.glob("data/workers/*/scratch/*")), "its scratch to go")
        assert site.run("scripted")["output"]["attempt"] == 1


def test_a_job_waits_for_a_worker_and_sigterm_hands_it_over(tmp_path, servers):
    with Deployment(tmp_path, servers, lease_seconds=3600, max_tries=1) as site:
        job = site.submit("scripted", until=str(tmp_path / "go"))
        assert (job["status"], job["notice"]) == ("queued", "No worker is serving the training queue.")
        preview = site.http.post("/v1/previews", json={"method": "rpg"})
        assert (preview.status_code, preview.json()["status"]) == (202, "queued")

        worker = site.start_worker("training")
        job = site.until(job, moving)
        assert job["notice"] is None
        assert worker.stop() == 0
        assert "No worker" in site.get(f"/v1/jobs/{job['id']}")["notice"]
        assert site.get(preview.headers["Location"])["status"] == "queued"

        (tmp_path / "go").touch()
        site.start_worker()
        assert site.wait(job)["output"]["resumed_at"] >= job["progress"]["completed"]
        site.wait(preview.json())
        assert site.http.get(f"{preview.headers['Location']}/files/preview.png").status_code == 200
        loaded = " ".join(area.path for area in psutil.Process(site.gateway.popen.pid).memory_maps())
        assert "onnxruntime" not in loaded
        assert "torch" not in loaded


def test_a_frozen_worker_is_replaced_and_a_task_that_kills_its_process_ends(tmp_path, servers):
    with Deployment(tmp_path, servers, lease_seconds=2, max_tries=2) as site:
        frozen = site.start_worker("training")
        job = site.until(site.submit("scripted", until=str(tmp_path / "go"), make="dataset"), moving)
        frozen.signal(signal.SIGSTOP)
        (tmp_path / "go").touch()
        site.start_worker("training")
        job = site.wait(job)
        keys = eventually(lambda: site.stored_keys(job))
        frozen.signal(signal.SIGCONT)
        eventually(lambda: "stopped unfinished" in frozen.log.read_text(), "the stale attempt to give up")
        assert site.get(f"/v1/jobs/{job['id']}") == job
        assert len(site.members(job)) == 18
        eventually(lambda: set(site.stored_keys(job)) <= set(keys), "the stale attempt's files to go")

        error = site.wait(site.submit("scripted", fault="crash"), "failed")["error"]
        assert error["code"] == "worker_lost" and "process that ran it died" in error["message"]
        eventually(lambda: not list(tmp_path.glob("*/workers/*/scratch/*")), "its scratch to go")


def test_a_job_outlives_each_server_and_its_worker(tmp_path, undisturbed):
    with Servers() as own, Deployment(tmp_path, own, lease_seconds=3) as site:
        own.redis.kill()
        job = site.submit("synthesis", **SPEC)
        ready = site.get("/readyz")
        assert ready["status"] == "degraded" and "broker" in ready["detail"]
        own.redis.start()
        worker = site.start_worker("synthesis")
        finished = eventually(lambda: committed(site, job))

        own.minio.kill()
        assert "object store" in site.http.get("/readyz").json()["detail"]
        own.postgres.stop()
        assert site.http.get(f"/v1/jobs/{job['id']}").status_code == 503
        assert "palmforge_ledger_up 0" in site.http.get("/metrics").text
        own.postgres.start()
        own.minio.start()
        eventually(lambda: len(committed(site, job)) > len(finished) + 1)

        worker.kill()
        redis.Redis.from_url(own.redis_url).flushall()
        site.start_worker("synthesis")
        for _ in range(10):
            site.backend.wake("synthesis")
        job = site.wait(job)
        assert site.members(job) == undisturbed
        assert committed(site, job)[: len(finished)] == finished
        assert site.get("/readyz") == {"status": "ok"}

        lines = [json.loads(line) for line in site.logs().splitlines() if line.startswith("{")]
        assert {line.get("job_id") for line in lines if line["message"].startswith("Task")} == {job["id"]}
        for secret in (own.password, *KEYS.values(), "signature="):
            assert secret not in site.logs()


def test_a_worker_whose_gpu_breaks_hands_its_task_back_uncounted_and_leaves(tmp_path, servers):
    gpu = FakeGpu(tmp_path)
    with Deployment(tmp_path, servers, max_tries=1) as site:
        broken = site.start_worker("synthesis", env=gpu.env | {"PALMFORGE_DEVICE": "cuda"})
        assert "On cuda, its images differ from the CPU's" in broken.log.read_text()
        gpu.become("lost")
        job = site.submit("synthesis", method="rpg", identities=4, samples_per_identity=2, shard_size=2)
        assert broken.popen.wait(120) == 1
        assert "CUDA failure 719" in broken.log.read_text().splitlines()[-1]
        assert site.get(f"/v1/jobs/{job['id']}")["status"] == "running"
        site.start_worker("synthesis")
        assert site.wait(job)["progress"]["completed"] == 8


def test_a_server_whose_gpu_breaks_leaves_its_job_for_the_next_start(tmp_path, monkeypatch):
    gpu = FakeGpu(tmp_path)
    for name, value in (gpu.env | {"CUDA_VISIBLE_DEVICES": ""}).items():
        monkeypatch.setenv(name, value)
    with Deployment(tmp_path, max_tries=1) as site:
        assert "torch sees no GPU" in site.logs()
        site.run("synthesis", method="rpg", identities=1, samples_per_identity=1)
        gpu.become("lost")
        job = site.submit("synthesis", method="rpg", identities=1, samples_per_identity=1)
        assert site.gateway.popen.wait(120) == 1
        assert site.backend.ledger.jobs.get("alpha", job["id"]).status == "running"


@pytest.mark.parametrize("queue", ["synthesis", "training"])
def test_a_worker_told_to_use_cuda_does_not_start_without_it(tmp_path, monkeypatch, queue):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("PALMFORGE_DEVICE", "cuda")
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path))
    command = [sys.executable, "-m", "tests.support.launch", "worker", queue]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=120)
    assert run.returncode == 1
    assert "CUDA was requested" in run.stderr
