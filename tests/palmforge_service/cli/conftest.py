import json
import logging
import shlex
from typing import NamedTuple

import pytest

from palmforge_service.cli import main
from tests.support.deployment import KEYS


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Shell:
    """Runs command lines in this process, in a folder of the test's own."""

    def __init__(self, capsys):
        self._capsys = capsys

    def attempt(self, line):
        try:
            code = main(shlex.split(line))
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *self._capsys.readouterr())

    def __call__(self, line):
        outcome = self.attempt(line)
        assert outcome.code == 0, outcome.err
        return outcome.out

    def json(self, line):
        return json.loads(self(f"{line} --json"))

    def refusal(self, line):
        code, _, err = self.attempt(line)
        assert code != 0 and err.startswith("palmforge: error: ") and err.count("\n") == 1, err
        return err


@pytest.fixture
def local(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.delenv("PALMFORGE_SERVER", raising=False)
    monkeypatch.setattr(logging.root, "handlers", list(logging.root.handlers))
    return Shell(capsys)


@pytest.fixture(params=["embedded", "server"])
def palmforge(request, local, monkeypatch):
    if request.param == "server":
        monkeypatch.setenv("PALMFORGE_SERVER", request.getfixturevalue("embedded").url)
        monkeypatch.setenv("PALMFORGE_API_KEY", KEYS["alpha"])
    return local
