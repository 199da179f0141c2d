"""RecordIO is read back by MXNet, which needs an old NumPy and so gets an environment of its own."""

import hashlib
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from palmforge.errors import InvalidRequestError
from palmforge.exports import export, recordio
from tests.support.folders import noise_samples, write_folder

# The calls that arcface_torch's dataset and its verification loader make.
READER = """
import hashlib, json, os, pickle, sys
import mxnet as mx

os.chdir(sys.argv[1])
records = mx.recordio.MXIndexedRecordIO("train.idx", "train.rec", "r")
unpack = lambda key: mx.recordio.unpack(records.read_idx(key))
images_end, identities_end = map(int, unpack(0)[0].label)
images = [unpack(key) for key in range(1, images_end)]
bins, genuine = pickle.load(open("val.bin", "rb")) if os.path.exists("val.bin") else ([], [])
in_order = mx.recordio.MXRecordIO("train.rec", "r")
print(json.dumps({
    "labels": [int(header.label) for header, _ in images],
    "digests": [hashlib.sha256(image).hexdigest() for _, image in images],
    "shapes": list({mx.image.imdecode(image).shape for image in [image for _, image in images] + bins}),
    "spans": [list(map(int, unpack(key)[0].label)) for key in range(images_end, identities_end)],
    "keys": [mx.recordio.unpack(record)[0].id for record in iter(in_order.read, None)],
    "pair_images": len(bins),
    "genuine": genuine,
}))
"""


@pytest.fixture(scope="module")
def read_with_mxnet():
    home = (
        Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "palmforge-tests" / "mxnet-1.9.1"
    )
    home.parent.mkdir(parents=True, exist_ok=True)
    python = home / "bin" / "python"
    with FileLock(f"{home}.lock"):
        if not (home / "ready").exists():
            # MXNet is retired, and its last release needs a NumPy that stops at Python 3.11.
            shutil.rmtree(home, ignore_errors=True)
            create = ["micromamba", "create", "-y", "-q", "-p", home, "-c", "conda-forge"]
            subprocess.run([*create, "python=3.11", "pip"], check=True)
            subprocess.run(
                [python, "-m", "pip", "install", "-q", "mxnet==1.9.1", "numpy==1.23.5"], check=True
            )
            (home / "ready").touch()
    return lambda folder: json.loads(subprocess.check_output([python, "-c", READER, folder]))


def test_mxnet_reads_every_byte_even_where_an_image_holds_the_magic_number(tmp_path, read_with_mxnet):
    # Decoders ignore what follows a JPEG. The padding puts the magic number on and off word boundaries.
    samples = [
        replace(
            sample,
            image=sample.image + bytes(number % 4) + recordio.MAGIC * (number % 3) + b"x" * (number % 2),
        )
        for number, sample in enumerate(noise_samples(size=112))
    ]
    export(write_folder(tmp_path / "palms", samples, size=112), tmp_path / "out", format="recordio")
    read = read_with_mxnet(tmp_path / "out")
    assert any(recordio.frame(sample.image)[7] >> 5 for sample in samples)
    assert read["digests"] == [hashlib.sha256(sample.image).hexdigest() for sample in samples]
    assert read["labels"] == [sample.identity for sample in samples]
    assert read["spans"] == [[1 + 4 * identity, 5 + 4 * identity] for identity in range(6)]
    assert read["keys"] == list(range(31))


def test_a_holdout_leaves_dense_labels_and_a_verification_set_at_112_pixels(tmp_path, read_with_mxnet):
    out = tmp_path / "out"
    export(write_folder(tmp_path / "palms", noise_samples()), out, format="recordio", holdout=1, pairs=10)
    read = read_with_mxnet(out)
    assert read["labels"] == sorted([0, 1, 2, 3] * 4)
    assert read["shapes"] == [[112, 112, 3]]
    assert (read["pair_images"], read["genuine"]) == (20, [True, False] * 5)
    assert (out / "property").read_text() == "4,112,112\n"


def test_more_records_than_float32_counts_are_refused():
    recordio.check_count(2**24 - 2, 1)
    with pytest.raises(InvalidRequestError, match="16,777,216"):
        recordio.check_count(2**24 - 1, 1)
