import errno
import json
from dataclasses import replace

import cv2
import pytest
from datasets import load_dataset

from palmforge.errors import ConflictError, DamagedError, DiskFullError, InvalidRequestError
from palmforge.exports import export
from palmforge.shards import UNLABELLED
from tests.support.folders import noise_samples, write_folder

SAMPLES = noise_samples()


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "palms", SAMPLES)


def images_under(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.jpg")}


@pytest.mark.parametrize("out_exists", [False, True])
def test_imagefolder_holds_the_stored_bytes_under_their_identities(folder, tmp_path, out_exists):
    out = tmp_path / "out"
    if out_exists:
        out.mkdir()
    seen = []
    summary = export(folder, out, format="imagefolder", on_progress=lambda *counts: seen.append(counts))
    assert images_under(out) == {f"{s.identity:08d}/{s.key}.jpg": s.image for s in SAMPLES}
    assert (summary.identities, summary.images, summary.pairs) == (6, 24, 0)
    assert json.loads((out / "export.json").read_text())["terms"] == ["For research use."]
    assert seen[-1] == (48, 48)
    assert not list(tmp_path.rglob(".*"))


def test_hugging_face_reads_the_imagefolder(folder, tmp_path):
    export(folder, tmp_path / "out", format="imagefolder", holdout=1)
    splits = load_dataset("imagefolder", data_dir=tmp_path / "out", cache_dir=tmp_path / "cache")
    assert {name: len(split) for name, split in splits.items()} == {"train": 16, "validation": 8}
    assert len(set(splits["train"]["label"])) == 4


def test_size_resizes(folder, tmp_path):
    export(folder, tmp_path / "out", format="imagefolder", size=48)
    shapes = {cv2.imread(path, cv2.IMREAD_UNCHANGED).shape for path in (tmp_path / "out").rglob("*.jpg")}
    assert shapes == {(48, 48)}


def test_pairs_are_of_people_who_are_not_trained_on(folder, tmp_path):
    out = tmp_path / "out"
    summary = export(folder, out, format="imagefolder", holdout=1)
    train, held = ({int(path.name) // 2 for path in (out / part).iterdir()} for part in ("train", "val"))
    assert len(held) == 1 and len(train) == 2 and not train & held
    lines = [line.split() for line in (out / "pairs.txt").read_text().splitlines()]
    assert [same for _, _, same in lines] == ["1", "0"] * 8 and summary.pairs == 16
    for first, second, same in lines:
        assert (out / first).is_file() and (out / second).is_file()
        assert ((out / first).parent == (out / second).parent) == (same == "1")


def test_unlabelled_images_never_become_a_class(tmp_path):
    strays = [replace(SAMPLES[0], identity=UNLABELLED, sample=number) for number in range(3)]
    summary = export(write_folder(tmp_path / "a", SAMPLES + strays), tmp_path / "out", format="imagefolder")
    assert (len(images_under(tmp_path / "out")), summary.unlabelled_left_out) == (24, 3)
    with pytest.raises(InvalidRequestError, match="no labelled images"):
        export(write_folder(tmp_path / "b", strays), tmp_path / "none", format="imagefolder")


def test_nothing_is_overwritten(folder, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("mine")
    with pytest.raises(ConflictError, match=r"it holds notes\.txt"):
        export(folder, tmp_path / "out", format="recordio")
    with pytest.raises(ConflictError, match="is a file"):
        export(folder, tmp_path / "out" / "notes.txt", format="recordio")
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"


def test_a_damaged_shard_leaves_nothing(folder, tmp_path):
    shard = sorted((folder / "data").iterdir())[-1]
    data = bytearray(shard.read_bytes())
    data[600] ^= 1
    shard.write_bytes(data)
    with pytest.raises(DamagedError, match=shard.name):
        export(folder, tmp_path / "out", format="recordio")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "full"), DiskFullError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_failure_while_writing_leaves_nothing(folder, tmp_path, failure, raised):
    def fail_at_the_end(done, total):
        if done == total:
            raise failure

    with pytest.raises(raised):
        export(folder, tmp_path / "out", format="imagefolder", on_progress=fail_at_the_end)
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format": "lmdb"}, "imagefolder"),
        ({"format": "recordio", "holdout": 6}, "none to train on"),
        ({"format": "recordio", "colour": True}, "colour: Unknown field"),
    ],
)
def test_bad_options_name_their_cause(folder, tmp_path, fields, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        export(folder, tmp_path / "out", **fields)
    assert not (tmp_path / "out").exists()
