import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from palmforge_models.errors import CrowdedError, InputError
from palmforge_models.remote import Remote
from tests.support.clerk import Clerk, unfit
from tests.support.servers import eventually


def test_it_works_elsewhere_and_its_questions_are_answered_here():
    call, long = partial(Remote().call, Clerk, lambda question: (os.getpid(), question)), os.urandom(2**22)
    assert call("pid") != os.getpid()
    assert call("relay", [None, long]) == [(os.getpid(), None), (os.getpid(), long)]


def test_one_process_keeps_its_object_until_it_is_given_another():
    remote, other = Remote(), partial(Clerk)
    assert [remote.call(build, print, "count") for build in (Clerk, Clerk, other, Clerk)] == [1, 2, 1, 1]
    assert remote.call(Clerk, print, "pid") == remote.call(other, print, "pid")


def test_errors_on_either_side_reach_the_caller_and_leave_it_usable():
    remote = Remote()
    call = partial(remote.call, Clerk, lambda number: 1 / number)
    with pytest.raises(InputError, match="Not that"):
        call("refuse")
    with pytest.raises(ZeroDivisionError):
        call("relay", [0])
    with pytest.raises(CrowdedError, match="killed"):
        call("die")
    with pytest.raises(InputError, match="No such model"):
        remote.call(unfit, print, "pid")
    assert call("relay", [2, 4]) == [0.5, 0.25]


def test_an_idle_process_leaves_and_the_next_call_starts_another():
    call = partial(Remote(idle_seconds=0.1).call, Clerk, print)
    first = call("pid")
    eventually(lambda: not psutil.pid_exists(first))
    assert call("pid") != first


def test_its_process_ends_with_it():
    pid = Remote().call(Clerk, print, "pid")
    assert not psutil.pid_exists(pid)


def test_its_process_ends_when_its_parent_is_killed():
    script = """
import os
from palmforge_models.remote import Remote
from tests.support.clerk import Clerk
remote = Remote(idle_seconds=600)
print(remote.call(Clerk, print, "pid"), flush=True)
os.kill(os.getpid(), 9)
"""
    # The child shares the parent's standard error, so this returns only once both have gone.
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, cwd=Path(__file__).parents[2]
    )
    assert ended.returncode == -9 and int(ended.stdout) and not ended.stderr
