"""The README's commands, run as they are written."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

from palmforge.manifest import read_manifest
from tests.support.deployment import Deployment

ROOT = Path(__file__).parents[1]
BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=os.environ | {"PATH": path}, check=True
    )


def test_the_first_command_makes_a_dataset(tmp_path):
    shell(re.search(r"palmforge generate .*", BLOCKS[0])[0], tmp_path)
    assert read_manifest(tmp_path / "palms").samples == 2000


def test_the_curl_walk_through_ends_with_a_shard(tmp_path):
    (script,) = (block for block in BLOCKS if "curl" in block)
    with Deployment(tmp_path, api_keys=None) as service:
        shell(script.replace("http://127.0.0.1:8000", service.url), tmp_path)
    with tarfile.open(tmp_path / "shard.tar") as shard:
        assert sum(name.endswith(".jpg") for name in shard.getnames()) == 200


def test_every_link_of_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{page.name}: {target}#{anchor}"
