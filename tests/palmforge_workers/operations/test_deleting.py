"""Deletion, checked by searching every folder and bucket for what was deleted."""

import os
import subprocess
import sys
from contextlib import closing, suppress

import pytest

from palmforge import Client
from palmforge.errors import DamagedError, JobFailedError, UnavailableError
from palmforge.ledger.schema import metadata
from palmforge.settings import Settings
from palmforge.storage import StoredFile
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.deployment import KEYS
from tests.support.folders import noise, zipped
from tests.support.photos import saved
from tests.support.scripted import KIND


def photos(seed, folder):
    """Of no other test's making."""
    return {
        f"{folder}/palm-{palm}/{number}.png": saved(noise(seed + 10 * palm + number))
        for palm in range(3)
        for number in range(2)
    }


def holders(deployment, needles):
    """The files on any machine, the stored objects, and the ledger's rows that hold any of these bytes."""
    backend, found = deployment.backend, {}
    for path in deployment.folder.rglob("*"):
        if path.is_file() and path.suffix != ".log":
            with suppress(FileNotFoundError):
                found[str(path)] = path.read_bytes()
    for key in (*backend.storage.keys("jobs/"), *backend.storage.keys("uploads/")):
        file = StoredFile(owner="", name=key, key=key, bytes=2**30, sha256="")
        with suppress(DamagedError):
            found[key] = backend.storage.read(file)
    with backend.ledger.database.read() as connection:
        for table in metadata.sorted_tables:
            found[table.name] = repr(connection.execute(table.select()).all()).encode()
    return [name for name, content in found.items() if any(needle in content for needle in needles)]


@pytest.fixture
def client(deployment):
    with Client(deployment.url, KEYS["alpha"]) as connected:
        yield connected


def test_no_photo_or_name_survives_the_deletion_of_its_dataset(deployment, client, tmp_path):
    files = photos(7000, "Zenobia")
    trusted = {"kind": "roi", "trust_labels": True}
    # An import that failed and names its files; one whose form was refused; and an unrelated upload.
    failed = deployment.upload(zipped({**files, "Zenobia/palm-0/deeper/a.png": saved(noise(1))}))
    (tmp_path / "labels.csv").write_text("path,identity\nZenobia/nowhere.png,Zenobia\n")
    table = client.upload(tmp_path / "labels.csv").id
    with pytest.raises(JobFailedError):
        client.run("import", trusted, upload=failed, labels=table)
    refused = deployment.upload(zipped({f"renamed/{n}.png": data for n, data in enumerate(files.values())}))
    assert deployment.http.post("/v1/jobs/import", json={"upload": refused}).status_code == 422
    unrelated = deployment.upload(zipped(photos(8000, "other")))

    good = deployment.upload(zipped({**files, "Zenobia/palm-0/Zenobia.jpg": b"not a photo"}))
    job = client.run("import", trusted, upload=good)
    dataset = job.output["dataset"]
    client.run("evaluation", model="compcode", dataset=dataset)
    stopped = deployment.submit("scripted", dataset=dataset, checkpoint=True, fault="diverge")
    deployment.wait(stopped, "failed")
    crops = [data for name, data in deployment.members(job.model_dump()).items() if name.endswith(".png")]
    needles = [b"Zenobia", *(data[100:164] for data in (*files.values(), *crops))]
    assert len(holders(deployment, needles)) > 5

    left = client.delete_dataset(dataset).uploads_left
    assert unrelated in left and not {failed, table, refused, good} & set(left)
    assert holders(deployment, needles) == []
    assert deployment.http.post("/v1/jobs/import", json={"upload": failed, **trusted}).status_code == 422
    assert client.job(job.id).output["accepted"] == 6
    assert unrelated in {upload.id for upload in client.uploads().data}
    client.delete_upload(unrelated)


def test_a_failed_import_is_corrected_without_a_second_upload_or_deleted_whole(deployment, client, tmp_path):
    files = photos(9000, "Xanthippe")
    upload = deployment.upload(zipped(files))
    wrong = client.wait(
        client.submit("import", upload=upload, kind="roi", pattern="{identity}_x.png"), check=False
    )
    assert wrong.status == "failed"
    (tmp_path / "labels.csv").write_text(
        "path,identity\n" + "".join(f"{name},{name[15]}\n" for name in files)
    )
    table = client.upload(tmp_path / "labels.csv").id
    job = client.run("import", upload=upload, kind="roi", labels=table, trust_labels=True)
    assert job.output["identities"] == 3
    client.delete_upload(upload)
    assert client.job_files(wrong.id) == [] and table not in {each.id for each in client.uploads().data}
    client.delete_dataset(job.output["dataset"])
    assert holders(deployment, [b"Xanthippe"]) == []


def test_a_deletion_that_meets_an_outage_says_so_and_can_be_repeated(deployment, monkeypatch):
    job = deployment.run("scripted", make="dataset")
    dataset, operations = job["output"]["dataset"], Operations(deployment.backend, "alpha")

    def away(*_):
        raise UnavailableError("The object store cannot be reached.")

    for call, still_listed in (("check", True), ("delete", False)):
        with monkeypatch.context() as patch, pytest.raises(UnavailableError):
            patch.setattr(deployment.backend.storage, call, away)
            operations.delete_dataset(dataset)
        assert deployment.http.get(f"/v1/datasets/{dataset}").is_success == still_listed
    assert deployment.stored_keys(job)
    assert deployment.http.delete(f"/v1/datasets/{dataset}").json()["id"] == dataset
    assert deployment.stored_keys(job) == []
    assert deployment.http.delete(f"/v1/datasets/{dataset}").status_code == 404


def test_a_killed_generate_leaves_no_textures_once_the_model_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, KIND.name, KIND)
    (temporary := tmp_path / "tmp").mkdir()
    with closing(Backend(Settings(data_dir=tmp_path / "data"))) as backend:
        operations = Operations(backend)

        def run(**spec):
            return operations.wait(operations.submit("scripted", spec).id).output

        model = run(make="model", dataset=run(make="dataset")["dataset"])["model"]
        script = """
import os, palmforge
palmforge.generate(model="mine", identities=9, samples=9, out="out", on_progress=lambda _: os._exit(9))
"""
        env = {**os.environ, "PALMFORGE_DATA_DIR": str(tmp_path / "data"), "TMPDIR": str(temporary)}
        assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env).returncode == 9
        assert list(tmp_path.rglob("donors.npz")) and not list(temporary.iterdir())
        operations.delete_model(model)
    assert not list(tmp_path.rglob("*donors.npz"))
