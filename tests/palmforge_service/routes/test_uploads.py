import hashlib
import io
import zipfile

import pytest


def archive(text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as zipped:
        zipped.writestr(zipfile.ZipInfo("a.txt"), text)
    return content.getvalue()


def test_a_streamed_upload_is_stored_once_and_can_be_deleted(deployment):
    def post(content):
        chunks = iter([content[:50], content[50:]])
        return deployment.http.post("/v1/uploads", content=chunks, headers={"Idempotency-Key": "upload"})

    first = post(content := archive("a" * 300_000))
    assert (first.status_code, first.json()["sha256"]) == (201, hashlib.sha256(content).hexdigest())
    assert post(content).json() == deployment.get(first.headers["Location"]) == first.json()
    assert post(archive("b")).json()["code"] == "idempotency_key_reused"
    assert deployment.http.delete(first.headers["Location"]).status_code == 204
    assert list(deployment.backend.storage.keys(f"uploads/{first.json()['id']}/")) == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"content": b""}, "not a whole zip or tar"),
        ({"content": archive("cut short")[:-30]}, "not a whole zip or tar"),
        ({"files": {"file": archive("a")}}, "not a form"),
    ],
)
def test_what_is_not_an_archive_is_refused(embedded, body, cause):
    assert cause in embedded.http.post("/v1/uploads", **body).json()["detail"]
