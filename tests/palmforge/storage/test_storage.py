import hashlib
import shutil
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
import urllib3

from palmforge.errors import DamagedError, UnavailableError
from palmforge.settings import Settings
from palmforge.storage import FolderStorage, StoredFile, open_storage, s3
from tests.support.deployment import settings_of
from tests.support.servers import Process, free_port, self_signed


@pytest.fixture(params=["folder", "s3"])
def storage(request, tmp_path):
    if request.param == "folder":
        return FolderStorage(tmp_path / "files")
    return open_storage(settings_of(request.getfixturevalue("servers").environment()))


def put(storage, folder, content, key="jobs/a/1-1/file"):
    (folder / "new").write_bytes(content)
    tag, sha256 = storage.put(key, folder / "new"), hashlib.sha256(content).hexdigest()
    return StoredFile(owner="a", name="file", key=key, bytes=len(content), sha256=sha256, tag=tag)


@pytest.mark.parametrize("repeats", [3, 1_800_000])
def test_a_file_comes_back_whole_or_in_part(storage, tmp_path, repeats):
    file = put(storage, tmp_path, content := b"0123456789" * repeats)
    assert storage.intact(file)
    assert storage.fetch(file, tmp_path).read_bytes() == content
    assert b"".join(storage.stream(file, 12, 5)) == b"23456"


def test_a_changed_or_lost_file_is_noticed(storage, tmp_path):
    file = put(storage, tmp_path, b"right")
    put(storage, tmp_path, b"wrong")
    for cause in ("checksum", "missing"):
        assert not storage.intact(file)
        with pytest.raises(DamagedError, match=cause):
            storage.fetch(file, tmp_path)
        storage.delete([file.key])


def test_keys_are_listed_by_prefix(storage, tmp_path):
    assert list(storage.keys("jobs/")) == []
    for key in ("jobs/a/1-1/x", "jobs/ab/1-1/y"):
        put(storage, tmp_path, b"1", key)
    assert list(storage.keys("jobs/a/")) == ["jobs/a/1-1/x"]


def test_a_linked_file_is_never_deleted(tmp_path):
    (tmp_path / "mine").touch()
    FolderStorage(tmp_path / "files").delete([str(tmp_path / "mine")])
    assert (tmp_path / "mine").exists()


def test_a_direct_url_is_signed_for_the_public_endpoint(servers, tmp_path):
    public = servers.minio_url.replace("127.0.0.1", "localhost")
    storage = open_storage(settings_of({**servers.environment(), "s3_public_endpoint": public}))
    url = storage.direct_url(put(storage, tmp_path, b"0123456789"), 60)
    assert url.startswith(public)
    assert httpx.get(url, headers={"Range": "bytes=2-4"}, trust_env=False).content == b"234"


def test_a_wrong_secret_is_named(servers):
    with pytest.raises(UnavailableError, match="refused"):
        open_storage(settings_of({**servers.environment(), "PALMFORGE_S3_SECRET_KEY": "wrong"})).check()


def test_a_private_ca_a_region_and_credentials_from_the_environment(tmp_path, monkeypatch):
    certificate, address = self_signed(tmp_path), f"127.0.0.1:{free_port()}"
    trust = ssl.create_default_context(cafile=certificate)
    env = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_REGION": "eu-west-3", "HOME": str(tmp_path)}
    server = Process(
        [shutil.which("minio"), "server", tmp_path / "data", "--address", address, "--certs-dir", tmp_path],
        tmp_path / "log",
        ready=lambda: (
            httpx.get(f"https://{address}/minio/health/cluster", verify=trust, trust_env=False).is_success
        ),
        env=env | {"MINIO_ROOT_USER": "someone", "MINIO_ROOT_PASSWORD": "some-password"},
    ).start()
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "someone")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "some-password")
    where = {"s3_endpoint": f"https://{address}", "s3_region": "eu-west-3"}
    try:
        with pytest.raises(UnavailableError, match="SSLError"):
            open_storage(Settings(**where)).check()
        storage = open_storage(Settings(**where, s3_ca_file=certificate))
        assert storage.read(put(storage, tmp_path, b"palm")) == b"palm"
    finally:
        server.kill()


class Meddler(BaseHTTPRequestHandler):
    """Passes requests to MinIO, but for those that the server's next mishap is meant for."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        mishaps, headers = self.server.mishaps, {"Content-Type": "application/xml"}
        if mishaps and self.command == mishaps[0][0] and mishaps[0][1] in self.path:
            *_, status, code = mishaps.pop(0)
            content = f"<Error><Code>{code}</Code></Error>".encode()
        else:
            url = self.server.minio + self.path
            reply = urllib3.request(self.command, url, body=body, headers=dict(self.headers), retries=False)
            status, headers, content = reply.status, dict(reply.headers), reply.data
        self.send_response(status)
        for name, value in headers.items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def meddled(servers, monkeypatch):
    """A storage with the least part size, and the list of mishaps in store for it."""
    monkeypatch.setattr(s3, "_PART_BYTES", 5 * 2**20)
    with ThreadingHTTPServer(("127.0.0.1", 0), Meddler) as proxy:
        proxy.minio, proxy.mishaps = servers.minio_url, []
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        endpoint = {"PALMFORGE_S3_ENDPOINT": f"http://127.0.0.1:{proxy.server_port}"}
        yield open_storage(settings_of(servers.environment() | endpoint)), proxy.mishaps
        proxy.shutdown()


def test_an_upload_outlasts_being_told_to_slow_down(meddled, tmp_path):
    storage, mishaps = meddled
    mishaps += 3 * [("PUT", "/file", 503, "SlowDown")] + [("PUT", "/file", 400, "RequestTimeout")]
    assert storage.read(put(storage, tmp_path, b"palm")) == b"palm"
    assert not mishaps


def test_a_multipart_upload_that_fails_inside_a_200_is_not_taken_for_stored(meddled, tmp_path):
    (storage, mishaps), content = meddled, bytes(5 * 2**20 + 1)
    mishaps += 4 * [("POST", "uploadId=", 200, "InternalError")]
    with pytest.raises(UnavailableError, match="did not confirm"):
        put(storage, tmp_path, content)
    assert (tmp_path / "new").read_bytes() == content
    assert list(storage.keys("jobs/")) == []
    assert storage.intact(put(storage, tmp_path, content))
    assert not mishaps


def test_the_parts_that_a_killed_writer_left_are_listed_and_deleted(servers):
    storage = open_storage(settings_of(servers.environment()))
    storage.check()
    for key in ("jobs/a/1-1/dead", "jobs/b/1-1/live"):
        upload = storage._client._create_multipart_upload(storage._bucket, key, {})
        storage._client._upload_part(storage._bucket, key, b"photo", None, upload, 1)
    assert list(storage.keys("jobs/a/")) == ["jobs/a/1-1/dead"]
    storage.delete(["jobs/a/1-1/dead"])
    assert list(storage.keys("jobs/")) == ["jobs/b/1-1/live"]
    storage.delete(["jobs/b/1-1/live"])  # MinIO lists unfinished uploads under every bucket.
