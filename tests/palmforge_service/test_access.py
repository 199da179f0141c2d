import re
import time

import pytest
from fastapi.testclient import TestClient

from palmforge.errors import SettingsError
from palmforge.settings import Settings
from palmforge_service.app import create_app
from tests.support.servers import eventually

TINY = {"method": "bezier", "identities": 2, "samples_per_identity": 2, "shard_size": 2}


def gateway(folder, host="127.0.0.1", **settings):
    return TestClient(
        create_app(Settings(data_dir=folder, **settings), host), base_url="http://localhost:8000"
    )


def routes(site):
    paths = site.get("/openapi.json")["paths"]
    return [(method, path) for path in paths for method in paths[path] if path.startswith("/v1/")]


def listed(client, url):
    return {item["id"] for item in client.get(url).json()["data"] if not item.get("starter")}


def test_every_route_needs_a_key(embedded):
    with embedded.client() as anonymous:
        for method, path in routes(embedded):
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                response = anonymous.request(
                    method, re.sub(r"{\w+}", "1", path), headers=headers, content="{"
                )
                assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path


def test_one_projects_key_reaches_nothing_of_anothers(deployment):
    job = deployment.run("synthesis", **TINY)
    dataset = job["output"]["dataset"]
    trained = deployment.run("scripted", make="model", dataset=dataset)
    deployment.run("scripted", make="report", dataset=dataset)
    upload = deployment.upload(b"\x1f\x8b")
    ids = {"job_id": trained["id"], "dataset_id": dataset, "model_id": trained["output"]["model"]}
    ids |= {"upload_id": upload, "identity": 0, "sample": 0}
    names = {"jobs": "notes/attempt.json", "datasets": "manifest.json", "models": "model.onnx"}
    with deployment.client("beta") as other:
        for method, path in routes(deployment):
            url = path.format(**ids, name=names.get(path.split("/")[2]))
            if "{" in path:
                assert other.request(method, url).status_code == 404, path
                assert method != "get" or deployment.http.get(url).status_code == 200, path
            elif method == "get":
                ours, theirs = (listed(client, url) for client in (deployment.http, other))
                assert ours and not ours & theirs, path
        for path, body in (
            ("/v1/jobs/synthesis", TINY | {"method": "rpg", "model": ids["model_id"]}),
            ("/v1/previews", {"method": "rpg", "model": ids["model_id"]}),
            ("/v1/jobs/scripted", {"dataset": dataset}),
            ("/v1/models", {"upload": upload}),
        ):
            assert other.post(path, json=body).json()["code"] == "not_found", path


def test_a_signed_url_opens_one_file_for_a_while(embedded):
    shards = f"/v1/datasets/{embedded.run('synthesis', **TINY)['output']['dataset']}/shards"
    url = embedded.get(shards)["data"][0]["url"]
    with embedded.client() as anonymous:
        assert anonymous.get(url).status_code == 200
        for forged in (
            url.replace("000000.tar", "000001.tar"),
            url.replace("project=alpha", "project=beta"),
            re.sub(r"expires=\d+", f"expires={int(time.time()) + 10**7}", url),
            url[:-1] + "é",
        ):
            assert anonymous.get(forged).json()["code"] == "bad_signature"
        assert anonymous.delete(url).status_code == 401
        brief = embedded.get(shards, expires_in=1)["data"][0]["url"]
        eventually(lambda: anonymous.get(brief).status_code == 403, "the URL to expire")
        assert anonymous.get(brief).json()["code"] == "url_expired"
    assert "signature" not in embedded.logs()


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "palms.example"])
def test_it_will_not_listen_beyond_loopback_with_no_key(tmp_path, host):
    with pytest.raises(SettingsError, match="PALMFORGE_API_KEYS"):
        gateway(tmp_path, host)


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, None),
        ({"Host": "[::1]:8000"}, None),
        ({"Origin": "http://localhost:8000"}, None),
        ({"Host": "palms.example", "Origin": "https://palms.example"}, None),
        ({"Host": "other.example:8000"}, "foreign_host"),
        ({"Host": "127.0.0.1.other.example"}, "foreign_host"),
        ({"Origin": "http://other.example"}, "foreign_origin"),
        ({"Origin": "http://localhost:3000"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
    ],
)
def test_a_loopback_gateway_refuses_foreign_pages(tmp_path, headers, code):
    client = gateway(tmp_path, public_url="https://palms.example")
    assert client.get("/v1/jobs", headers=headers).json().get("code") == code


def test_a_public_gateway_answers_to_any_name(tmp_path):
    headers = {"Host": "palms.example", "Authorization": "bearer k"}
    assert gateway(tmp_path, "0.0.0.0", api_keys="a:k").get("/v1/jobs", headers=headers).status_code == 200


def test_limits_on_bodies_jobs_and_the_queue(tmp_path):
    client = gateway(tmp_path, max_body_bytes=200, max_upload_bytes=300, max_images=4, max_queued_jobs=1)
    client.app.state.scratch = tmp_path  # Its executor is not started, so jobs stay queued.
    for path, limit in (("/v1/jobs/synthesis", 200), ("/v1/uploads", 300)):
        for content in (bytes(limit + 1), iter([bytes(limit), b"1"])):
            refusal = client.post(path, content=content).json()
            assert (refusal["status"], refusal["code"], str(limit) in refusal["detail"]) == (
                413,
                "too_large",
                True,
            )
    assert list(tmp_path.iterdir()) == []
    assert "limit is 4" in client.post("/v1/jobs/synthesis", json=TINY | {"identities": 3}).text
    assert client.post("/v1/jobs/synthesis", json=TINY).status_code == 202
    refusal = client.post("/v1/jobs/synthesis", json=TINY)
    assert (refusal.status_code, "Retry-After" in refusal.headers) == (429, True)
