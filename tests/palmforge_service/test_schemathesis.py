"""Generated requests, valid and not, get no 500 and no reply that openapi.yaml leaves out."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.deployment import KEYS, Deployment

OPENAPI = Path(__file__).parents[2] / "openapi.yaml"
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
# Half the requests name things that exist, so that they get further than a 404.
CONFIG = """
[dictionaries]
jobs = {{ values = ["{job}"] }}
datasets = {{ values = ["{dataset}"] }}
models = {{ values = ["starter-rpg", "starter-canny2palm"] }}
uploads = {{ values = ["{upload}"] }}
files = {{ values = ["manifest.json", "preview.png", "README.md", "model.onnx"] }}
methods = {{ values = ["rpg", "canny2palm", "bezier"] }}

[parameters]
"path.job_id" = {{ dictionary = "jobs", probability = 0.5 }}
"path.dataset_id" = {{ dictionary = "datasets", probability = 0.5 }}
"path.model_id" = {{ dictionary = "models", probability = 0.5 }}
"path.upload_id" = {{ dictionary = "uploads", probability = 0.5 }}
"path.name" = {{ dictionary = "files", probability = 0.5 }}
"body.method" = {{ dictionary = "methods", probability = 0.5 }}
"body.dataset" = {{ dictionary = "datasets", probability = 0.5 }}
"body.upload" = {{ dictionary = "uploads", probability = 0.5 }}
"""


@pytest.fixture
def site(tmp_path, servers):
    """A cluster with a dataset and no worker, so that the jobs it accepts cost nothing."""
    with Deployment(tmp_path, servers, max_queued_jobs=10_000) as running:
        worker = running.start_worker("synthesis")
        job = running.run("synthesis", method="bezier", identities=3, samples_per_identity=2)
        worker.stop()
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as photos:
            photos.writestr("a/1.png", b"")
        ids = {"job": job["id"], "dataset": job["output"]["dataset"]}
        config = CONFIG.format(**ids, upload=running.upload(archive.getvalue()))
        (tmp_path / "schemathesis.toml").write_text(config)
        yield running


def test_every_reply_is_in_openapi_yaml(site):
    examples = os.environ.get("PALMFORGE_TEST_EXAMPLES", "15")
    command = [Path(sys.executable).with_name("schemathesis"), "run", OPENAPI, "--url", site.url]
    command += ["--header", f"Authorization: Bearer {KEYS['alpha']}", "--checks", ",".join(CHECKS)]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", examples]
    command += ["--generation-deterministic", "--suppress-health-check", "all", "--max-redirects", "0"]
    # Deletions last, so that the other calls find what they name.
    for selection in ("--exclude-method", "--include-method"):
        run = subprocess.run([*command, selection, "DELETE"], cwd=site.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    assert '"status": 500' not in site.logs()
