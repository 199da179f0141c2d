import json

import pytest

from palmforge.settings import Settings
from palmforge.storage import open_storage
from palmforge_models.sessions import local
from palmforge_models.starters import STARTERS
from palmforge_service.cli import main
from palmforge_workers.operations.worker import require_device
from tests.support.deployment import settings_of
from tests.support.gpus import FakeGpu
from tests.support.servers import free_port


@pytest.fixture
def diagnose(tmp_path, monkeypatch, capsys):
    def diagnose(env, *words):
        for name, value in {"PALMFORGE_DATA_DIR": str(tmp_path / "data"), **env}.items():
            monkeypatch.setenv(name, value)
        status = main(["doctor", "--json", *words])
        report = json.loads(capsys.readouterr().out)
        assert report["ok"] == (status == 0) == all(check["ok"] for check in report["checks"])
        return {check["name"]: check for check in report["checks"]}

    return diagnose


def test_a_sound_machine_passes_every_check_and_keeps_nothing(diagnose, servers):
    checks = diagnose(env := servers.environment())
    assert list(checks) == [*STARTERS, "training", "ledger", "store", "broker", "synthesis"]
    assert all(check["ok"] for check in checks.values()), checks
    assert "a job made 200 images" in checks["synthesis"]["detail"]
    assert list(open_storage(settings_of(env)).keys("")) == []


def test_each_failure_names_its_fix(diagnose, servers, tmp_path):
    env = servers.environment() | FakeGpu(tmp_path, "no cuDNN").env
    env["PALMFORGE_DATABASE_URL"] = f"postgresql://me:hunter2@127.0.0.1:{free_port()}/a"
    env["PALMFORGE_BROKER_URL"] = env["PALMFORGE_BROKER_URL"].replace(servers.password, "hunter2")
    env |= {"PALMFORGE_S3_SECRET_KEY": "hunter2", "PALMFORGE_DEVICE": "cuda"}
    checks = diagnose(env, "--queue", "synthesis")
    fixes = {"inference": "`gpu` extra", "ledger": "DATABASE_URL", "store": "keys", "broker": "BROKER_URL"}
    assert {name: not c["ok"] and fixes[name] in c["detail"] for name, c in checks.items()} == dict.fromkeys(
        fixes, True
    )
    assert "hunter2" not in str(checks)


def test_a_worker_does_not_use_a_gpu_that_gives_wrong_images(tmp_path, monkeypatch, caplog):
    for name, value in FakeGpu(tmp_path, "wrong").env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(local, "DRIVER_FILES", [tmp_path])
    assert require_device(Settings(device="auto"), ["synthesis"]).device == "cpu"
    assert "They are wrong" in caplog.text
