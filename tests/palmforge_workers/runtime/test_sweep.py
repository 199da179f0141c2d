import tarfile
from contextlib import closing

import pytest

from palmforge.errors import NotFoundError
from palmforge.ledger import Lane, Pace
from palmforge.manifest import MANIFEST
from palmforge.settings import Settings
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime import workspace
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.sweep import clear_local, tidy
from palmforge_workers.runtime.workspace import Workspace
from tests.support.deployment import settings_of
from tests.support.scripted import KIND


@pytest.fixture(params=["folder", "s3"])
def operations(request, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, KIND.name, KIND)
    env = request.getfixturevalue("servers").environment() if request.param == "s3" else {}
    with closing(
        Backend(settings_of({**env, "PALMFORGE_BROKER_URL": None, "data_dir": tmp_path}))
    ) as backend:
        yield Operations(backend)


def run(operations, kind="scripted", **spec):
    return operations.wait(operations.submit(kind, spec).id)


def upload(operations, folder):
    with tarfile.open(folder / "a.tar", "w") as tar:
        tar.addfile(tarfile.TarInfo("empty"))
    return operations.add_upload(folder / "a.tar", "digest").id


def keys(backend):
    return {*backend.storage.keys("jobs/"), *backend.storage.keys("uploads/")}


def test_orphans_go_and_everything_else_stays(operations, tmp_path):
    backend = operations.backend
    made = run(operations, make="dataset")
    run(operations, checkpoint=True, fault="diverge")
    upload(operations, tmp_path)
    kept, foreign = keys(backend), "jobs/job-of-another-ledger/1-1/a.tar"
    for key in (f"jobs/{made.id}/1-0/a.tar", foreign):
        (tmp_path / "stray").write_bytes(b"stray")
        backend.storage.put(key, tmp_path / "stray")
    tidy(backend)
    assert keys(backend) == {*kept, foreign}


def test_old_work_previews_and_unneeded_uploads_expire_but_datasets_do_not(operations, tmp_path):
    backend = operations.backend
    dataset = run(operations, make="dataset").output["dataset"]
    needed = upload(operations, tmp_path)
    operations.submit("scripted", {"upload": needed})
    kept = keys(backend)
    failed, preview = (
        run(operations, checkpoint=True, fault="diverge"),
        run(operations, "preview", method="bezier"),
    )
    upload(operations, tmp_path)
    backend.settings = backend.settings.model_copy(update={"keep_days": -1})
    tidy(backend)
    assert keys(backend) == kept
    assert operations.dataset_file(dataset, MANIFEST)
    assert operations.job(failed.id).status == "failed"
    with pytest.raises(NotFoundError):
        operations.job(preview.id)


@pytest.mark.parametrize(("kills", "status"), [(0, "running"), (1, "failed")])
def test_a_dead_neighbour_costs_a_try_only_if_it_was_killed_for_memory(tmp_path, monkeypatch, kills, status):
    with closing(Backend(Settings(data_dir=tmp_path, max_tries=1))) as backend:
        ours, dead, tasks = Operations(backend), Workspace(tmp_path), backend.ledger.tasks
        job = ours.submit("preview", {"method": "bezier"})
        monkeypatch.setattr(workspace, "kills_for_memory", lambda: 0)
        dead.open()
        assert tasks.claim(dead.id, tasks.waiting(dead.id, Lane(["synthesis"], list(Pace))))
        dead._lock.release()
        monkeypatch.setattr(workspace, "kills_for_memory", lambda: kills)
        clear_local(backend)
        assert ours.job(job.id).status == status
        assert list((tmp_path / "workers").iterdir()) == []
