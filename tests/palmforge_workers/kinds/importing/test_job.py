import numpy as np
import pytest
from PIL import Image

import palmforge
from palmforge_models.fingerprints import fingerprint
from palmforge_models.photos import pixel_digest
from palmforge_models.photos.decoding import decode
from palmforge_workers.kinds.importing import job as import_job
from palmforge_workers.kinds.importing import preparing
from palmforge_workers.kinds.shared.lineages import dataset_lineage
from palmforge_workers.runtime.context import Context, Stopped
from tests.support.deployment import Deployment
from tests.support.photos import pack, real_photos, real_zip, saved, texture

CROPS = {
    f"{name}/{n}.png": saved(texture([n, *name.encode()], 128)) for name in ("ann", "bob") for n in (0, 1)
}


def test_an_upload_becomes_a_dataset_over_http(deployment, tmp_path):
    upload = deployment.upload(pack(tmp_path / "s.zip", {**CROPS, "bob/bad.jpg": b"?"}).read_bytes())
    body = {"upload": upload, "kind": "roi", "terms": ["Research only"]}
    job = deployment.wait(deployment.http.post("/v1/jobs/import", json=body).json())
    assert [job["output"][key] for key in ("accepted", "rejected", "identities")] == [4, 1, 2]
    assert deployment.get(f"/v1/jobs/{job['id']}/files/refused.json")[0]["reason"] == "unreadable"
    assert deployment.get(f"/v1/datasets/{job['output']['dataset']}")["terms"] == ["Research only"]
    np.testing.assert_array_equal(
        decode(deployment.members(job)["00000001_0000.png"]), decode(CROPS["bob/0.png"])
    )


def test_a_server_path_cannot_be_named_over_http(embedded, tmp_path):
    folder = str(pack(tmp_path / "private", CROPS))
    for body in ({"upload": folder}, {"path": folder}):
        assert embedded.http.post("/v1/jobs/import", json={"kind": "roi", **body}).status_code == 422


def test_labels_reach_the_samples_and_right_hands_are_mirrored(importer, tmp_path):
    table = b"path,identity,subject,hand,session\nann/0.png,a,p,left,1\nann/1.png,a,p,right,2\n"
    table += b"bob/0.png,b,,,\ngone.png,c,,,\n"
    job = importer(pack(tmp_path / "s", {**CROPS, "labels.csv": table}), collection="lab")
    samples, original = importer.samples(job), decode(CROPS["ann/1.png"])
    assert [samples[path].identity for path in CROPS] == [0, 1, 2, -1]
    assert samples["ann/1.png"].meta == {
        "path": "ann/1.png",
        "label": "a",
        "palm": "lab/a/right",
        "person": "lab/p",
        "subject": "p",
        "hand": "right",
        "session": "2",
        "digest": pixel_digest(original),
        "fingerprint": fingerprint(original[:, ::-1].copy()),
    }
    assert [samples[path].meta["palm"] for path in ("bob/0.png", "bob/1.png")] == ["lab/b", ""]
    np.testing.assert_array_equal(decode(samples["ann/1.png"].image), original[:, ::-1])
    assert importer.refused(job) == {"gone.png": "missing"}
    assert [job.output[key] for key in ("rejected", "unlabelled", "missing")] == [0, 1, 1]
    assert len(dataset_lineage(importer.operations, job.output["dataset"]).people) == 3


def test_container_and_order_do_not_change_the_dataset(importer, tmp_path):
    files = {
        **CROPS,
        "bob/copy.BMP": saved(Image.fromarray(decode(CROPS["bob/0.png"])).convert("RGB"), "BMP"),
    }
    wrapped = {f"My palms/{path}": files[path] for path in reversed(files)}
    sources = (
        pack(tmp_path / "s", files),
        pack(tmp_path / "s.zip", wrapped),
        pack(tmp_path / "s.tar.gz", wrapped),
    )
    jobs = [importer(source, collection="lab") for source in sources]
    assert len({importer.operations.shards(job.output["dataset"])[0].sha256 for job in jobs}) == 1
    assert importer.refused(jobs[1]) == {"bob/copy.BMP": "duplicate"}


def test_two_imports_share_no_labels_by_default(importer, tmp_path):
    first, second = (importer.samples(importer(pack(tmp_path / "s", CROPS)))["ann/0.png"] for _ in range(2))
    assert first.meta["palm"] != second.meta["palm"]


@pytest.mark.parametrize(("colour", "channels", "png_colour_type"), [(False, 1, 0), (True, 3, 2)])
def test_a_dataset_has_one_channel_count(importer, tmp_path, colour, channels, png_colour_type):
    job = importer(pack(tmp_path / "s", {**CROPS, "bob/2.png": saved(texture(9, 200, colour))}), size=64)
    assert importer.operations.dataset(job.output["dataset"]).channels == channels
    images = [sample.image for sample in importer.samples(job).values()]
    assert {(image[25], decode(image).shape[:2]) for image in images} == {(png_colour_type, (64, 64))}


def test_an_import_of_nothing_usable_fails_with_the_causes(importer, tmp_path):
    files = {"a.png": CROPS["ann/0.png"], "b.png": saved(np.zeros((99, 99), np.uint8))}
    job = importer(pack(tmp_path / "s.zip", files), kind="hand")
    assert job.status == "failed" and "1 no_hand, 1 too_dark" in job.error.message
    assert importer.refused(job) == {"a.png": "no_hand", "b.png": "too_dark"}
    assert not importer.operations.datasets().data


def test_a_folder_with_both_hands_is_two_palms_cropped_as_align_does(importer, tmp_path):
    rows = real_photos("coep-hands")
    mirrored = saved(decode(rows[4]["data"])[:, ::-1, 1])
    job = importer(
        pack(tmp_path / "s", {"a/r.jpg": rows[0]["data"], "a/l.png": mirrored}), "hand", folders="last"
    )
    left, right = (importer.samples(job)[path] for path in ("l.png", "r.jpg"))
    assert (left.identity, left.meta["hand"], right.identity, right.meta["hand"]) == (0, "left", 1, "right")
    assert left.meta["person"] == right.meta["person"]
    np.testing.assert_array_equal(decode(right.image), palmforge.align(rows[0]["data"]))
    assert decode(right.extras["frame.jpg"]).shape == (256, 256, 3)


def test_real_palms_are_accepted_and_backs_are_not(importer):
    accepted = importer.samples(job := importer(real_zip("11k-hands"), "hand"))
    shares = {
        side: np.mean([row["path"] in accepted for row in real_photos("11k-hands") if row["side"] == side])
        for side in ("palmar", "dorsal")
    }
    assert shares["palmar"] >= 0.99 and shares["dorsal"] <= 0.03 and job.output["strays"] == 0


def test_the_output_says_where_labels_came_from_and_what_was_skipped(importer, tmp_path):
    table = b"path,identity,Skin tone\nann/0.png,a,V\ngone.png,c,\n"
    job = importer(pack(tmp_path / "s", {**CROPS, "who.csv": table, "x.cr2": b"?", "y.jpg": b"?"}))
    assert job.output["labels"] == "the table who.csv"
    skipped = {record["path"]: record["reason"] for record in job.output["skipped"]}
    assert skipped == {"y.jpg": "unreadable", "gone.png": "missing", "x.cr2": "not_a_photo"}
    assert importer.file(job, "ignored.json") == ["x.cr2"]
    columns = [importer.samples(job)[path].meta["columns"] for path in ("ann/0.png", "bob/0.png")]
    assert columns == [{"skin_tone": "V"}, {"skin_tone": ""}]


def test_a_table_uploaded_apart_replaces_the_sources(importer, tmp_path):
    (tmp_path / "new.csv").write_text("path,identity\nbob/0.png,b\n")
    labels = importer.operations.link_upload(tmp_path / "new.csv").id
    job = importer(pack(tmp_path / "s.zip", {**CROPS, "labels.csv": b"?"}), labels=labels)
    assert {path for path, x in importer.samples(job).items() if x.meta["label"]} == {"bob/0.png"}


def test_a_stopped_import_goes_on_and_keeps_nothing_after(importer, tmp_path, monkeypatch):
    files = {f"{n % 5}/{n}.png": saved(texture(n)) for n in range(12)} | {"0/0.jpg": b"?"}
    source = pack(tmp_path / "s", files)
    whole, real_check, prepared = importer(source, collection="lab"), Context.check, []

    def prepare_all(photos, *rest):
        for outcome in preparing.prepare_all(photos, *rest):
            prepared.append(outcome[0].path)
            yield outcome

    def check(context):
        if (context.claim.attempt, len(prepared)) in ((1, 4), (2, 9)):
            raise Stopped
        real_check(context)

    monkeypatch.setattr(import_job, "prepare_all", prepare_all)
    monkeypatch.setattr(Context, "check", check)
    job = importer(source, collection="lab")
    assert sorted(prepared) == sorted(files) and job.progress.details == {"resumed_at": 9}
    assert importer.samples(job) == importer.samples(whole) and importer.refused(job) == importer.refused(
        whole
    )
    assert not [key for key in importer.operations.backend.storage.keys("jobs/") if "checkpoint" in key]


def test_an_import_resumes_on_another_worker_after_sigterm(tmp_path, servers):
    with Deployment(tmp_path, servers) as running:
        worker = running.start_worker("utility")
        job = running.submit(
            "import", upload=running.upload(real_zip("coep-hands").read_bytes()), kind="hand"
        )
        running.until(job, lambda now: now["progress"]["completed"] > 0)
        worker.stop()
        running.start_worker("utility")
        output = (done := running.wait(job))["output"]
    assert done["progress"]["details"]["resumed_at"] > 0
    assert output["reasons"]["duplicate"] == 6 and output["accepted"] >= 0.99 * 266
    assert (output["identities"], output["strays"]) == (68, 0)
