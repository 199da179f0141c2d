import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from PIL import Image

import palmforge
from palmforge.errors import ConflictError, DamagedError, DiskFullError, InvalidRequestError
from palmforge.manifest import read_dataset, read_manifest
from palmforge.settings import Settings
from palmforge.shards import file_sha256, write_shard
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds.shared import publish
from palmforge_workers.operations import browsing, generate
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.deployment import tar_members
from tests.support.servers import eventually

SMALL = {"method": "bezier", "identities": 6, "samples": 5, "seed": 3, "shard_size": 8}


@pytest.fixture(autouse=True)
def own_data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "pälm set"


def members(folder):
    return [item for path in sorted(folder.glob("data/*")) for item in tar_members(path.read_bytes()).items()]


def fail_from_shard(number, monkeypatch):
    """Later shards are written to a device that is always full."""

    def write(path, samples):
        if int(path.stem.lstrip(".")) >= number:
            path.symlink_to("/dev/full")
        return write_shard(path, samples)

    monkeypatch.setattr(publish, "write_shard", write)


def test_the_folder_holds_the_dataset_and_nothing_else_holds_a_copy(out, tmp_path):
    job = palmforge.generate(**SMALL | {"method": "canny2palm"}, out=out)
    names = {path.name for path in out.iterdir()} - {"lineage.json"}
    assert names == {"data", "README.md", "manifest.json", "preview.png", "shardindex.json"}
    manifest = read_manifest(out)
    assert (manifest.id, manifest.spec) == (job.output["dataset"], job.input)
    assert [shard.samples for shard in manifest.shards] == [8, 8, 8, 6]
    assert manifest.terms == json.loads((STARTERS[manifest.model.id] / "model.json").read_text())["terms"]
    pairs = [(sample.identity, sample.sample) for sample in read_dataset(out)]
    assert pairs != sorted(pairs) == [(identity, sample) for identity in range(6) for sample in range(5)]
    assert len(list(tmp_path.rglob("*.tar"))) == 4


@pytest.mark.parametrize("method", ["canny2palm", "rpg", "bezier"])
def test_shard_size_and_threads_change_no_byte(tmp_path, monkeypatch, method):
    for threads, shard_size in ((1, 7), (3, 100)):
        monkeypatch.setenv("PALMFORGE_THREADS", str(threads))
        palmforge.generate(
            **SMALL | {"method": method, "shard_size": shard_size}, out=tmp_path / str(threads)
        )
    assert members(tmp_path / "1") == members(tmp_path / "3")


def test_other_peoples_readers_count_the_same(tmp_path):
    palmforge.generate(**SMALL, out=tmp_path / "palms")
    script = """
import glob, json, datasets, webdataset, wids
streamed = webdataset.WebDataset(sorted(glob.glob("palms/data/*.tar")), shardshuffle=False).decode("pil")
indexed = wids.ShardListDataset("palms/shardindex.json", cache_dir="wids")
loaded = datasets.load_dataset("palms", split="train")
print(json.dumps([
    [(s["cls"], s["json"]["sample"], s["jpg"].size) for s in streamed],
    [(s[".cls"], s[".json"]["sample"], s[".jpg"].size) for s in (indexed[n] for n in range(len(indexed)))],
    [(s["cls"], s["json"]["sample"], s["jpg"].size) for s in loaded],
]))
"""
    env = {**os.environ, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "TMPDIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    expected = [[sample.identity, sample.sample, [128, 128]] for sample in read_dataset(tmp_path / "palms")]
    assert json.loads(run.stdout.splitlines()[-1]) == [expected] * 3


def test_a_killed_run_with_no_seed_resumes_and_keeps_its_shards(out, tmp_path):
    spec = {"method": "bezier", "identities": 40, "samples": 50, "shard_size": 50}
    script = f"import palmforge; palmforge.generate(**{spec}, out={str(out)!r})"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        eventually(lambda: len(list(out.glob(".palmforge/files/*/*/*/*.tar"))) >= 3, "three shards")
        process.kill()
    assert [path.name for path in out.iterdir()] == [".palmforge"]
    stored = sorted(out.glob(".palmforge/files/*/*/*/*.tar"), key=lambda path: path.name)
    finished = [path.stat().st_mtime_ns for path in stored[:-1]]
    with pytest.raises(ConflictError, match="unfinished dataset whose identities is 40, not 41"):
        palmforge.generate(**spec | {"identities": 41}, out=out)
    job = palmforge.generate(**spec, out=out)
    assert [path.stat().st_mtime_ns for path in sorted(out.glob("data/*"))][: len(finished)] == finished
    palmforge.generate(**spec, seed=job.input["seed"], out=tmp_path / "unbroken")
    assert members(out) == members(tmp_path / "unbroken")


def test_a_run_stopped_while_moving_files_into_place_resumes(out, monkeypatch):
    moves, move = iter(range(2)), generate.move_durably
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(generate, "move_durably", lambda *paths: (next(moves), move(*paths)))
        palmforge.generate(**SMALL, out=out)
    assert not (out / "manifest.json").exists()
    palmforge.generate(**SMALL, out=out)
    assert len(list(read_dataset(out))) == 30


def test_a_full_disk_is_named_and_a_shard_lost_meanwhile_is_made_again(out, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(DiskFullError, match="disk is full"):
        fail_from_shard(2, patch)
        palmforge.generate(**SMALL, out=out)
    assert not (out / "manifest.json").exists()
    lost, altered = out.rglob("*.tar")
    lost.unlink()
    altered.write_bytes(altered.read_bytes()[::-1])
    next(out.rglob("*.npy")).unlink()
    assert palmforge.generate(**SMALL, out=out).progress.completed == 30
    palmforge.generate(**SMALL, out=tmp_path / "unbroken")
    assert members(out) == members(tmp_path / "unbroken")


def test_a_job_that_cannot_fit_is_refused_at_once(out, monkeypatch):
    usage = shutil.disk_usage(out.parent)._replace(free=50_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(DiskFullError, match="30 images need more"):
        palmforge.generate(**SMALL, out=out)
    assert not out.exists()


def test_a_starter_that_changed_in_an_upgrade_is_not_mixed_in(out, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(DiskFullError):
        fail_from_shard(1, patch)
        palmforge.generate(**SMALL | {"method": "rpg"}, out=out)
    newer = shutil.copytree(STARTERS["starter-rpg"], tmp_path / "newer")
    with (newer / "model.onnx").open("ab") as graph:
        graph.write(b"\x32\x01x")  # Sets the graph's doc string.
    monkeypatch.setitem(STARTERS, "starter-rpg", newer)
    begun = [path.stat().st_mtime_ns for path in out.rglob("*.tar")]
    palmforge.generate(**SMALL | {"method": "rpg"}, out=out)
    assert begun and all(path.stat().st_mtime_ns > max(begun) for path in out.rglob("*.tar"))
    assert read_manifest(out).model.digest == file_sha256(newer / "model.onnx")


def test_a_second_run_changes_nothing_and_checks_the_first(out):
    first = palmforge.generate(**SMALL, out=out)
    times = {path: path.stat().st_mtime_ns for path in out.rglob("*")}
    assert palmforge.generate(**SMALL, out=out).output == first.output
    with pytest.raises(ConflictError, match="seed is 3, not 4"):
        palmforge.generate(**SMALL | {"seed": 4}, out=out)
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == times
    next(out.glob("data/*")).write_bytes(b"")
    with pytest.raises(DamagedError):
        palmforge.generate(**SMALL, out=out)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", ".git"])
def test_a_folder_that_holds_something_else_is_left_alone(out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(ConflictError, match=name):
        palmforge.generate(**SMALL, out=out)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [(name, "mine")]


def test_two_runs_cannot_share_a_folder(out):
    def second_run(job):
        with pytest.raises(ConflictError, match="Another Palmforge process"):
            palmforge.generate(**SMALL, out=out)

    assert palmforge.generate(**SMALL, out=out, on_progress=second_run).status == "succeeded"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"identities": 0}, "identities"),
        ({"method": "gan"}, "Unknown method 'gan'"),
        ({"colour": True}, "colour: Unknown field"),
        ({"method": "rpg", "model": "nothing"}, "no model 'nothing'"),
        ({"method": "rpg", "model": "starter-canny2palm"}, "needs a rpg generator"),
    ],
)
def test_a_bad_spec_is_refused_before_the_folder_is_made(out, change, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        palmforge.generate(**SMALL | change, out=out)
    assert not out.exists()


def test_a_model_can_be_a_folder(tmp_path):
    copy = shutil.copytree(STARTERS["starter-rpg"], tmp_path / "model")
    palmforge.generate(**SMALL | {"method": "rpg"}, model=copy, out=tmp_path / "a")
    palmforge.generate(**SMALL | {"method": "rpg"}, out=tmp_path / "b")
    assert members(tmp_path / "a") == members(tmp_path / "b")


def test_the_dataset_is_listed_by_id_and_deleting_it_spares_the_folder(out):
    dataset_id = palmforge.generate(**SMALL, image_format="png", out=out).output["dataset"]
    with closing(Backend(Settings())) as backend:
        operations = Operations(backend)
        image = browsing.read_image(operations, operations.dataset(dataset_id), 4, 2)
        operations.delete_dataset(dataset_id)
        assert operations.datasets().data == []
    assert image == dict(members(out))["00000004_0002.png"]
    assert Image.open(io.BytesIO(image)).format == "PNG"


def test_synthesis_imports_nothing_heavy_that_it_does_not_need(out):
    script = f"import palmforge, sys; palmforge.generate(**{SMALL | {'method': 'rpg'}}, out={str(out)!r})"
    output = subprocess.check_output([sys.executable, "-c", f"{script}; print(*sys.modules)"], text=True)
    assert not {"torch", "fastapi", "celery", "alembic", "minio"} & set(output.split())
