"""Generated requests, valid and not, get no 500 and no reply that the API's description leaves out."""

import itertools
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from palmforge_models.methods import METHODS
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds import KINDS
from tests.support.deployment import KEYS, Deployment
from tests.support.palms import crops_zip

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
datasets = {{ values = ["{real}", "{synthetic}"] }}
models = {{ values = {models} }}
uploads = {{ values = ["{upload}"] }}
files = {{ values = ["manifest.json", "preview.png", "README.md", "model.onnx"] }}

[parameters]
"path.job_id" = {{ dictionary = "jobs", probability = 0.5 }}
"path.dataset_id" = {{ dictionary = "datasets", probability = 0.5 }}
"path.model_id" = {{ dictionary = "models", probability = 0.5 }}
"path.upload_id" = {{ dictionary = "uploads", probability = 0.5 }}
"path.name" = {{ dictionary = "files", probability = 0.5 }}
"""


@pytest.fixture
def site(tmp_path, servers):
    """A cluster with two datasets and no worker, so that the jobs it accepts cost nothing."""
    with Deployment(tmp_path, servers, max_queued_jobs=10_000) as running:
        worker = running.start_worker("synthesis", "utility")
        job = running.run("synthesis", method="bezier", identities=3, samples_per_identity=2)
        upload = running.upload(crops_zip(range(24), samples=2))
        real = running.run("import", upload=upload, kind="roi")["output"]["dataset"]
        worker.stop()
        ids = {"job": job["id"], "real": real, "synthetic": job["output"]["dataset"]}
        ids["upload"] = running.upload(crops_zip(range(2), samples=2))
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(**ids, models=json.dumps(list(STARTERS))))
        datasets = [real, ids["synthetic"]]
        running.known = {"dataset": datasets, "datasets": [datasets], "upload": [ids["upload"]]}
        running.known |= {"method": list(METHODS), "model": list(STARTERS)}
        yield running


def make_valid(site, description, kind):
    """Narrow the fields that name things to values that the gateway takes, and give a body as an example."""
    reference = f"#/components/schemas/{kind.spec.__name__}"
    (path,) = (
        path for path, calls in description["paths"].items() if reference in str(calls.get("post")).split("'")
    )
    schema = description["components"]["schemas"][kind.spec.__name__]
    body = next(
        (body for body in bodies(site, schema) if site.http.post(path, json=body).status_code == 202), None
    )
    assert body is not None, f"No body made of {site.known} is a valid {kind.name} job."
    schema["examples"], schema["required"] = [body], list(body)
    schema["properties"] |= {name: {"enum": [body[name]]} for name in body if name in site.known}


def bodies(site, schema):
    """Of the required fields, and then with one more, since a kind may need one of several."""
    required, fields = schema.get("required", []), schema["properties"]
    for names in (required, *([*required, name] for name in site.known if name in fields)):
        choices = [site.known.get(name) or fields[name].get("enum") or [2] for name in names]
        yield from (dict(zip(names, values, strict=True)) for values in itertools.product(*choices))


def jobs_by_kind(site):
    counts = Counter()
    for kind, _, count in site.backend.ledger.fleet.count_jobs():
        counts[kind] += count
    return counts


def test_every_reply_is_described_and_every_kind_of_job_is_reached(site):
    description = site.get("/openapi.json")
    for kind in KINDS.values():
        make_valid(site, description, kind)
    (site.folder / "openapi.json").write_text(json.dumps(description))
    before = jobs_by_kind(site)
    examples = os.environ.get("PALMFORGE_TEST_EXAMPLES", "15")
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", site.url]
    command += ["--header", f"Authorization: Bearer {KEYS['alpha']}", "--checks", ",".join(CHECKS)]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", examples]
    command += ["--generation-deterministic", "--suppress-health-check", "all", "--max-redirects", "0"]
    # Deletions last, so that the other calls find what they name.
    for selection in ("--exclude-method", "--include-method"):
        run = subprocess.run([*command, selection, "DELETE"], cwd=site.folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    assert '"status": 500' not in site.logs()
    accepted = jobs_by_kind(site) - before
    assert all(accepted[kind] > 1 for kind in KINDS), accepted
