import logging
import zipfile

import pytest

from palmforge import Client, errors
from palmforge.specs.synthesis import SynthesisSpec
from tests.support.deployment import KEYS
from tests.support.folders import write_photos
from tests.support.servers import free_port

SMALL = {"method": "bezier", "identities": 2, "samples_per_identity": 3}
PNG = b"\x89PNG"


def test_a_datasets_life(client):
    seen = []
    job = client.wait(client.submit("synthesis", SynthesisSpec(**SMALL), name="Mine"), seen.append)
    assert seen[-1] == job == client.job(job.id) == client.jobs(limit=1, kind="synthesis").data[0]
    dataset = client.dataset(job.output["dataset"])
    assert (dataset.name, dataset.samples) == ("Mine", 6) and client.datasets(limit=1).data == [dataset]
    assert [image.sample for image in client.identity_images(dataset.id, 1)] == [0, 1, 2]
    assert client.dataset_preview(dataset.id) == client.preview(SMALL, seed=job.input["seed"])
    assert client.dataset_preview(dataset.id).startswith(PNG)
    assert client.delete_dataset(dataset.id).id == dataset.id
    with pytest.raises(errors.NotFoundError, match=dataset.id):
        client.dataset(dataset.id)


def test_waiting_cancelling_and_retrying(client):
    job = client.submit("synthesis", SMALL, identities=100, samples_per_identity=10_000)
    with pytest.raises(TimeoutError, match=job.id):
        client.wait(job, timeout=0.05)
    client.cancel(job.id)
    with pytest.raises(errors.JobFailedError, match="cancelled"):
        client.wait(job.id)
    assert not client.retry(job.id).finished
    assert client.wait(client.cancel(job.id), check=False).status == "cancelled"
    client.delete_work(job.id)


def test_a_lost_answer_makes_no_second_job(client, proxy):
    proxy.faults += [("/jobs/synthesis", "lose answer"), ("/jobs/synthesis", "bad gateway")]
    job = client.run("synthesis", SMALL, name="Only once")
    assert [method for method, *_ in proxy.seen].count("POST") == 3
    assert [each.id for each in client.jobs(limit=100).data if each.input.get("name") == "Only once"] == [
        job.id
    ]


def test_waiting_outlasts_an_outage(client, proxy):
    job = client.submit("synthesis", SMALL)
    proxy.faults += [(job.id, "bad gateway")] * 12
    assert client.wait(job).status == "succeeded" and not proxy.faults


def test_a_folder_is_uploaded_without_its_hidden_files_even_after_a_lost_answer(client, proxy, tmp_path):
    folder = write_photos(tmp_path / "photos")
    (folder / "palm-0" / "née.jpg").write_text("not a photo")
    (folder / "palm-1" / "loop").symlink_to(folder)
    (folder / ".env").write_bytes(bytes(2**21))
    proxy.faults.append(("/uploads", "lose answer"))
    upload = client.upload(folder)
    assert client.get_upload(upload.id) == upload and upload.bytes < 2**20
    job = client.run("import", upload=upload.id, kind="roi")
    assert job.output.items() >= {"accepted": 12, "rejected": 1, "identities": 4}.items()
    assert "refused.json" in [file.name for file in client.job_files(job.id)]
    assert "née.jpg" in client.read_job_file(job.id, "refused.json").decode()


def test_a_failed_job_raises_its_cause(client, tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("a.jpg", "not a photo")
    upload = client.upload(tmp_path / "photos.zip")
    with pytest.raises(errors.JobFailedError, match="Every photo was refused"):
        client.run("import", upload=upload.id, kind="roi")
    client.delete_upload(upload.id)
    with pytest.raises(errors.NotFoundError):
        client.get_upload(upload.id)


def test_refusals_are_typed_and_not_retried(client, proxy):
    with pytest.raises(errors.InvalidRequestError, match="colour: Unknown field"):
        client.submit("synthesis", SMALL, colour=True)
    with pytest.raises(errors.NotFoundError):
        client.job("x?limit=1")
    assert [path for _, path, _ in proxy.seen] == ["/v1/jobs/synthesis", "/v1/jobs/x%3Flimit%3D1"]
    with pytest.raises(errors.UnauthorizedError):
        Client(proxy.url, "wrong").jobs()
    with pytest.raises(errors.UnavailableError, match=r"No answer from 127\.0\.0\.1"):
        Client(f"http://127.0.0.1:{free_port()}").jobs()


@pytest.mark.parametrize(
    ("url", "key"),
    [("localhost:8000", None), ("http://me:secret@localhost", None), ("http://localhost", "a\nsecret")],
)
def test_a_bad_address_or_key_is_refused_and_not_repeated(url, key):
    with pytest.raises(errors.InvalidRequestError) as raised:
        Client(url, key)
    assert "secret" not in str(raised.value)


def test_no_key_goes_to_a_signed_url_and_neither_to_a_log(client, proxy, dataset_id, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    client.download(dataset_id, tmp_path / "palms")
    signed = [headers for _, path, headers in proxy.seen if "signature=" in path]
    assert len(signed) == 5 and not any("Authorization" in headers for headers in signed)
    assert (
        "manifest.json" in caplog.text and "signature" not in caplog.text and KEYS["alpha"] not in caplog.text
    )
