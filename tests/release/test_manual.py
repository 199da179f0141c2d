"""The release's documented commands and snippets, run on today's code as written, but at small sizes."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from palmforge.manifest import read_manifest
from tests.support.deployment import Deployment
from tests.support.palms import crops_zip
from tests.support.photos import pack, real_photos

SMALLER = [
    (r"--identities \d{3,} --samples \d+", "--identities 24 --samples 4"),
    (r"palmforge train ", "train "),
    (r"sleep 1", "sleep 0.2"),
]
# Training is slow, and `test_stored` runs it. Here its job is admitted, and a starter stands in.
TRAIN = """
train() {
  palmforge train "$@" --detach >>admitted || exit
  echo "{\\"output\\": {\\"model\\": \\"starter-${1/generator/rpg}\\"}}"
}
"""


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("keyless"), api_keys=None) as running:
        yield running


@pytest.fixture
def manual(release, gateway, tmp_path, monkeypatch):
    """The code blocks of a page in one language. They run in a new folder, with a new ledger."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def blocks(page, language):
        text = re.sub(r"(http://127.0.0.1|localhost):8000", gateway.url, (release / page).read_text())
        for pattern, smaller in SMALLER:
            text = re.sub(pattern, smaller, text)
        found = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
        assert found
        return found

    return blocks


@pytest.fixture
def hands(manual):
    """`photos.zip`: three photos of each of six palms, a folder a palm."""
    palms = {}
    for row in real_photos("coep-hands"):
        palms.setdefault(row["identity"], []).append(row["data"])
    chosen = list(palms.items())[:6]
    pack(Path("photos.zip"), {f"{palm}/{n}.jpg": own[n] for palm, own in chosen for n in range(3)})
    for name, photo in zip(("one.jpg", "other.jpg", "hand.jpg"), chosen[0][1], strict=False):
        Path(name).write_bytes(photo)


def shell(*blocks):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "\n".join([TRAIN, *blocks])], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def python(*blocks):
    names = {}
    exec("\n".join(blocks), names)
    return names


def test_the_readme_and_the_api_page(manual, release, gateway):
    first, _, over_http = manual("README.md", "sh")
    shell(re.search(r"palmforge generate .*", first)[0], over_http)
    assert read_manifest(Path("palms")).samples == 96
    starter = release / "models" / "palmforge_models" / "starters" / "rpg"
    shutil.make_archive("model", "zip", starter)
    registration = json.loads(shell(*manual("docs/api.md", "sh")))
    assert gateway.wait(registration)["output"]["model"]
    assert Path("sheet.png").read_bytes().startswith(b"\x89PNG")
    with tarfile.open("shard.tar") as shard:
        assert sum(name.endswith(".jpg") for name in shard.getnames()) == 200


def test_the_command_line_page(manual):
    Path("photos.zip").write_bytes(crops_zip(range(8)))
    shell(*manual("docs/command-line.md", "sh"))
    assert Path("admitted").read_text().count("job-") == 2
    assert all(
        Path(name).is_file() for name in ("records/train.rec", "my-rpg/model.onnx", "mine/manifest.json")
    )


def test_the_python_page(manual):
    Path("photos.zip").write_bytes(crops_zip(range(4)))
    names = python(*manual("docs/python.md", "python"))
    assert names["summary"].identities == 15 and names["images"].shape[1:] == (1, 128, 128)
    assert read_manifest(Path("downloaded")).samples == 100


def test_the_importing_page(manual, hands, gateway):
    job = json.loads(shell(*manual("docs/importing.md", "sh")).splitlines()[-1])
    assert gateway.wait(job)["output"]["identities"] == 6
    assert python(*manual("docs/importing.md", "python"))["palm"].shape == (128, 128, 3)


def test_the_guide(manual, hands):
    assert shell(*manual("docs/guide.md", "sh")).count("eer: ") >= 2
    names = python(*manual("docs/guide.md", "python"))
    assert -1 <= names["one"] @ names["other"] <= 1.001
