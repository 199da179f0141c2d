import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from palmforge_service.openapi import describe
from tests.support.servers import eventually


def test_openapi_yaml_is_current():
    written = (Path(__file__).parents[2] / "openapi.yaml").read_text(encoding="utf-8")
    assert written == describe(), "Run: python -m palmforge_service.openapi > openapi.yaml"


def test_the_gateway_imports_no_runtime():
    script = "import sys, palmforge_service.app; print(*sys.modules)"
    assert not {"torch", "onnxruntime"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nowhere", 404),
        ("GET", "/v1/jobs/job-1", 404),
        ("GET", "/v1/jobs/a%00b", 404),
        ("PUT", "/v1/jobs", 405),
        ("GET", "/v1/jobs?limit=0", 422),
        ("GET", "/v1/jobs?colour=red", 422),
        ("GET", "/v1/datasets?after=%00", 422),
        ("POST", "/v1/jobs/synthesis", 422),
        ("DELETE", "/v1/models/starter-rpg", 409),
    ],
)
def test_errors_are_problem_details(deployment, method, path, status):
    response = deployment.http.request(method, path)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json().keys() == {"type", "title", "status", "detail", "code"}
    assert response.json()["status"] == status


def test_a_wrong_method_is_told_the_right_ones(embedded):
    for path, allowed in (("/v1/models", {"GET", "POST"}), ("/v1/datasets/a", {"GET", "DELETE"})):
        assert set(embedded.http.put(path).headers["Allow"].split(", ")) == allowed


def test_metrics_count_waiting_and_running_work(deployment, tmp_path):
    def metric(name, **labels):
        families = text_string_to_metric_families(deployment.http.get("/metrics").text)
        return next(s.value for f in families for s in f.samples if (s.name, s.labels) == (name, labels))

    jobs = [deployment.submit("scripted", until=str(tmp_path / "go")) for _ in range(2)]
    try:
        eventually(lambda: metric("palmforge_tasks", queue="training", state="running") == 1)
        assert metric("palmforge_tasks", queue="training", state="ready") == 1
        assert metric("palmforge_workers", queue="training") == 1
    finally:
        (tmp_path / "go").touch()
    for job in jobs:
        deployment.wait(job)
    assert metric("palmforge_tasks", queue="training", state="running") == 0
    polls = {"method": "GET", "route": "/v1/jobs/{job_id}", "status": "200"}
    assert metric("palmforge_http_request_seconds_count", **polls) >= 2
    assert deployment.get("/readyz") == {"status": "ok"}
