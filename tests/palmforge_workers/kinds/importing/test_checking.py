"""Labels against pixels, on real palms. benchmarks/importing.py runs the check on every shared set."""

import re

import pytest

from palmforge_models.photos import grouping
from palmforge_models.photos.decoding import decode
from tests.support.photos import misread, pack, real_photos, real_zip, saved


def crops(folder_of, palms=6, step=3):
    """Left palms of both sessions, in the folders that `folder_of(palm, row)` names."""
    rows = [row for row in real_photos("tongji-train") if row["hand"] == "left"][: 20 * palms]
    return {
        f"{folder_of(n // 20, row)}/{n}.jpg": row["data"] for n, row in enumerate(rows) if n % 20 % step == 0
    }


def palms_of(importer, job):
    assert job.status == "succeeded", job.error
    found = {}
    for path, sample in importer.samples(job).items():
        found.setdefault(sample.identity, set()).add(path)
    return list(found.values())


@pytest.mark.parametrize("name", ["labels-by-another-name", "side-column", "utf-16-labels"])
def test_tables_as_users_have_them_give_four_palms(importer, name):
    job = importer(real_zip(f"misread/{name}"))
    assert [len(paths) for paths in palms_of(importer, job)] == [4] * 4
    assert job.output["label_check"] == "The pixels confirm the labels of 16 of 16 photos, and doubt 0."


@pytest.mark.parametrize(
    ("name", "correction"),
    [
        ("sessions", {"per_palm": 2}),
        ("hand-folders", {"pattern": "{subject}_*.jpg"}),
        ("both-hands-in-one-folder", {"pattern": "{subject}_m_{hand}_*.jpg"}),
        ("both-hands-in-one-folder", {"pattern": "{subject}/*", "per_palm": 4}),
    ],
)
def test_folders_that_are_no_palms_stop_and_can_be_corrected(importer, name, correction):
    message = importer(real_zip(f"misread/{name}")).error.message
    assert "`pattern`" in message and "`per_palm`" in message
    job = importer(real_zip(f"misread/{name}"), **correction)
    assert [len(paths) for paths in palms_of(importer, job)] == [4] * 4


def test_sessions_under_any_name_stop(importer, tmp_path):
    files = {path.replace("session", "batch"): data for path, data in misread("sessions").items()}
    assert "Several palms share a label (2 of 2" in importer(pack(tmp_path / "s", files)).error.message


WRONG = {
    "Several palms share a label .1 of 5": lambda palm, _: min(palm, 4),
    "One palm has several labels .1 found": lambda palm, row: palm if palm < 5 else f"5-{row['session']}",
    "One palm has several labels .[56] found": lambda palm, row: f"{palm}-{row['session']}",
    "photos belie their label": lambda _, row: row["path"].replace("/", "-"),
}


@pytest.mark.parametrize("message", WRONG)
def test_labels_that_the_pixels_contradict_stop_unless_trusted(importer, tmp_path, message):
    source = pack(tmp_path / "s", crops(WRONG[message]))
    assert re.search(f"{message}.* `trust_labels`", importer(source).error.message)
    assert importer(source, trust_labels=True).output["accepted"] == 42


def test_a_folder_of_strangers_stops(importer, tmp_path):
    files = crops(lambda palm, _: f"day{palm % 2}", palms=60, step=20)
    assert "holds many palms" in importer(pack(tmp_path / "s", files)).error.message


def test_a_few_strays_are_listed(importer, tmp_path):
    files = crops(lambda palm, _: palm, palms=7)
    files["1/misfiled.jpg"], files["2/stranger.jpg"] = files.pop("0/0.jpg"), files["6/120.jpg"]
    job = importer(pack(tmp_path / "s", {path: data for path, data in files.items() if path[0] != "6"}))
    strays = {record["path"]: record["message"] for record in importer.file(job, "strays.json")}
    assert job.output["strays"] == 2 and "which has the label '0'" in strays["1/misfiled.jpg"]
    assert "It is unlike '2/" in strays["2/stranger.jpg"]


def test_poor_photos_raise_no_alarm(importer, tmp_path):
    rows = real_photos("tongji-dev-field")[:400]
    job = importer(pack(tmp_path / "s", {row["path"]: row["data"] for row in rows}))
    assert (job.output["identities"], job.output["strays"]) == (20, 0)


def test_selfies_and_plain_photos_of_one_palm_are_one_identity(importer, tmp_path):
    rows = real_photos("coep-hands")[:8]
    files = {row["path"]: row["data"] for row in rows}
    files[rows[0]["path"]] = saved(decode(rows[0]["data"])[:, ::-1], "JPEG", quality=95)
    job = importer(pack(tmp_path / "s", files), "hand")
    assert [len(paths) for paths in palms_of(importer, job)] == [4, 4] and job.output["strays"] == 0


def test_twins_are_found_among_more_labels_than_are_compared_at_once(monkeypatch):
    monkeypatch.setattr(grouping, "LEAF", 16)
    images = [decode(row["data"]) for row in real_photos("tongji-train")[:1000:5]]
    found = grouping.group_palms({str(n): [n, n + 1] for n in range(0, 200, 2)}, images.__getitem__)
    palms = [{group.photos[0] // 4 for group in pair} for pair in found.twins]
    assert len(palms) >= 25 and all(len(pair) == 1 for pair in palms)
