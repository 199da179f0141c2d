"""What the release stored opens whole in today's code. Both are driven through public interfaces alone."""

import json
import os
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

import palmforge
from palmforge.errors import ForbiddenError, NotFoundError, PalmforgeError
from palmforge.manifest import read_dataset
from tests.support.deployment import KEYS, Deployment
from tests.support.palms import crops_zip
from tests.support.servers import Process

DEBUG = {"preset": "debug", "seed": 1}
HALF = {"protocol": "open-set-1:1"}
SMALL = {"method": "canny2palm", "identities": 4, "samples_per_identity": 3, "shard_size": 5, "seed": 1}
LONG = {"method": "bezier", "identities": 30, "samples_per_identity": 20, "shard_size": 20, "seed": 2}


def run_by(release, settings):
    """How to start a program on the released code."""
    paths = os.pathsep.join(str(release / part) for part in ("", "models", "workers", "service"))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PALMFORGE_")}
    return {"env": {**inherited, **settings, "PYTHONPATH": paths}, "cwd": release}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def stored(request, release, tmp_path_factory):
    """The release's gateway stores one of everything and is stopped in mid-job. Today's then takes over."""
    folder = tmp_path_factory.mktemp(request.param)
    stores = request.getfixturevalue("servers").environment() if request.param == "postgresql" else {}
    stores.pop("PALMFORGE_BROKER_URL", None)
    service = Deployment(folder, **{name.removeprefix("PALMFORGE_"): value for name, value in stores.items()})
    command = [sys.executable, "-m", "palmforge_service.cli", "serve", "--port", service.url.split(":")[-1]]
    old = Process(
        command,
        folder / "release.log",
        ready=lambda: service.http.get("/healthz").is_success,
        **run_by(release, service.env),
    ).start()
    try:
        real = service.run("import", upload=service.upload(crops_zip(range(24))), kind="roi")["output"][
            "dataset"
        ]
        generator = service.run("generator-training", dataset=real, subset=HALF, method="canny2palm", **DEBUG)
        generator = generator["output"]["model"]
        synthetic, pieced = (
            service.run("synthesis", **SMALL, model=generator, options=options)["output"]["dataset"]
            for options in ({}, {"donors": "real"})
        )
        parts = [{"dataset": real, "subset": HALF}, synthetic]
        recognizer = service.run("recognizer-training", datasets=parts, **DEBUG)["output"]["model"]
        assert service.http.get(f"/v1/datasets/{synthetic}/files/lineage.json").is_success, "not the release"
        members = {each: service.members({"output": {"dataset": each}}) for each in (real, synthetic)}
        unfinished = service.submit("synthesis", **LONG)
        service.until(unfinished, lambda job: job["progress"]["completed"] >= 2 * LONG["shard_size"])
        old.stop()
    finally:
        old.kill()
    with service, palmforge.Client(service.url, KEYS["alpha"]) as client:
        yield SimpleNamespace(**locals())


def test_everything_is_listed(stored):
    client = stored.client
    assert {stored.real, stored.synthetic, stored.pieced} <= {each.id for each in client.datasets().data}
    assert {stored.generator, stored.recognizer} <= {each.id for each in client.models().data}
    assert {job.kind for job in client.jobs().data} >= {"import", "synthesis", "recognizer-training"}


def test_datasets_are_downloaded_and_browsed(stored, tmp_path):
    for dataset, members in stored.members.items():
        samples = list(read_dataset(stored.client.download(dataset, tmp_path / dataset)))
        images = {f"{sample.key}.{sample.image_format}": sample.image for sample in samples}
        assert images == {name: data for name, data in members.items() if name.endswith((".jpg", ".png"))}
    with stored.service.client() as browser:
        shown = [
            browser.get(image.url).content for image in stored.client.identity_images(stored.synthetic, 2)
        ]
    assert shown == [stored.members[stored.synthetic][f"00000002_{number:04d}.jpg"] for number in range(3)]
    assert stored.client.dataset_preview(stored.synthetic).startswith(b"\x89PNG")


def test_no_download_holds_a_hash_of_a_training_photo(stored, tmp_path):
    client, members = stored.client, stored.members[stored.real]
    digests = [
        json.loads(data)["digest"].encode() for name, data in members.items() if name.endswith(".json")
    ]
    client.download(stored.synthetic, tmp_path / "dataset")
    for model in (stored.generator, stored.recognizer):
        assert (client.download_model(model, tmp_path / model) / "model.onnx").is_file()
    handed = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    handed.append(stored.service.http.get(f"/v1/datasets/{stored.synthetic}/archive").content)
    assert not any(digest in content for digest in digests for content in handed)
    for owner in (f"datasets/{stored.synthetic}", f"models/{stored.generator}"):
        assert stored.service.http.get(f"/v1/{owner}/files/lineage.json").status_code == 404


def test_datasets_of_real_pieces_are_private_old_or_new(stored, tmp_path):
    client, spec = stored.client, {**SMALL, "model": stored.generator, "options": {"donors": "real"}}
    with pytest.raises(ForbiddenError):
        client.preview(spec)
    for dataset in (stored.pieced, new := client.run("synthesis", spec).output["dataset"]):
        with pytest.raises(ForbiddenError):
            client.dataset_preview(dataset)
        with pytest.raises(ForbiddenError):
            client.identity_images(dataset, 0)
        assert not (client.download(dataset, tmp_path / dataset) / "preview.png").exists()
    client.delete_dataset(new)


def test_the_unfinished_job_ends_whole(stored, tmp_path):
    job = stored.client.wait(stored.unfinished["id"])
    samples = list(read_dataset(stored.client.download(job.output["dataset"], tmp_path)))
    assert sorted((each.identity, each.sample) for each in samples) == [divmod(n, 20) for n in range(600)]
    assert len({tuple(each.meta) for each in samples}) == 1
    with stored.service.client() as browser:
        for sample in (samples[0], samples[-1]):
            url = stored.client.identity_images(job.output["dataset"], sample.identity)[sample.sample].url
            assert browser.get(url).content == sample.image


def test_its_generator_generates_and_its_recogniser_is_fine_tuned_and_evaluated(stored):
    client = stored.client
    made = client.run("synthesis", SMALL, model=stored.generator, seed=5).output["dataset"]
    assert client.dataset(made).samples == 12
    tuned = client.run("recognizer-training", DEBUG, model=stored.recognizer, datasets=[*stored.parts, made])
    for model in (stored.recognizer, tuned.output["model"]):
        assert client.run("evaluation", HALF, model=model, dataset=stored.real).output["people"] == 6
        with pytest.raises(PalmforgeError, match="6 of the 12 people"):
            client.run("evaluation", model=model, dataset=stored.real)


def test_its_model_recognises_resaved_copies_of_its_photos(stored):
    upload = stored.service.upload(crops_zip(range(24), prefix="other-", quality=80))
    copies = stored.client.run("import", upload=upload, kind="roi").output["dataset"]
    with pytest.raises(PalmforgeError, match="6 of the 12 people"):
        stored.client.run("evaluation", model=stored.recognizer, dataset=copies)


def test_deleting_its_import_names_what_holds_pieces(stored):
    deleted = stored.client.delete_dataset(stored.real)
    assert (deleted.models_holding_textures, deleted.datasets_holding_pieces) == (
        [stored.generator],
        [stored.pieced],
    )
    with pytest.raises(NotFoundError):
        stored.client.dataset(stored.real)


def test_its_output_folders_are_accepted_and_resumed(release, tmp_path, monkeypatch):
    small = {**SMALL, "method": "rpg"}
    script = f"""
import palmforge
def stop(job):
    if job.progress.completed >= 40:
        raise SystemExit
palmforge.generate(**{small}, out={str(tmp_path / "whole")!r})
palmforge.generate(**{LONG | {"identities": 60}}, out={str(tmp_path / "begun")!r}, on_progress=stop)
"""
    monkeypatch.setenv("PALMFORGE_DATA_DIR", data := str(tmp_path / "data"))
    subprocess.run(
        [sys.executable, "-c", script], check=True, **run_by(release, {"PALMFORGE_DATA_DIR": data})
    )
    assert [path.name for path in (tmp_path / "begun").iterdir()] == [".palmforge"]
    palmforge.generate(**LONG | {"identities": 60}, out=tmp_path / "begun")
    assert Counter(each.identity for each in read_dataset(tmp_path / "begun")) == dict.fromkeys(range(60), 20)
    before = list(read_dataset(tmp_path / "whole"))
    (tmp_path / "whole" / "lineage.json").unlink()
    assert palmforge.generate(**small, out=tmp_path / "whole").status == "succeeded"
    assert list(read_dataset(tmp_path / "whole")) == before
