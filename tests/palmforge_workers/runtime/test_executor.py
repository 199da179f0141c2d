import threading
from contextlib import closing

from palmforge.errors import UnavailableError
from palmforge.settings import Settings
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.executor import Executor


def test_no_lease_is_taken_back_in_the_first_sweep_after_an_outage(tmp_path, monkeypatch):
    events, done = [], threading.Event()

    def expire():
        events.append("expire")
        if len(events) == 1:
            raise UnavailableError("The ledger cannot be reached.")
        return 0

    def on_sweep():
        events.append("swept")
        if events.count("swept") == 2:
            done.set()

    with closing(Backend(Settings(data_dir=tmp_path, lease_seconds=0.1))) as backend:
        monkeypatch.setattr(backend.ledger.tasks, "expire", expire)
        with Executor(backend, {}, on_sweep=on_sweep):
            assert done.wait(60)
    assert events[:4] == ["expire", "swept", "expire", "swept"]
