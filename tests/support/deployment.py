"""A live gateway and its workers, as processes: embedded, or a cluster on real servers."""

import hashlib
import io
import itertools
import os
import sys
import tarfile
from pathlib import Path

import httpx
import pytest

from palmforge.settings import Settings
from palmforge_workers.runtime.backend import Backend
from tests.support.servers import Process, eventually, free_port

KEYS = {"alpha": "key-of-project-alpha", "beta": "key-of-project-beta"}
_ROOT = Path(__file__).parents[2]


def settings_of(env):
    return Settings(**{name.removeprefix("PALMFORGE_").lower(): value for name, value in env.items()})


class Deployment:
    """Embedded unless given `servers`. Keyword arguments are settings, such as `lease_seconds=2`.

    Entering starts the gateway; a cluster then needs `start_worker`. `http` calls as project alpha.
    """

    def __init__(self, folder, servers=None, **settings):
        self.folder, self.clustered, self.workers = folder, servers is not None, []
        self._numbers = itertools.count()
        keys = ",".join(f"{project}:{key}" for project, key in KEYS.items())
        settings = {"data_dir": folder / "data", "api_keys": keys, "retry_seconds": 0.05, **settings}
        self.env = servers.environment() if servers else {}
        self.env |= {f"PALMFORGE_{name.upper()}": str(value) for name, value in settings.items() if value}
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.http = self.client("alpha")
        self.gateway = self._process("gateway", ["serve", port], lambda: self.http.get("/healthz").is_success)
        # For looking behind the API.
        self.backend = Backend(settings_of(self.env))

    def __enter__(self):
        self.gateway.start()
        return self

    def __exit__(self, *_):
        for process in (self.gateway, *self.workers):
            process.kill()
        self.http.close()
        self.backend.close()

    def client(self, project=None):
        headers = {"Authorization": f"Bearer {KEYS[project]}"} if project else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def start_worker(self, *queues, env=None):
        """It has a data folder of its own, as it would on another machine."""
        name = f"worker{next(self._numbers)}"
        own = {"PALMFORGE_DATA_DIR": str(self.folder / name), **(env or {})}
        words = ["worker", *(queues or ("synthesis", "training", "utility"))]
        self.workers.append(self._process(name, words, (self.folder / name / "heartbeat").exists, own))
        return self.workers[-1].start()

    def submit(self, kind, /, **spec):
        response = self.http.post(f"/v1/jobs/{kind}", json=spec)
        assert response.status_code == 202, response.text
        return response.json()

    def get(self, path, **params):
        response = self.http.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def until(self, job, condition, seconds=120):
        """Poll a job until `condition(job)`, and return it."""

        def met():
            now = self.get(f"/v1/jobs/{job['id']}")
            assert condition(now) or not now["completed_at"], f"The job ended otherwise: {now}"
            return condition(now) and now

        return eventually(met, f"{job['id']}; the logs are in {self.folder}", seconds)

    def wait(self, job, status="succeeded", seconds=120):
        return self.until(job, lambda now: now["status"] == status, seconds)

    def run(self, kind, /, **spec):
        """Submit a job, and return it once it has succeeded."""
        return self.wait(self.submit(kind, **spec))

    def upload(self, content):
        response = self.http.post("/v1/uploads", content=content)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def members(self, job):
        """Every tar member of a job's dataset, in order, fetched by signed URL and checked."""
        found = {}
        with self.client() as anonymous:
            for shard in self.get(f"/v1/datasets/{job['output']['dataset']}/shards")["data"]:
                content = anonymous.get(shard["url"]).content
                assert hashlib.sha256(content).hexdigest() == shard["sha256"]
                found |= tar_members(content)
        return found

    def stored_keys(self, job):
        return list(self.backend.storage.keys(f"jobs/{job['id']}/"))

    def logs(self):
        return "".join(process.log.read_text() for process in (self.gateway, *self.workers))

    def _process(self, name, words, ready, own=None):
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PALMFORGE_")}
        inherited |= {key: value for key, value in os.environ.items() if key.startswith("PALMFORGE_HAND_")}
        command = [sys.executable, "-m", "tests.support.launch", *words]
        env = {**inherited, **self.env, **(own or {})}
        return Process(command, self.folder / f"{name}.log", ready=ready, env=env, cwd=_ROOT)


def tar_members(content):
    with tarfile.open(fileobj=io.BytesIO(content)) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """Shared by many tests: leave no job running, and count on no list being empty."""
    with Deployment(tmp_path_factory.mktemp("embedded")) as running:
        yield running


@pytest.fixture(scope="session")
def cluster(tmp_path_factory, servers):
    """Shared in the same way. One worker serves every queue."""
    with Deployment(tmp_path_factory.mktemp("cluster"), servers) as running:
        running.start_worker()
        yield running


@pytest.fixture(params=["embedded", "cluster"])
def deployment(request):
    return request.getfixturevalue(request.param)
