"""The paths that CUDA takes, on a GPU that is really the CPU."""

import runpy
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from palmforge_models import painter, sessions
from palmforge_models.card import GRAPH, read_card
from palmforge_models.errors import CrowdedError, DeviceError
from palmforge_models.sessions import local, open_session
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from tests.support import gpus
from tests.support.graphs import write_recognizer

GENERATORS = [name for name, folder in STARTERS.items() if read_card(folder).method]


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    fake = gpus.FakeGpu(tmp_path)
    monkeypatch.setenv("FAKE_GPU", fake.env["FAKE_GPU"])
    for name in ("InferenceSession", "get_available_providers", "preload_dlls"):
        monkeypatch.setattr(onnxruntime, name, getattr(onnxruntime, name))
    monkeypatch.setattr(local, "DRIVER_FILES", [])
    monkeypatch.setattr(local.BoundSession, "memory", "cuda")
    monkeypatch.setattr(painter, "_CUDA_BATCH", painter._CUDA_BATCH)
    runpy.run_path(Path(gpus.__file__).with_name("fake_cuda") / "sitecustomize.py")
    caches = (local.uses_cuda, local._preload_cuda, sessions._open_warm)
    for cache in caches:
        cache.cache_clear()
    yield fake
    for cache in caches:
        cache.cache_clear()


@pytest.fixture
def graph(tmp_path):
    return write_recognizer(tmp_path / "model") / GRAPH


def grey(level, count=1):
    return {"image": np.full((count, 32, 32, 1), level, np.uint8)}


def test_without_cudnn_auto_takes_the_cpu_and_cuda_refuses(gpu, graph, caplog):
    gpu.become("no cuDNN")
    assert not open_session(graph, "auto").on_cuda
    assert "libcudnn" in caplog.text
    with pytest.raises(DeviceError, match=r"libcudnn.*`gpu` extra"):
        open_session(graph, "cuda")


@pytest.mark.parametrize(
    ("state", "blamed"), [("lost", DeviceError), ("no cuDNN", DeviceError), ("full", CrowdedError)]
)
def test_the_gpu_is_blamed_only_for_its_own_failures(gpu, graph, state, blamed):
    session = open_session(graph, "auto")
    with pytest.raises(Exception, match="image") as wrong_shape:
        session.run(None, {"image": np.zeros((1, 5), np.uint8)})
    assert not isinstance(wrong_shape.value, DeviceError)
    gpu.become(state)
    with pytest.raises(blamed):
        session.run(None, grey(0))


def test_bound_buffers_mix_up_no_batches_and_few_are_on_the_gpu_at_once(gpu, graph, monkeypatch):
    both, inside, most = [open_session(graph.read_bytes(), "cuda") for _ in range(2)], set(), []
    run = onnxruntime.InferenceSession.run_with_iobinding

    def slowly(session, binding):
        inside.add(threading.get_ident())
        time.sleep(0.005)
        most.append(len(inside))
        run(session, binding)
        inside.remove(threading.get_ident())

    monkeypatch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", slowly)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda n: both[n % 2].run(None, grey(n, 1 + n // 20))[0], range(60)))
    assert [(len(each), *np.unique(each)) for each in found] == [(1 + n // 20, n + 1) for n in range(60)]
    assert max(most) == local.BATCHES_ON_GPU


@pytest.mark.parametrize("starter", GENERATORS)
def test_the_batched_path_paints_a_sample_the_same_wherever_it_falls(gpu, starter):
    folder, pairs = STARTERS[starter], [(0, 0), (1, 0), (1, 1)]
    on_gpu, on_cpu = (Synthesizer(read_card(folder).method, folder, {}, 0, each) for each in ("cuda", "cpu"))
    plan = on_cpu.plan(2)
    batched, expected = (np.stack(list(each.images(plan, pairs))) for each in (on_gpu, on_cpu))
    assert np.array_equal(next(iter(on_gpu.images(plan, pairs[2:]))), batched[2])
    assert np.abs(batched.astype(int) - expected).mean() < 3
