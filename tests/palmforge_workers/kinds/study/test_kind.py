"""Studies as their users meet them. One has real trainers, and the others a stand-in with its own clock."""

import json
import shutil
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

import palmforge
from palmforge.errors import InvalidRequestError
from palmforge.settings import Settings
from palmforge_models.card import CARD, GRAPH, read_card
from palmforge_models.starters import STARTERS
from palmforge_models.training.config import MODEL, Progress
from palmforge_service.cli import main
from palmforge_workers.kinds.shared import training
from palmforge_workers.kinds.study import kind, stages
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support.deployment import Deployment
from tests.support.palms import crops_zip, stand_ins

QUICK = {"generator": "starter-rpg", "seed": 1}


def at(stage):
    return lambda job: job["progress"]["details"].get("stage") == stage


def test_a_study_outlives_a_kill_and_a_restart_and_keeps_only_its_best_model(tmp_path, servers):
    with Deployment(tmp_path, servers, lease_seconds=2, threads=1) as service:
        worker = service.start_worker()
        upload = service.upload(crops_zip(range(32)))
        real = service.run("import", upload=upload, kind="roi", terms=["Ours only."])["output"]["dataset"]
        job = service.submit("study", dataset=real, preset="debug", name="login", seed=1)

        def finished_work():
            owners = [f"{job['id']}-{stage}" for stage in ("generator-model", "made-16-ds", "real-model")]
            return [[file.key for file in service.backend.ledger.files.owned_by(each)] for each in owners]

        service.until(job, at("training both-16"))
        worker.kill()
        before = finished_work()
        assert all(before)
        worker.start()
        service.until(job, at("training synthetic-16"))
        worker.stop()
        assert finished_work() == before
        worker.start()
        found = service.wait(job)["output"]

        assert [arm["name"] for arm in found["arms"]][:3] == ["real", "synthetic-16", "both-16"]
        assert (found["verdict"], found["people"]) == ("too_few_people", {"trained": 8, "held_back": 8})
        assert ".png" not in json.dumps(found)
        model = service.get("/v1/models/login")
        assert (model["id"], model["terms"], model["datasets"]) == (found["model"], ["Ours only."], [real])
        assert [each["id"] for each in service.get("/v1/datasets")["data"]] == [real]
        kept = [service.backend.ledger.files.owned_by(each) for each in (model["id"], job["id"])]
        assert [file.name for file in kept[1]] == ["preview.png"]
        assert sorted(service.stored_keys(job)) == sorted(file.key for files in kept for file in files)
        # Whichever arm won, it knows whom it or its generator saw.
        refusal = service.http.post("/v1/jobs/evaluation", json={"model": "login", "dataset": real})
        assert "8 of the 16 people" in refusal.json()["detail"]


class Machine:
    """Its trainer takes `step` seconds a step, on the study's clock only, and gives the starter's graph."""

    def __init__(self, monkeypatch):
        self.step, self.skipped, self.trained = 1.0, 0.0, []
        self.on_trained = lambda: None
        clock = SimpleNamespace(monotonic=lambda: time.process_time() + self.skipped)
        for module in (kind, stages):
            monkeypatch.setattr(module, "time", clock)
        monkeypatch.setattr(training, "launch", self.launch)

    def launch(self, run, on_progress, should_stop):
        self.skipped += 5
        for step in range(1, run.config.steps + 1):
            self.skipped += self.step
            on_progress(Progress(step=step, curves=[]))
        self.skipped += 5
        starter, folder = STARTERS["starter-recognizer"], run.folder / MODEL
        folder.mkdir()
        # A comment in the graph, or it would be taken for the starter and given its lineage.
        (folder / GRAPH).write_bytes(
            (starter / GRAPH).read_bytes() + b"\x32\x01" + bytes([65 + len(self.trained)])
        )
        shutil.copy(starter / CARD, folder)
        read_card(folder).model_copy(update={"terms": run.config.terms}).write(folder)
        self.trained.append(run.config)
        self.on_trained()
        return True


@pytest.fixture
def machine(monkeypatch):
    return Machine(monkeypatch)


@pytest.fixture
def project(tmp_path):
    with closing(Backend(Settings(data_dir=tmp_path / "data", threads=1))) as backend:
        yield Operations(backend)


def imported(project, identities, **choices):
    path = project.settings.data_dir.with_name(f"{time.time_ns()}.zip")
    path.write_bytes(crops_zip(identities, **choices))
    job = project.submit("import", {"upload": project.link_upload(path).id, "kind": "roi"})
    return project.wait(job.id).output["dataset"]


def test_it_keeps_near_its_budget_with_the_same_training_on_every_side(project, machine):
    machine.step = 3
    real, strangers = imported(project, range(4)), imported(project, range(4, 8))
    job = project.submit("study", {"dataset": real, "test_datasets": [strangers], "minutes": 8, **QUICK})
    found = project.wait(job.id).output
    assert 0.85 * 480 < found["seconds"] < 1.05 * 480
    assert found["people"] == {"trained": 2, "held_back": 2} and not found["thresholds"]
    assert "no login threshold" in found["notes"][0]
    first, *others = (config.model_dump(exclude={"terms", "real_share"}) for config in machine.trained)
    assert others == [first] * 2 and first["steps"] == found["steps"]
    assert [bool(config.terms) for config in machine.trained] == [False, True, True]


def test_a_machine_that_slows_down_leaves_out_an_arm_and_says_so(project, machine):
    machine.step, machine.on_trained = 5, lambda: setattr(machine, "step", 15)
    job = project.submit("study", {"dataset": imported(project, range(8)), "minutes": 8, **QUICK})
    found = project.wait(job.id).output
    assert len(machine.trained) == 2 and "no time left for the arm synthetic-" in found["notes"][0]


def test_a_cancelled_study_goes_on_when_retried_and_its_work_goes_with_its_dataset(project, machine):
    real = imported(project, range(8))
    job = project.submit("study", {"dataset": real, "preset": "debug", **QUICK})
    machine.on_trained = lambda: len(machine.trained) in (2, 4) and project.cancel(job.id)
    assert project.wait(job.id).status == "cancelled" and len(machine.trained) == 2
    project.retry(job.id)
    assert project.wait(job.id).status == "cancelled"
    assert project.backend.ledger.files.owned_by(f"{job.id}-both-16-model")
    assert not project.backend.ledger.files.owned_by(f"{job.id}-synthetic-16-model")
    project.delete_dataset(real)
    assert not list(project.backend.storage.keys("jobs/"))


def test_one_command_leads_from_photos_to_a_login(tmp_path, monkeypatch, capsys, machine):
    monkeypatch.setenv("PALMFORGE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.delenv("PALMFORGE_SERVER", raising=False)
    (tmp_path / "palms.zip").write_bytes(crops_zip(range(40)))
    flags = "--kind roi --preset debug --generator starter-rpg --name login"
    assert main(["study", str(tmp_path / "palms.zip"), *flags.split()]) == 0
    printed = capsys.readouterr()
    assert "160 photos of 40 palms" in printed.err
    assert "False rejects at a FAR of 1e-2, on 10 people" in printed.out and "too_little_time" in printed.out

    photos, login = [made.data for made in stand_ins(40, 4)], palmforge.Recognizer("login")
    template = login.enrol(photos[0])
    assert login.far == 1e-2 and login.verify(template, photos[1]) and not login.verify(template, photos[20])


def test_what_would_be_unfair_or_must_fail_is_refused_at_once(project, machine):
    real, again, one = (imported(project, range(count), prefix=f"{count}-") for count in (8, 6, 2))
    made = project.submit("synthesis", {"method": "bezier", "identities": 2, "samples_per_identity": 2})
    for spec, cause in [
        ({}, "Give `dataset` or `datasets`"),
        ({"dataset": project.wait(made.id).output["dataset"]}, "is synthetic"),
        ({"dataset": one}, "leaves nobody"),
        ({"dataset": real, "test_datasets": [real]}, "given twice"),
        ({"dataset": real, "test_datasets": [again]}, "3 of the 3 people to be tested"),
        ({"dataset": real, "generator": "starter-recognizer"}, "is a recogniser"),
        ({"dataset": real, "condition": {"blur": 0}}, "strength above 0"),
        ({"dataset": real, "preset": "debug", "minutes": 5}, "does not apply"),
        ({"dataset": real, "minutes": 0.5}, "minutes"),
    ]:
        with pytest.raises(InvalidRequestError, match=cause):
            project.submit("study", spec)


@pytest.mark.parametrize("words", ["", "a.zip", "a.zip --kind roi --dataset b", "--dataset b --kind roi"])
def test_the_command_takes_photos_with_their_kind_or_an_import(words, capsys):
    with pytest.raises(SystemExit):
        main(["study", *words.split()])
    assert "PATH" in capsys.readouterr().err
