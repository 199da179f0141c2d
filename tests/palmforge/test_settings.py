import json
import logging
import re
from pathlib import Path

import pytest

from palmforge.errors import SettingsError
from palmforge.logs import JsonFormatter, about_job
from palmforge.settings import Settings, load_settings


def test_keys_map_to_projects(monkeypatch):
    monkeypatch.setenv("PALMFORGE_API_KEYS", "a:one, a:two,\nb:three,four")
    assert load_settings().projects_by_key() == {"one": "a", "two": "a", "three": "b", "four": "default"}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("API_KEYS", "a:hunter2,b:hunter2"),
        ("API_KEYS", "hunter2:"),
        ("API_KEYS", " , "),
        ("S3_ENDPOINT", "hunter2:9000"),
        ("S3_SECRET_KEY", "hunter2"),
        ("LEASE_SECONDS", "0"),
        ("DEVICE", "hunter2"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"PALMFORGE_{name}", value)
    with pytest.raises(SettingsError, match=f"PALMFORGE_{name}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


def test_a_log_line_is_json_with_the_job_and_without_secrets():
    formatter = JsonFormatter(Settings(api_keys="a:hunter-one", signing_key="hunter-two"))
    error = OSError("redis://:hunter3@host/0 /a?X-Amz-Signature=hunter4&signature=hunter5")
    record = logging.makeLogRecord({"msg": "hunter-one hunter-two", "exc_info": (OSError, error, None)})
    with about_job("job-1"):
        line = formatter.format(record)
    assert json.loads(line)["job_id"] == "job-1"
    assert "host/0" in line
    assert "hunter" not in line


def test_the_manual_describes_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
    assert {name.upper() for name in Settings.model_fields} <= set(
        re.findall(r"`(?:PALMFORGE_)?(\w+)`", manual)
    )
