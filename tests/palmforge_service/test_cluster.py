"""A dataset's whole life through the client, on PostgreSQL, Redis and S3."""

import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import pytest

from palmforge import Client
from palmforge.errors import ConflictError, NotFoundError
from palmforge.manifest import read_dataset
from tests.support.deployment import KEYS, Deployment

SPEC = {"method": "bezier", "identities": 40, "samples_per_identity": 25, "shard_size": 50, "seed": 1}


class Forward(socketserver.BaseRequestHandler):
    """Passes bytes on unread, as a load balancer in front of the store does."""

    def handle(self):
        def pump(source, target):
            with suppress(OSError):
                while data := source.recv(2**16):
                    target.sendall(data)
                target.shutdown(socket.SHUT_WR)

        with socket.create_connection(self.server.store) as store:
            threading.Thread(target=pump, args=(store, self.request), daemon=True).start()
            pump(self.request, store)


@pytest.fixture
def public_endpoint(servers):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as front:
        front.daemon_threads, front.store = True, ("127.0.0.1", urlsplit(servers.minio_url).port)
        threading.Thread(target=front.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{front.server_address[1]}"
        front.shutdown()


def test_cancel_retry_download_and_delete(cluster, tmp_path):
    job = cluster.submit("synthesis", **SPEC)
    with Client(cluster.url, KEYS["alpha"]) as client:
        cluster.until(job, lambda now: now["progress"]["completed"] >= 2 * SPEC["shard_size"])
        assert client.cancel(job["id"]).status == "cancelled"
        dataset = "ds" + job["id"].removeprefix("job")
        kept = {file.key for file in cluster.backend.ledger.files.owned_by(dataset, "data/")}
        assert 0 < len(kept) < 20
        with pytest.raises(NotFoundError):
            client.dataset(dataset)

        assert client.wait(client.retry(job["id"])).output["dataset"] == dataset
        assert kept < set(cluster.stored_keys(job))
        with pytest.raises(ConflictError):
            client.retry(job["id"])
        samples = read_dataset(client.download(dataset, tmp_path))
        assert sorted((each.identity, each.sample) for each in samples) == [
            divmod(n, 25) for n in range(1000)
        ]

        link = client.archive_link(dataset)
        client.delete_dataset(dataset)
        assert cluster.stored_keys(job) == []
        assert httpx.get(link.url, trust_env=False).status_code == 404


def test_signed_links_lead_through_the_public_endpoint(cluster, public_endpoint, tmp_path):
    dataset = cluster.run("synthesis", **SPEC | {"identities": 4})["output"]["dataset"]
    shared = {name.removeprefix("PALMFORGE_").lower(): value for name, value in cluster.env.items()}
    settings = {**shared, "data_dir": tmp_path / "data", "s3_public_endpoint": public_endpoint}
    with (
        Deployment(tmp_path, **settings) as gateway,
        Client(gateway.url, KEYS["alpha"]) as client,
        httpx.Client(trust_env=False) as anyone,
    ):
        first, _ = shards = client.shards(dataset)
        assert all(shard.url.startswith(f"{public_endpoint}/") for shard in shards)
        folder = client.download(dataset, tmp_path / "palms")
        assert len(list(read_dataset(folder))) == 100
        part = anyone.get(first.url, headers={"Range": "bytes=512-611"})
        assert (part.status_code, part.content) == (206, (folder / first.name).read_bytes()[512:612])
        assert anyone.get(first.url.partition("?")[0]).status_code == 403
        client.delete_dataset(dataset)
        assert anyone.get(first.url).status_code == 404
