from contextlib import closing

import pytest

from palmforge.errors import InvalidRequestError
from palmforge.ledger import Lane
from palmforge.settings import Settings
from palmforge.shards import read_shard
from palmforge_models import synthesis
from palmforge_models.remote import Remote
from palmforge_models.synthesis import Synthesizer
from palmforge_workers.kinds import KINDS
from palmforge_workers.kinds.synthesis import planning
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.executor import Executor

SPEC = {"method": "bezier", "samples_per_identity": 1, "shard_size": 128, "seed": 4}


@pytest.fixture
def operations(tmp_path):
    with closing(Backend(Settings(data_dir=tmp_path, threads=1))) as backend:
        yield Operations(backend)


def make(operations, on_progress=None, **spec):
    job = operations.wait(operations.submit("synthesis", spec).id, on_progress)
    assert job.status == "succeeded", job.error
    return job.output["dataset"]


def hashes(operations, dataset):
    return [shard.sha256 for shard in operations.shards(dataset)]


def test_an_extended_dataset_equals_a_fresh_one_and_remakes_only_the_last_window(operations, monkeypatch):
    base, fresh = (make(operations, identities=count, variation="phone", **SPEC) for count in (300, 400))
    made, samples = [], Synthesizer.samples

    def spy(self, plan, pairs, *how):
        made.extend(pairs := list(pairs))
        return samples(self, plan, pairs, *how)

    monkeypatch.setattr(Synthesizer, "samples", spy)
    extended = make(operations, extend=base, identities=400, samples_per_identity=1)
    assert hashes(operations, extended) == hashes(operations, fresh)
    assert sorted(made) == [(identity, 0) for identity in range(256, 400)]
    operations.delete_dataset(base)
    assert all(map(operations.backend.storage.intact, operations.shards(extended)))

    for change, cause in [({"seed": 5}, "seed: .* has 4"), ({"identities": 400}, "Ask for more")]:
        with pytest.raises(InvalidRequestError, match=cause):
            make(operations, **{"extend": fresh, "identities": 500, "samples_per_identity": 1} | change)


@pytest.mark.parametrize("same_worker", [True, False])
def test_a_plan_that_stands_aside_for_other_jobs_ends_the_same(operations, monkeypatch, same_worker):
    spec = SPEC | {"identities": 300, "options": {"rloc_threshold": 0.77}}
    unbroken, turns, etas = make(operations, **spec), [], []

    def others_waiting(context):
        turns.append(context.claim.attempt)
        return len(turns) < 3

    def make_plan(spec, context, original=planning.make_plan):
        progress = context.progress
        context.progress = lambda done, details: (etas.append(details["eta_seconds"]), progress(done))
        if not same_worker:
            planning._lane.planning = None
        original(spec, context)

    monkeypatch.setattr(planning, "_TURN_SECONDS", 0)
    monkeypatch.setattr(Context, "others_waiting", others_waiting)
    monkeypatch.setattr("palmforge_workers.kinds.synthesis.kind.make_plan", make_plan)
    assert hashes(operations, make(operations, **spec)) == hashes(operations, unbroken)
    assert len(set(turns)) > 1 and etas[-1] == 0


def test_a_sample_records_its_person_and_its_capture(operations, tmp_path):
    dataset = make(operations, identities=2, samples_per_identity=2, variation={"pose": 1}, seed=1)
    path = operations.backend.storage.fetch(operations.shards(dataset)[0], tmp_path)
    left, again, right, _ = (sample.meta for sample in sorted(read_shard(path), key=lambda each: each.key))
    assert (left["hand"], right["hand"], right["flipped"]) == ("left", "right", True)
    assert left["subject"] == right["subject"] and left["palm"] != right["palm"]
    assert left["capture"]["turn"] != again["capture"]["turn"] and left["capture"]["exposure"] == 1


def test_processes_that_serve_two_jobs_and_run_on_across_shards_make_what_one_thread_does(
    operations, tmp_path, monkeypatch
):
    spec = {"method": "rpg", "identities": 20, "samples_per_identity": 9, "seed": 4, "shard_size": 50}
    expected = hashes(operations, make(operations, **spec))
    started, start = [], Remote._start
    monkeypatch.setattr(Remote, "_start", lambda self: (start(self), started.append(self._process)))
    monkeypatch.setattr(synthesis, "_LEAST_FOR_PROCESSES", 0)
    with closing(Backend(Settings(data_dir=tmp_path / "wide", threads=3))) as backend:
        wide = Operations(backend)
        jobs = [wide.submit("synthesis", spec | {"seed": seed}) for seed in (4, 5)]
        with Executor(backend, KINDS, [Lane(["synthesis"])]) as executor:
            assert executor.idle.wait(120)
        first, second = (hashes(wide, wide.job(job.id).output["dataset"]) for job in jobs)
    assert first == expected != second
    assert len(started) == 3
