from benchmarks import faults
from benchmarks.faults.mishaps import FAULTS


def test_one_fault_of_each_kind_changes_no_result(tmp_path):
    """The two slowest kinds have tests of their own, and a lease is short, to save waiting."""
    deck = [fault for fault, (target, _) in FAULTS.items() if target != "all"]
    outcome = faults.run(tmp_path, deck, seed=1, lease_seconds=3)
    assert outcome.failures == []
    assert outcome.faults.total() == len(deck)
    assert outcome.repeated_tasks > 0, "No fault landed on a running task."


def test_the_whole_run_has_a_hundred_faults():
    assert sum(times for _, times in FAULTS.values()) == 100
