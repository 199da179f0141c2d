import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from palmforge_models.card import GRAPH
from palmforge_models.errors import DeviceError, GraphInterruptedError, InputError, OverLimitError
from palmforge_models.sessions import Limits, open_session
from palmforge_models.sessions.confined import interrupt
from palmforge_models.verify import check_model
from tests.support.gpus import FakeGpu
from tests.support.graphs import write_recognizer
from tests.support.servers import eventually

BLACK, LIT = ({"image": np.full((1, 32, 32, 1), level, np.uint8)} for level in (0, 9))
SMALL = Limits(memory_bytes=2**28, seconds=0.1, output_bytes=4096)


def confined(folder, *vice, limits=SMALL, device="cpu"):
    limits.confine(write_recognizer(folder, *vice))
    return open_session(folder / GRAPH, device)


def processes(folder):
    return [child for child in psutil.Process().children() if str(folder / GRAPH) in child.cmdline()]


def test_threads_get_their_own_answers_from_a_process_that_has_no_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("PALMFORGE_API_KEYS", "hunter2")
    session = confined(tmp_path)

    def embed(level):
        return session.run(None, {"image": np.full((2, 32, 32, 1), level, np.uint8)})[0].mean()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(embed, range(100))) == list(range(1, 101))
    (process,) = processes(tmp_path)
    assert "hunter2" not in str(process.environ())
    session = None
    assert not process.is_running()


@pytest.mark.parametrize(
    ("vice", "error", "cause"),
    [
        (("greedy", 10**9), OverLimitError, "more memory .* 256 MiB"),
        (("looping", 10**12), OverLimitError, "more time"),
        (("wide", 100), InputError, "more than its card promises"),
    ],
)
def test_a_graph_is_held_to_its_limits_and_its_session_goes_on(tmp_path, vice, error, cause):
    session = confined(tmp_path, *vice)
    with pytest.raises(error, match=cause):
        session.run(None, LIT)
    assert session.run(None, BLACK)[0].shape == (1, 1024)


def test_memory_is_watched_on_a_gpu_and_a_broken_one_is_not_blamed_on_the_graph(tmp_path, monkeypatch):
    gpu = FakeGpu(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ | gpu.env)
    session = confined(tmp_path, "greedy", 2 * 10**8, limits=Limits(2**26), device="cuda")
    assert session.on_cuda
    with pytest.raises(OverLimitError, match="more memory"):
        session.run(None, LIT)
    session.run(None, BLACK)
    gpu.become("lost")
    with pytest.raises(DeviceError, match="CUDA failure"):
        session.run(None, BLACK)


def test_a_run_can_be_interrupted(tmp_path):
    session = confined(tmp_path, "looping", 10**12, limits=Limits(seconds=100))
    (process,) = processes(tmp_path)
    with ThreadPoolExecutor(1) as pool:
        idle = process.cpu_times().user
        run = pool.submit(session.run, None, LIT)
        eventually(lambda: process.cpu_times().user > idle + 0.03)
        interrupt(tmp_path)
        assert isinstance(run.exception(60), GraphInterruptedError)


@pytest.mark.parametrize(
    "model",
    [{"vice": "greedy", "amount": 10**9, "always": True}, {"inputs": ", float[batch, 900000000] noise"}],
    ids=["while it loads", "in its caller"],
)
def test_registration_refuses_a_small_file_that_takes_gigabytes(tmp_path, model):
    with pytest.raises(OverLimitError, match="more"):
        check_model(write_recognizer(tmp_path, **model))
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", GRAPH}
    assert not processes(tmp_path)
