import hashlib
import io
import tarfile

import pytest

from palmforge import Client
from palmforge.manifest import read_dataset
from tests.support.deployment import KEYS

SPEC = {"method": "bezier", "identities": 4, "samples_per_identity": 5, "shard_size": 6}


@pytest.fixture
def job(deployment):
    return deployment.run("synthesis", **SPEC)


@pytest.fixture
def dataset(job):
    return f"/v1/datasets/{job['output']['dataset']}"


def test_the_manifest_leads_to_a_whole_dataset(deployment, dataset, tmp_path):
    manifest = deployment.get(f"{dataset}/files/manifest.json")
    (tmp_path / "data").mkdir()
    for name in ("manifest.json", *(file["name"] for file in manifest["shards"] + manifest["files"])):
        (tmp_path / name).write_bytes(deployment.http.get(f"{dataset}/files/{name}").content)
    assert len(list(read_dataset(tmp_path))) == deployment.get(dataset)["samples"] == 20
    for file in manifest["files"]:
        assert hashlib.sha256((tmp_path / file["name"]).read_bytes()).hexdigest() == file["sha256"]
    first = deployment.get(f"{dataset}/shards", limit=3)
    rest = deployment.get(f"{dataset}/shards", after=first["data"][-1]["name"])
    assert (first["has_more"], rest["has_more"]) == (True, False)
    assert [s["sha256"] for s in first["data"] + rest["data"]] == [s["sha256"] for s in manifest["shards"]]


def test_a_shard_url_supports_range_and_head(deployment, dataset):
    shard = deployment.get(f"{dataset}/shards")["data"][0]
    with deployment.client() as curl:
        whole = curl.get(shard["url"]).content
        assert curl.head(shard["url"]).headers["Content-Length"] == str(shard["bytes"])
        for wanted, part in (
            ("5-9", whole[5:10]),
            ("600-", whole[600:]),
            ("-7", whole[-7:]),
            ("0-99999999", whole),
        ):
            response = curl.get(shard["url"], headers={"Range": f"bytes={wanted}"})
            assert (response.status_code, response.content) == (206, part)
        assert curl.get(shard["url"], headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
        assert curl.get(shard["url"], headers={"Range": "bytes=5-", "If-Range": '"other"'}).content == whole


def test_browsing_an_identity_gives_the_images_in_the_shards(deployment, job, dataset):
    members = deployment.members(job)
    with deployment.client() as browser:
        for identity in range(4):
            images = deployment.get(f"{dataset}/identities/{identity}")["data"]
            expected = [members[f"{identity:08d}_{sample:04d}.jpg"] for sample in range(5)]
            assert [browser.get(image["url"]).content for image in images] == expected
    assert [image["sample"] for image in deployment.get(f"{dataset}/identities/0", after=2)["data"]] == [3, 4]
    for outside in ("4", "-1", "0/5"):
        assert deployment.http.get(f"{dataset}/identities/{outside}").status_code == 404


def test_deleting_removes_the_files_and_ends_the_urls(deployment, job, dataset):
    url = deployment.get(f"{dataset}/shards")["data"][0]["url"]
    assert deployment.http.delete(dataset).json()["models_holding_textures"] == []
    assert not [key for key in deployment.stored_keys(job) if not key.endswith(".npy")]
    assert deployment.http.get(url).status_code == deployment.http.delete(dataset).status_code == 404


def test_one_archive_holds_the_whole_dataset_and_another_project_registers_it(deployment, dataset, tmp_path):
    link = deployment.get(f"{dataset}/archive/link")
    with deployment.client() as curl:
        whole = curl.get(link["url"]).content
        for start, stop in ((0, 1), (500, 30_000), (len(whole) - 4000, len(whole))):
            part = curl.get(link["url"], headers={"Range": f"bytes={start}-{stop - 1}"})
            assert part.content == whole[start:stop]
    with tarfile.open(fileobj=io.BytesIO(whole)) as archive:
        archive.extractall(tmp_path, filter="data")
    (folder,) = tmp_path.iterdir()
    assert len(whole) == link["bytes"] and len(list(read_dataset(folder))) == 20
    assert {"README.md", "preview.png", "shardindex.json"} < {path.name for path in folder.iterdir()}

    with Client(deployment.url, KEYS["beta"]) as other:
        (tmp_path / "palms.tar").write_bytes(whole)
        job = other.run("dataset-registration", upload=other.upload(tmp_path / "palms.tar").id)
        copy = job.output["dataset"]
        assert other.dataset(copy).registered_from == folder.name
        assert [shard.sha256 for shard in other.shards(copy)] == [
            shard["sha256"] for shard in deployment.get(f"{dataset}/shards")["data"]
        ]


def test_what_a_request_would_lose_is_refused(embedded):
    twice = '{"method": "bezier", "identities": 1, "identities": 2, "samples_per_identity": 1}'
    for response, cause in (
        (embedded.http.get("/v1/datasets?limit=1&limit=2"), "limit: It is given 2 times"),
        (embedded.http.get("/v1/models/starter-rpg?limit=1"), "limit: Unknown parameter"),
        (
            embedded.http.post(
                "/v1/jobs/synthesis", content=twice, headers={"Content-Type": "application/json"}
            ),
            "identities: It is given 2 times",
        ),
    ):
        assert response.status_code == 422 and cause in response.json()["detail"]
