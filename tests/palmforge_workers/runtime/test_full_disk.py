"""On a small disk that exists only inside a namespace, where the test runs this file."""

import os
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

from palmforge.settings import Settings
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.palms import crops_zip


def test_training_names_a_full_disk_at_once_and_deleting_frees_it(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "photos.zip").write_bytes(crops_zip(range(4)))
    script = 'mount -t tmpfs -o size=16m none "$1/disk" && exec "$2" "$3" "$1"'
    command = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        script,
        "sh",
        tmp_path,
        sys.executable,
        __file__,
    ]
    paths = [str(Path(__file__).parents[3]), *filter(None, [os.environ.get("PYTHONPATH")])]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PYTHONSAFEPATH": "1"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr


def fill(disk, leaving=0):
    with (disk / "filler").open("ab", buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(2**16))
        filler.truncate(filler.tell() - leaving)


def on_the_small_disk(folder):
    disk = folder / "disk"
    with closing(Backend(Settings(data_dir=disk))) as backend:
        ours = Operations(backend)
        spec = {"upload": ours.link_upload(folder / "photos.zip").id, "kind": "roi"}
        dataset = ours.wait(ours.submit("import", spec).id).output["dataset"]
        spec = {"datasets": [dataset], "backbone": "small", "preset": "debug"}
        job = ours.submit("recognizer-training", spec)
        fill(disk, leaving=2**21)
        error = ours.wait(job.id).error
        assert (error.code, "tries" in error.message) == ("disk_full", False), error
    fill(disk)
    assert shutil.disk_usage(disk).free == 0
    with closing(Backend(Settings(data_dir=disk))) as backend:
        Operations(backend).delete_dataset(dataset)
        assert not list(backend.storage.keys("jobs/"))


if __name__ == "__main__":
    on_the_small_disk(Path(sys.argv[1]))
