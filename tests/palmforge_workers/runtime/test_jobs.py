"""One suite of jobs, run embedded and on Redis, MinIO and PostgreSQL."""

import io
import shutil

import pytest
from PIL import Image

import palmforge
from palmforge_models.starters import STARTERS
from tests.support.deployment import tar_members
from tests.support.graphs import zipped
from tests.support.servers import eventually

SPEC = {"method": "rpg", "identities": 5, "samples_per_identity": 4, "seed": 7, "shard_size": 8}
HUGE = {"method": "bezier", "identities": 20, "samples_per_identity": 10_000, "shard_size": 100_000}


def register(deployment, content):
    response = deployment.http.post("/v1/models", json={"upload": deployment.upload(content), "name": "mine"})
    assert response.status_code == 202, response.text
    return response.json()


def test_a_job_makes_the_bytes_that_generate_makes(deployment, tmp_path, monkeypatch):
    job = deployment.run("synthesis", **SPEC)
    assert (job["progress"]["completed"], job["progress"]["total"], job["error"]) == (20, 20, None)
    assert job["created_at"] <= job["started_at"] <= job["completed_at"]
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))
    palmforge.generate(**SPEC | {"shard_size": 20}, out=tmp_path / "out")
    (local,) = (tmp_path / "out").glob("data/*")
    assert list(deployment.members(job).items()) == list(tar_members(local.read_bytes()).items())
    eventually(lambda: not any(key.endswith(".npy") for key in deployment.stored_keys(job)), "the plan to go")


def test_a_preview_is_the_sheet_of_the_dataset_to_come(deployment):
    preview = deployment.http.post("/v1/previews", json={"method": "rpg"})
    assert Image.open(io.BytesIO(preview.content)).format == "PNG"
    seed = int(preview.headers["Palmforge-Seed"])
    job = deployment.run("synthesis", method="rpg", identities=7, samples_per_identity=6, seed=seed)
    assert deployment.http.get(f"/v1/datasets/{job['output']['dataset']}/preview").content == preview.content
    assert "preview" not in {job["kind"] for job in deployment.get("/v1/jobs")["data"]}


def test_a_preview_and_a_small_job_pass_a_long_task_and_cancel_stops_it(deployment):
    huge = deployment.until(deployment.submit("synthesis", **HUGE), lambda job: job["progress"]["completed"])
    try:
        assert deployment.http.post("/v1/previews", json={"method": "bezier"}).status_code == 200
        deployment.run("synthesis", **SPEC)
        assert deployment.get(f"/v1/jobs/{huge['id']}")["progress"]["completed"] < HUGE["shard_size"]
    finally:
        assert deployment.http.post(f"/v1/jobs/{huge['id']}/cancel").json()["status"] == "cancelled"
    eventually(lambda: not list(deployment.folder.glob("*/workers/*/scratch/*/.0.tar")), "the shard to stop")
    assert deployment.get(f"/v1/jobs/{huge['id']}")["progress"]["completed"] == 0
    assert deployment.http.delete(f"/v1/jobs/{huge['id']}/work").status_code == 204
    assert deployment.stored_keys(huge) == []


def test_progress_and_files_show_while_a_job_runs_and_it_holds_what_it_needs(deployment, tmp_path):
    dataset = deployment.run("scripted", make="dataset")["output"]["dataset"]
    job = deployment.submit("scripted", until=str(tmp_path / "go"), dataset=dataset, make="report")
    try:
        job = deployment.until(job, lambda job: job["progress"]["completed"])
        assert job["progress"]["details"]["loss"] == [1.5, None]
        (file,) = deployment.get(f"/v1/jobs/{job['id']}/files")["data"]
        assert deployment.get(f"/v1/jobs/{job['id']}/files/{file['name']}") == 1
        assert deployment.http.get(f"/v1/datasets/{dataset}/report").status_code == 404
        refusal = deployment.http.delete(f"/v1/datasets/{dataset}")
        assert (refusal.status_code, job["id"] in refusal.text) == (409, True)
        assert deployment.http.post("/v1/previews", json={"method": "bezier"}).status_code == 200
    finally:
        (tmp_path / "go").touch()
    assert len(deployment.wait(job)["output"]["read"]) == 6
    assert deployment.get(f"/v1/datasets/{dataset}/report") == {"score": 1, "job": job["id"]}


def test_a_task_that_keeps_failing_fails_the_job_and_retry_goes_on(deployment):
    job = deployment.wait(deployment.submit("scripted", fault="error", good_attempt=6), "failed")
    assert job["error"]["message"] == "A task made no progress in 5 tries. RuntimeError: The kettle broke."
    assert deployment.http.post(f"/v1/jobs/{job['id']}/cancel").status_code == 409
    assert deployment.http.post(f"/v1/jobs/{job['id']}/retry").json()["error"] is None
    assert deployment.wait(job)["output"]["attempt"] == 6
    assert deployment.http.post(f"/v1/jobs/{job['id']}/retry").status_code == 409


def test_tries_that_checkpoint_do_not_count(deployment):
    job = deployment.run("scripted", fault="error", checkpoint=True, good_attempt=8)
    assert job["output"]["resumed_at"] == 7
    eventually(lambda: len(deployment.stored_keys(job)) == 1, "checkpoints and replaced files to go")


def test_a_task_that_gives_way_goes_behind_the_waiting_job_and_resumes(deployment, tmp_path):
    long = deployment.submit("scripted", until=str(tmp_path / "go"), gives_way=True)
    try:
        deployment.until(long, lambda job: job["progress"]["completed"])
        deployment.run("scripted")
    finally:
        (tmp_path / "go").touch()
    output = deployment.wait(long)["output"]
    assert output["attempt"] == 2 and output["resumed_at"] > 0


def test_a_permanent_failure_is_not_tried_again(deployment):
    job = deployment.wait(deployment.submit("scripted", fault="diverge", good_attempt=2), "failed")
    assert job["error"] == {"code": "training_diverged", "message": "The loss is NaN."}


def test_real_palms_stay_private_and_deleting_them_leaves_no_copy(deployment):
    upload = deployment.upload(zipped(STARTERS["starter-rpg"]))
    imported = deployment.run("scripted", make="dataset", upload=upload)
    dataset = imported["output"]["dataset"]
    model = deployment.run("scripted", make="model", dataset=dataset)["output"]["model"]
    failed = deployment.submit("scripted", dataset=dataset, checkpoint=True, fault="diverge")
    deployment.wait(failed, "failed")
    for path in ("preview", "identities/0", "identities/0/0"):
        assert deployment.http.get(f"/v1/datasets/{dataset}/{path}").json()["code"] == "private_dataset"
    assert "donors.npz" not in str(deployment.get(f"/v1/models/{model}"))
    assert deployment.http.get(f"/v1/models/{model}/files/donors.npz").status_code == 404

    assert deployment.http.delete(f"/v1/datasets/{dataset}").json()["models_holding_textures"] == [model]
    assert deployment.stored_keys(imported) == deployment.stored_keys(failed) == []
    assert list(deployment.backend.storage.keys(f"uploads/{upload}/")) == []
    assert deployment.http.get(f"/v1/uploads/{upload}").status_code == 404
    assert deployment.http.post(f"/v1/jobs/{failed['id']}/retry").status_code == 409


def test_a_model_trained_elsewhere_is_registered_used_and_deleted(deployment, tmp_path):
    folder = shutil.copytree(STARTERS["starter-rpg"], tmp_path / "model")
    (folder / "lineage.json").write_text('{"people": {"a": ["b"]}}')
    registered = deployment.wait(register(deployment, zipped(folder)))
    model = registered["output"]["model"]
    graph = deployment.http.get(f"/v1/models/{model}/files/model.onnx").content
    assert graph == (folder / "model.onnx").read_bytes()
    job = deployment.run("synthesis", **SPEC, model=model)
    assert deployment.members(job) == deployment.members(deployment.run("synthesis", **SPEC))

    assert deployment.http.delete(f"/v1/models/{model}").status_code == 204
    assert deployment.stored_keys(registered) == []
    eventually(
        lambda: not list(deployment.folder.glob(f"*/workers/*/models/{model}")), "the cache to drop it"
    )
    dataset = f"/v1/datasets/{job['output']['dataset']}"
    assert deployment.get(dataset)["model"]["id"] == model
    assert deployment.http.get(f"{dataset}/files/lineage.json").status_code == 404


@pytest.mark.parametrize("missing", ["model.json", "model.onnx"])
def test_half_a_model_is_refused(deployment, missing):
    job = deployment.wait(register(deployment, zipped(STARTERS["starter-rpg"], without=missing)), "failed")
    assert job["error"]["message"] == f"The model has no {missing}."
