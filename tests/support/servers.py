"""Real PostgreSQL, Redis and MinIO on loopback, found on PATH."""

import itertools
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def self_signed(folder):
    """A certificate for 127.0.0.1, `public.crt`, beside its `private.key`."""
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout private.key -out public.crt"
    )
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), *names.split()], cwd=folder, check=True, capture_output=True)
    return folder / "public.crt"


def eventually(condition, what="the condition", seconds=90):
    """Poll until `condition()` is true, and return its value."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)
    return value


class Process:
    """A command in a process group of its own, which can be signalled, stopped and started again."""

    def __init__(self, command, log, *, ready=None, stop_signal=signal.SIGTERM, **popen):
        self.command, self.log, self._ready = [str(word) for word in command], log, ready
        self._stop_signal, self._options, self.popen = stop_signal, popen, None

    def start(self, wait=True):
        with self.log.open("ab") as log:
            self.popen = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self._options
            )
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        def answers():
            assert self.popen.poll() is None, f"{self.command[0]} ended:\n{self.log.read_text()[-3000:]}"
            with suppress(httpx.TransportError, psycopg.OperationalError, redis.RedisError):
                return self._ready is None or self._ready()

        eventually(answers, f"{self.command[0]} to start", 300)
        return self

    def signal(self, number):
        """To the whole group: SIGSTOP freezes a worker together with its child."""
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)

    def stop(self):
        """Politely, and to the first process alone, as Kubernetes does. Returns its exit code."""
        self.popen.send_signal(self._stop_signal)
        return self.popen.wait(90)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.popen.wait()


class Servers:
    """The three servers. `environment()` gives each deployment its own database, queues and bucket."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="palmforge-servers-"))
        self._folder.chmod(0o755)
        self._numbers = itertools.count()
        self.password = secrets.token_hex(12)
        self.postgres, self.redis, self.minio = self._postgres(), self._redis(), self._minio()
        self._all = (self.postgres, self.redis, self.minio)

    def __enter__(self):
        try:
            for server in self._all:
                server.start(wait=False)
            for server in self._all:
                server.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for server in self._all:
            if server.popen and server is self.postgres:
                server.signal(signal.SIGQUIT)  # Frees its shared memory, and skips the slow checkpoint.
                server.signal(signal.SIGCONT)
                server.popen.wait(90)
            elif server.popen:
                server.kill()
        shutil.rmtree(self._folder, ignore_errors=True)

    def environment(self):
        number = next(self._numbers)
        with psycopg.connect(f"{self.postgres_url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE ledger{number}")
        return {
            "PALMFORGE_DATABASE_URL": f"{self.postgres_url}/ledger{number}",
            "PALMFORGE_BROKER_URL": f"{self.redis_url}/{number}",
            "PALMFORGE_S3_ENDPOINT": self.minio_url,
            "PALMFORGE_S3_BUCKET": f"bucket{number}",
            "PALMFORGE_S3_ACCESS_KEY": "minio-user",
            "PALMFORGE_S3_SECRET_KEY": self.password,
        }

    @contextmanager
    def pooled(self, url):
        """The same database through PgBouncer in transaction mode, with two connections to share."""
        port, direct = free_port(), urlsplit(url)
        config = self._folder / f"pgbouncer{port}.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={direct.port} user=tester\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
        )
        pooled = url.replace(f":{direct.port}/", f":{port}/")
        command = [_program("pgbouncer"), config, *(["--user=nobody"] if os.geteuid() == 0 else [])]
        bouncer = Process(
            command, config.with_suffix(".log"), ready=lambda: not psycopg.connect(pooled).close()
        )
        try:
            bouncer.start()
            yield pooled
        finally:
            bouncer.kill()

    def _postgres(self):
        port, data = free_port(), self._folder / "postgres"
        self.postgres_url = f"postgresql://tester:{self.password}@127.0.0.1:{port}"
        data.mkdir()
        user = {"cwd": data}
        if os.geteuid() == 0:  # PostgreSQL will not run as root.
            user["user"] = "nobody"
            shutil.chown(data, "nobody")
        initdb = [_program("initdb"), "-D", data, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, capture_output=True, **user)
        command = [_program("postgres"), "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-N", "500"]

        def ready():
            with psycopg.connect(f"{self.postgres_url}/postgres"):
                return True

        return Process(command, self._folder / "postgres.log", ready=ready, stop_signal=signal.SIGINT, **user)

    def _redis(self):
        port = free_port()
        self.redis_url = f"redis://:{self.password}@127.0.0.1:{port}"
        command = [_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        command += ["--databases", 1000, "--requirepass", self.password]
        ready = redis.Redis.from_url(self.redis_url).ping
        return Process(command, self._folder / "redis.log", ready=ready, cwd=self._folder)

    def _minio(self):
        address = f"127.0.0.1:{free_port()}"
        self.minio_url = f"http://{address}"
        env = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(self._folder)}
        env |= {"MINIO_ROOT_USER": "minio-user", "MINIO_ROOT_PASSWORD": self.password}
        return Process(
            [_program("minio"), "server", self._folder / "minio", "--address", address],
            self._folder / "minio.log",
            ready=lambda: httpx.get(f"{self.minio_url}/minio/health/cluster", trust_env=False).is_success,
            env=env,
        )


def _program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert path, f"The tests need {name} on PATH. .ci/run installs it."
    return Path(path).resolve()


@pytest.fixture(scope="session")
def servers():
    with Servers() as running:
        yield running
