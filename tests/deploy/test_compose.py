"""The compose stack, as Compose itself reads it. No container engine is needed."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import httpx
import pytest

from tests.support.servers import eventually, free_port

DOCKER = Path(__file__).parents[2] / "docker"


def config(env_file, *overlays):
    files = [f"--file={DOCKER / name}" for name in ("compose.yaml", *overlays)]
    command = ["docker-compose", *files, "--env-file", env_file, "config", "--format", "json"]
    return subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


@pytest.fixture
def env_file(tmp_path):
    subprocess.run([shutil.copy(DOCKER / "make-env.sh", tmp_path)], check=True, capture_output=True)
    return tmp_path / ".env"


@pytest.fixture
def services(env_file):
    run = config(env_file)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["services"]


def test_there_is_no_default_password():
    run = config(os.devnull)
    assert run.returncode != 0
    assert "make-env.sh" in run.stderr


def test_secrets_are_private_distinct_and_never_replaced(env_file):
    written = env_file.read_text()
    assert len(set(re.findall(r"[0-9a-f]{48}", written))) == 4
    assert env_file.stat().st_mode & 0o077 == 0
    assert subprocess.run([env_file.with_name("make-env.sh")], capture_output=True).returncode != 0
    assert env_file.read_text() == written


def test_only_the_gateway_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert published == [("gateway", "127.0.0.1")]
    assert [name for name, each in services.items() if "frontend" in each["networks"]] == ["gateway"]
    assert all(each["read_only"] and each["cap_drop"] == ["ALL"] for each in services.values())


def test_every_image_is_a_stage_that_ends_as_a_plain_user(services):
    stages = dict(
        re.findall(r"(?ms)^FROM \S+ AS (\w+)$(.*?)(?=^FROM|\Z)", (DOCKER / "Dockerfile").read_text())
    )
    targets = {each["build"]["target"] for each in services.values() if "build" in each}
    assert targets == {"gateway", "synthesis", "training"}
    assert all(re.findall(r"(?m)^USER (\d+)", stages[target])[-1] == "10001" for target in targets)


def test_the_images_and_the_tests_install_the_same_pins():
    pins = dict(re.findall(r"(?m)^([\w-]+)==(\S+)$", (DOCKER / "constraints.txt").read_text()))
    assert {"torch", "cuda-toolkit", "nvidia-cudnn-cu13"} <= pins.keys()
    for name in pins.keys() & {each.name for each in metadata.distributions()}:
        assert metadata.version(name).partition("+")[0] == pins[name]
    recipe = (DOCKER / "Dockerfile").read_text()
    assert recipe.index("PIP_CONSTRAINT=/opt/build/constraints.txt") < recipe.index("pip install")
    assert "!docker/constraints.txt" in (DOCKER.parent / ".dockerignore").read_text()


def test_the_gpu_overlay_demands_cuda(env_file):
    services = json.loads(config(env_file, "compose.gpu.yaml").stdout)["services"]
    on_cuda = {name for name, each in services.items() if "PALMFORGE_DEVICE" in each.get("environment", {})}
    assert on_cuda == {"synthesis", "training"}
    assert all(services[name]["deploy"]["resources"]["reservations"]["devices"] for name in on_cuda)


def test_its_commands_and_settings_make_a_preview(services, servers, start):
    """With the stack's own Redis and MinIO. PostgreSQL's image sets itself up, so a test server stands in."""
    redis, s3, gateway = (str(free_port()) for _ in range(3))
    here = {"redis:6379": f"127.0.0.1:{redis}", "s3:9000": f"127.0.0.1:{s3}"}
    ledger = {"PALMFORGE_DATABASE_URL": servers.environment()["PALMFORGE_DATABASE_URL"]}

    def launch(name):
        text = json.dumps(services[name]["environment"] | ledger | {"PALMFORGE_DATA_DIR": "/data"})
        env = json.loads(re.sub("|".join(here), lambda address: here[address[0]], text))
        local = {"0.0.0.0": "127.0.0.1", "8000": gateway}
        start(name, "palmforge", [local.get(word, word) for word in services[name]["command"]], env)

    program, *arguments = services["redis"]["command"]
    start("redis", program, [*arguments, "--bind", "127.0.0.1", "--port", redis], {})
    start(
        "s3",
        "minio",
        [*services["s3"]["command"], "--address", here["s3:9000"]],
        services["s3"]["environment"],
    )
    launch("gateway")
    launch("synthesis")

    def served():
        with suppress(httpx.TransportError):
            return (
                http.get("/readyz").is_success and 'workers{queue="synthesis"} 1' in http.get("/metrics").text
            )

    headers = {
        "Authorization": f"Bearer {services['gateway']['environment']['PALMFORGE_API_KEYS'].split(':')[1]}"
    }
    with httpx.Client(
        base_url=f"http://127.0.0.1:{gateway}", headers=headers, timeout=60, trust_env=False
    ) as http:
        eventually(served, "the stack")
        location = http.post("/v1/previews", json={"method": "rpg"}).headers["Location"]
        eventually(lambda: http.get(location).json()["completed_at"], "the preview")
        assert http.get(f"{location}/files/preview.png").content.startswith(b"\x89PNG")
