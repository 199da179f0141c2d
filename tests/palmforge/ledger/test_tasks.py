"""The ledger's rules, on both databases."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pytest

from palmforge.errors import ConflictError, QueueFullError
from palmforge.ledger import Lane, Ledger, NewJob, NewResource, Pace, Reply, Report, Result
from palmforge.resources import JobError, Upload
from palmforge.storage import StoredFile
from tests.support.servers import eventually

BROKE = JobError(code="internal_error", message="It broke.")


def add(ledger, reply=None, most=100, **fields):
    return ledger.jobs.add(NewJob("p", "synthesis", "synthesis", 2, {}, **fields), most, reply).id


def claim(ledger, worker="w", **lane):
    return ledger.tasks.claim(worker, ledger.tasks.waiting(worker, Lane(["synthesis"], list(Pace), **lane)))


def fanned_out(ledger, parts):
    job_id = add(ledger)
    first = claim(ledger, job_id=job_id)
    ledger.tasks.commit(first, Result(parts=parts, total=10 * parts), Report())
    return job_id


def shard(task):
    return StoredFile(owner="ds", name=f"{task.number}.tar", key=f"{task.prefix}a.tar", bytes=1, sha256="")


def finish(ledger, task):
    return ledger.tasks.commit(task, Result(files=[shard(task)]), Report(10))


def test_racing_workers_run_each_task_once_and_the_last_one_last(ledger):
    job_id, order = fanned_out(ledger, 60), []

    def work(worker):
        while ledger.jobs.get("p", job_id).status == "running":
            if task := claim(ledger, str(worker)):
                order.append(task.number)
                assert ledger.tasks.commit(task, Result(), Report(10 if task.is_part else None)) is not None

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert sorted(order) == list(range(1, 62))
    assert order[-1] == 61
    job = ledger.jobs.get("p", job_id)
    assert (job.status, job.progress.completed) == ("succeeded", 600)


def test_a_stale_attempt_can_change_nothing(ledger, settings):
    job_id = fanned_out(ledger, 1)
    hasty = Ledger(settings.model_copy(update={"lease_seconds": 0.01}))
    stale = claim(hasty)
    hasty.database.close()
    eventually(ledger.tasks.expire)
    current = claim(ledger)
    for _ in ("while the successor runs", "after it has committed"):
        assert not ledger.tasks.renew(stale, Report(5))
        assert ledger.tasks.keep(stale, shard(stale), progressed=True) is None
        assert finish(ledger, stale) is None
        ledger.tasks.release(stale, BROKE, final=True)
        assert ledger.files.orphans(job_id, [shard(stale).key, shard(current).key]) == [shard(stale).key]
        finish(ledger, current)
    assert ledger.files.owned_by("ds") == [shard(current)]
    job = ledger.jobs.get("p", job_id)
    assert (job.status, job.progress.completed) == ("running", 10)


def test_a_live_lease_is_not_taken(ledger):
    add(ledger)
    assert claim(ledger, "alive")
    assert (ledger.tasks.expire(), ledger.tasks.expire("another"), claim(ledger)) == (0, 0, None)


def test_only_tries_without_progress_count(ledger):
    job_id = add(ledger)
    for _ in range(4):
        ledger.tasks.release(eventually(lambda: claim(ledger)))
        ledger.tasks.release(eventually(lambda: claim(ledger)), BROKE)
        task = eventually(lambda: claim(ledger))
        ledger.tasks.keep(task, shard(task), progressed=True)
        ledger.tasks.expire("w")
    for _ in range(3):
        assert ledger.jobs.get("p", job_id).status == "running"
        ledger.tasks.release(eventually(lambda: claim(ledger)), BROKE)
    assert ledger.jobs.get("p", job_id).error.message == "A task made no progress in 3 tries. It broke."


def test_retry_keeps_finished_tasks_and_fences_running_ones(ledger):
    job_id = fanned_out(ledger, 3)
    done, running, failing = (claim(ledger) for _ in range(3))
    finish(ledger, done)
    ledger.tasks.release(failing, BROKE, final=True)
    assert not ledger.tasks.renew(running, Report())
    assert claim(ledger) is None
    assert ledger.jobs.retry("p", job_id, 100).progress.completed == 10
    assert finish(ledger, running) is None
    assert [claim(ledger).number, claim(ledger).number, claim(ledger)] == [2, 3, None]


def test_dropped_work_starts_afresh_under_new_keys(ledger):
    job_id = fanned_out(ledger, 2)
    finish(ledger, task := claim(ledger))
    with pytest.raises(ConflictError):
        ledger.jobs.drop_work("p", job_id)
    ledger.jobs.cancel("p", job_id)
    assert ledger.jobs.expire_work(60) == []
    assert ledger.jobs.expire_work(-1) == [shard(task).key]
    assert ledger.jobs.retry("p", job_id, 100).progress.completed == 0
    again = claim(ledger)
    assert again.number == 0
    assert again.task_id > task.task_id


def test_a_storage_that_keeps_losing_shards_fails_the_job(ledger):
    job_id = fanned_out(ledger, 1)
    for _ in range(3):
        finish(ledger, claim(ledger))
        ledger.tasks.commit(claim(ledger), Result(redo=[0]), Report())
    job = ledger.jobs.get("p", job_id)
    assert (job.error.code, job.progress.completed) == ("damaged_file", 0)


def test_workers_are_shared_evenly_and_one_worker_alternates(ledger):
    huge, small = fanned_out(ledger, 500), fanned_out(ledger, 20)
    served = []
    for _ in range(4):
        finish(ledger, task := claim(ledger))
        served.append(task.job_id)
    assert served == [huge, small, huge, small]
    assert Counter(claim(ledger).job_id for _ in range(10)) == {huge: 5, small: 5}


def test_progress_counts_running_tasks_and_takes_numpy_numbers(ledger):
    job_id = add(ledger)
    ledger.tasks.renew(first := claim(ledger), Report(1, 2, {"loss": [np.float32(0.5), np.inf]}))
    assert ledger.jobs.get("p", job_id).progress.details == {"loss": [0.5, None]}
    ledger.tasks.commit(first, Result(parts=3, total=30), Report())
    finish(ledger, claim(ledger))
    ledger.tasks.renew(claim(ledger), Report(5))
    progress = ledger.jobs.get("p", job_id).progress
    assert progress.completed == 15
    assert progress.eta_seconds == pytest.approx(15 / progress.rate)


def test_twin_requests_make_one_job(ledger):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: add(ledger, Reply("p", "key", "same")), range(4)))) == 1
    assert len(ledger.jobs.newest("p", 10, None, ["synthesis"], None)) == 1


def test_admission_checks_the_queue_and_what_the_job_needs(ledger):
    with pytest.raises(ConflictError, match="ds-gone"):
        add(ledger, needs=["ds-gone"])
    first = add(ledger, most=1)
    with pytest.raises(QueueFullError):
        add(ledger, most=1)
    ledger.jobs.cancel("p", first)
    assert add(ledger, most=1)


def test_files_of_a_job_that_this_ledger_does_not_know_are_left_alone(ledger):
    assert ledger.files.orphans("job-other", ["jobs/job-other/1-1/a.tar"]) == []


def test_rival_requests_cannot_pass_the_limit_together(ledger):
    def admitted(_):
        with suppress(QueueFullError):
            return add(ledger, most=20)

    with ThreadPoolExecutor(12) as pool:
        assert len(list(filter(None, pool.map(admitted, range(60))))) == 20


def test_a_vanished_worker_costs_no_try_but_a_crashed_process_does(ledger):
    vanishing = add(ledger)
    for _ in range(4 * 3):
        assert claim(ledger).job_id == vanishing
        ledger.tasks.expire("w")
    crashing = add(ledger)
    for _ in range(3):
        assert eventually(lambda: claim(ledger)).job_id == crashing
        ledger.tasks.expire("w", crashed=True)
    for job_id, tries in ((vanishing, 12), (crashing, 3)):
        error = ledger.jobs.get("p", job_id).error
        assert (error.code, f"in {tries} tries" in error.message) == ("worker_lost", True)


def test_a_task_that_kills_its_worker_does_not_take_its_neighbour_along(ledger):
    killer, neighbour = add(ledger), add(ledger)
    for _ in range(2):
        assert claim(ledger, job_id=killer) and claim(ledger, job_id=neighbour)
        ledger.tasks.expire("w")
    assert claim(ledger, "w+child", job_id=killer)
    assert claim(ledger, job_id=neighbour) is None
    assert claim(ledger, "another", job_id=neighbour)


def test_a_project_holds_one_lane_for_its_own_models_and_none_of_the_starters(ledger):
    def preview(project, needs):
        for each in needs:
            view = Upload(id=each, bytes=0, sha256=None, created_at=datetime.now(UTC))
            ledger.resources.add(project, NewResource("upload", view), [])
        return ledger.jobs.add(NewJob(project, "preview", "synthesis", 0, {}, needs=needs), 100).id

    slow, second, theirs, plain = (
        preview("a", ["1"]),
        preview("a", ["2"]),
        preview("b", ["3"]),
        preview("a", []),
    )
    assert claim(ledger, job_id=slow, stored_models=True)
    assert claim(ledger, stored_models=False).job_id == plain
    assert claim(ledger, stored_models=False) is None
    assert claim(ledger, stored_models=True).job_id == theirs
    assert claim(ledger, stored_models=True) is None
    assert claim(ledger, "another", stored_models=True).job_id == second
