import time

import pytest

from palmforge import Client
from palmforge.client import calls
from palmforge.errors import ConflictError, DamagedError, UnavailableError
from palmforge.manifest import MANIFEST, read_dataset
from tests.support.deployment import KEYS, Deployment

THIRD = "000002.tar"


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ranges_asked(proxy, name):
    return [headers["Range"] for _, path, headers in proxy.seen if name in path]


@pytest.fixture(scope="module")
def right(embedded, dataset_id, tmp_path_factory):
    folder = Client(embedded.url, KEYS["alpha"]).download(dataset_id, tmp_path_factory.mktemp("right"))
    assert len(list(read_dataset(folder))) == 35
    assert {path.name for path in folder.iterdir()} == {
        "data",
        MANIFEST,
        "README.md",
        "preview.png",
        "shardindex.json",
    }
    return contents(folder)


@pytest.mark.parametrize(
    "faults",
    [["cut"] * 7, ["damage"] * 2, ["cut", "ignore range"], ["cut", "damage", "bad gateway", "lose answer"]],
)
def test_faults_on_the_way_end_with_the_right_bytes(client, proxy, dataset_id, right, tmp_path, faults):
    proxy.faults += [(THIRD, fault) for fault in faults]
    assert contents(client.download(dataset_id, tmp_path)) == right and not proxy.faults


def test_an_interrupted_download_is_unfinished_and_goes_on_from_its_last_byte(
    client, proxy, dataset_id, right, tmp_path
):
    proxy.faults += [(THIRD, "cut"), *[(THIRD, "lose answer")] * 4]
    with pytest.raises(UnavailableError):
        client.download(dataset_id, tmp_path, threads=1)
    assert not (tmp_path / MANIFEST).exists()
    proxy.seen.clear()
    assert contents(client.download(dataset_id, tmp_path)) == right
    half = client.shards(dataset_id)[2].bytes // 2
    assert ranges_asked(proxy, THIRD) == [f"bytes={half}-"] and not ranges_asked(proxy, "000001.tar")


def test_a_shard_that_always_comes_damaged_is_named_and_not_kept(client, proxy, dataset_id, tmp_path):
    proxy.faults += [(THIRD, "damage")] * 3
    with pytest.raises(DamagedError, match=THIRD):
        client.download(dataset_id, tmp_path)
    assert not (tmp_path / MANIFEST).exists() and not list(tmp_path.rglob(f"*{THIRD}*"))


def test_a_second_download_mends_shards_and_spares_an_edited_card(client, dataset_id, right, tmp_path):
    shard = next(client.download(dataset_id, tmp_path).rglob(f"*{THIRD}"))
    shard.write_bytes(bytes(shard.stat().st_size))
    assert contents(client.download(dataset_id, tmp_path)) == right
    (tmp_path / "README.md").write_text("My notes")
    with pytest.raises(ConflictError, match=r"README\.md"):
        client.download(dataset_id, tmp_path)
    assert (tmp_path / "README.md").read_text() == "My notes"


def test_a_folder_that_holds_something_else_is_left_alone(client, dataset_id, tmp_path):
    (tmp_path / MANIFEST).write_text("{}")
    with pytest.raises(ConflictError, match="not empty"):
        client.download(dataset_id, tmp_path)
    assert list(contents(tmp_path).values()) == [b"{}"]


def test_shards_are_listed_over_several_pages(client, dataset_id, monkeypatch):
    monkeypatch.setattr(calls, "_LONGEST_PAGE", 2)
    assert [shard.samples for shard in client.shards(dataset_id)] == [8, 8, 8, 8, 3]


def test_an_object_stores_expired_urls_are_renewed(servers, tmp_path):
    endpoint = servers.environment()["PALMFORGE_S3_ENDPOINT"]
    with Deployment(tmp_path, servers, s3_public_endpoint=endpoint) as direct:
        direct.start_worker("synthesis")
        client = Client(direct.url, KEYS["alpha"])
        dataset = client.run("synthesis", method="bezier", identities=2, samples_per_identity=2).output[
            "dataset"
        ]
        read, (shard,) = client.reader(dataset, expires_in=2), client.shards(dataset, expires_in=2)
        time.sleep(3)
        assert shard.url.startswith(endpoint) and direct.client().get(shard.url).status_code == 403
        assert (
            b"".join(read(shard, 5))
            == (client.download(dataset, tmp_path / "out") / shard.name).read_bytes()[5:]
        )
