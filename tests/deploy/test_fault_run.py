from benchmarks import faults


def test_one_fault_of_each_kind_changes_no_image(tmp_path):
    outcome = faults.run(tmp_path, each=1, seed=1)
    assert outcome.failures == []
    assert outcome.faults.total() == len(faults.TARGETS)
    assert outcome.jobs >= faults.JOBS_AT_ONCE
    assert outcome.repeated_tasks > 0, "No fault landed on a running task."
