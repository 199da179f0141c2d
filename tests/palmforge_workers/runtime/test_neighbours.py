"""One project's job does not hurt another's."""

import psutil
import pytest

from palmforge_models.machine import memory_in_use
from palmforge_workers.operations.project import Operations
from tests.support.deployment import Deployment
from tests.support.graphs import write_looping_generator, write_recognizer, zipped
from tests.support.palms import crops_zip
from tests.support.servers import eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    limits = {"graph_seconds": 1000, "graph_memory_bytes": 2**28}
    with Deployment(tmp_path_factory.mktemp("neighbours"), **limits) as running:
        yield running


def register(site, folder):
    job = site.http.post("/v1/models", json={"upload": site.upload(zipped(folder))}).json()
    return site.wait(job)["output"]["model"]


def children(site, naming):
    return [
        each for each in psutil.Process(site.gateway.popen.pid).children() if naming in str(each.cmdline())
    ]


def test_a_looping_graph_holds_up_no_other_preview_and_cancel_kills_it(site, tmp_path):
    model = register(site, write_looping_generator(tmp_path / "model"))
    spec = {"method": "rpg", "model": model, "options": {"vary_latent": False}}
    backend = Operations(site.backend, "alpha")
    jobs = [backend.submit("preview", spec).model_dump() for _ in range(3)]
    (process,) = eventually(lambda: children(site, model))
    eventually(lambda: process.num_threads() > 1, "the graph to load")
    process.suspend()  # As good as looping, and cheaper.
    with site.client("beta") as other:
        assert other.post("/v1/previews", json={"method": "bezier"}).status_code == 200
    assert [backend.job(job["id"]).status for job in jobs] == ["running", "queued", "queued"]
    for job in reversed(jobs):
        backend.cancel(job["id"])
    eventually(lambda: not children(site, model), "the graph to be killed", seconds=15)


@pytest.fixture(scope="module")
def real(site):
    return site.run("import", upload=site.upload(crops_zip(range(4))), kind="roi")["output"]["dataset"]


def test_a_frozen_trainer_stalls_and_is_killed_and_its_scratch_goes(tmp_path):
    with Deployment(tmp_path, stall_seconds=8) as site:
        real = site.run("import", upload=site.upload(crops_zip(range(4))), kind="roi")["output"]["dataset"]
        job = site.submit("recognizer-training", datasets=[real], preset="debug")
        (trainer,) = eventually(lambda: children(site, "training.process"))
        trainer.suspend()
        assert site.wait(job, "failed")["error"]["code"] == "stalled"
        eventually(lambda: not trainer.is_running(), "the trainer to be killed")
        eventually(lambda: not list(tmp_path.glob("data/workers/*/scratch/*")), "its scratch to go")


def test_a_greedy_graph_fails_its_own_job_and_the_worker_stays_small(site, real, tmp_path):
    upload = site.upload(zipped(write_recognizer(tmp_path, "greedy", 10**9)))
    registering = site.http.post("/v1/models", json={"upload": upload}).json()
    assert site.wait(registering, "failed")["error"]["code"] == "model_over_limit"
    model = register(site, write_recognizer(tmp_path, "greedy", 10**9, on="crowded"))
    job = site.wait(site.submit("evaluation", model=model, dataset=real), "failed")
    assert job["error"]["code"] == "model_over_limit"
    assert memory_in_use(site.gateway.popen.pid, "VmHWM") < 2**30
