import json

import numpy as np
import pytest
from PIL import Image

import palmforge
from palmforge.settings import Settings
from palmforge.shards import read_shard
from palmforge_models.lineage import Lineage
from palmforge_models.photos import pixel_digest
from palmforge_models.photos.decoding import decode
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.photos import pack, real_photos, real_zip, saved, texture

CROPS = {
    f"{name}/{n}.png": saved(texture([n, *name.encode()], 128)) for name in ("ann", "bob") for n in (0, 1)
}


class Importer:
    def __init__(self, operations, folder):
        self.operations, self.folder = operations, folder

    def __call__(self, source, kind="roi", **spec):
        upload = self.operations.link_upload(source)
        job = self.operations.submit("import", {"upload": upload.id, "kind": kind, **spec})
        return self.operations.wait(job.id)

    def samples(self, job):
        storage, shards = self.operations.backend.storage, self.operations.shards(job.output["dataset"])
        return {x.meta["path"]: x for shard in shards for x in read_shard(storage.fetch(shard, self.folder))}

    def refused(self, job):
        content = self.operations.backend.storage.read(self.operations.job_file(job.id, "refused.json"))
        return {record["path"]: record["reason"] for record in json.loads(content)}


@pytest.fixture
def importer(tmp_path):
    backend = Backend(Settings(data_dir=tmp_path / "data"))
    yield Importer(Operations(backend), tmp_path)
    backend.close()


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
        "hand": "right",
        "session": "2",
        "digest": pixel_digest(original),
    }
    assert [samples[path].meta["palm"] for path in ("bob/0.png", "bob/1.png")] == ["lab/b", ""]
    np.testing.assert_array_equal(decode(samples["ann/1.png"].image), original[:, ::-1])
    assert importer.refused(job) == {"gone.png": "missing"}
    assert [job.output[key] for key in ("rejected", "unlabelled", "missing")] == [0, 1, 1]
    lineage = Lineage.parse(importer.operations.dataset_file(job.output["dataset"], "lineage.json"))
    assert len(lineage.people) == 3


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
    job = importer(pack(tmp_path / "s.zip", CROPS), kind="hand")
    assert job.status == "failed" and "4 no_hand" in job.error.message
    assert importer.refused(job) == dict.fromkeys(CROPS, "no_hand")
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
    accepted = importer.samples(importer(real_zip("11k-hands"), "hand"))
    shares = {
        side: np.mean([row["path"] in accepted for row in real_photos("11k-hands") if row["side"] == side])
        for side in ("palmar", "dorsal")
    }
    assert shares["palmar"] >= 0.98 and shares["dorsal"] <= 0.03
    output = importer(real_zip("coep-hands"), "hand").output
    assert output["reasons"]["duplicate"] == 6 and output["accepted"] >= 0.98 * 266
