import json

import pytest

from palmforge.errors import DamagedError, InvalidRequestError
from palmforge.manifest import read_dataset, read_manifest
from palmforge.readme import dataset_readme
from tests.support.folders import noise_samples, write_folder


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path, noise_samples())


def test_reading_checks_each_shard(folder):
    assert len(list(read_dataset(folder))) == 24
    shard = folder / read_manifest(folder).shards[1].name
    shard.write_bytes(shard.read_bytes().replace(b"person", b"PERSON"))
    with pytest.raises(DamagedError, match=r"000001\.tar does not match"):
        list(read_dataset(folder))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "format_version"),
        ({"id": "../up"}, "id"),
        ({"shards": [{"name": "../a.tar", "bytes": 1, "sha256": "", "samples": 1}]}, "not named"),
        ({"files": [{"name": "/a", "bytes": 1, "sha256": ""}]}, "side file"),
    ],
)
def test_a_manifest_from_the_future_or_that_points_outside_is_refused(folder, change, cause):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InvalidRequestError, match=cause):
        read_manifest(folder)


def test_a_folder_with_no_manifest_is_not_a_dataset(tmp_path):
    with pytest.raises(InvalidRequestError, match="not a finished dataset"):
        read_manifest(tmp_path)


def test_names_and_terms_stay_text_in_the_card(folder):
    update = {"name": "<img src=x> [a](b)", "terms": ["one\n---\n# two"]}
    card = dataset_readme(read_manifest(folder).dataset().model_copy(update=update))
    assert "# \\<img src=x\\> \\[a\\](b)\n" in card
    assert "- one --- \\# two\n" in card
