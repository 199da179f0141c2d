"""What can be known of CUDA without a GPU, for every recipe of every method and for every backbone."""

import copy
import multiprocessing

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from palmforge_models import machine
from palmforge_models.card import INT8_GRAPH
from palmforge_models.errors import DeviceError
from palmforge_models.seeds import stream
from palmforge_models.starters import STARTERS
from palmforge_models.training.devices import choose_device, loader_count
from palmforge_models.training.loop import batches
from palmforge_models.training.objectives import build_objective
from tests.support.cuda_operators import left_on_the_cpu
from tests.support.palms import packed
from tests.support.training import CONFIGS

# Python 3.14's default, which pickles what a loader is given.
FORKSERVER = multiprocessing.get_context("forkserver")


@pytest.fixture(scope="module")
def palms(tmp_path_factory):
    return packed(tmp_path_factory.mktemp("palms"), identities=4, samples=2)


@pytest.fixture(scope="module", params=CONFIGS)
def built(request, palms):
    return CONFIGS[request.param], build_objective(CONFIGS[request.param], palms)


class Hazards(TorchDispatchMode):
    """A copy from the host makes a GPU wait. Padded pooling has had wrong gradients on CUDA."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        if function is torch.ops.aten._to_copy.default and args[0].device != result.device:
            self.found.append("a copy from the host")
        if function is torch.ops.aten.avg_pool2d_backward.default and any(args[4]):
            self.found.append("padded pooling")
        return result


def step_on_another_device(modules, batch):
    """Forward and backward with no arithmetic. A tensor that was left on the CPU raises."""
    moved = copy.deepcopy(torch.nn.ModuleList(modules)).to("meta", memory_format=torch.channels_last)
    batch = {name: torch.as_tensor(values).to("meta") for name, values in batch.items()}
    with FakeTensorMode(allow_non_fake_inputs=True), Hazards() as hazards:
        for losses in moved:
            torch.stack(list(losses(batch).values())).sum().backward()
    return hazards.found


def test_a_step_stays_on_its_device_and_meets_no_hazard(built):
    _, objective = built
    assert not step_on_another_device(
        [phase.losses for phase in objective.phases], objective.batch(stream(0), 4)
    )


def test_a_step_on_another_device_shows_each_fault():
    class Careless(torch.nn.Conv2d):
        def forward(self, batch):
            pooled = torch.nn.functional.avg_pool2d(super().forward(batch["image"]), 3, padding=1)
            return {"loss": (pooled * self.scale(pooled)).sum()}

    careless, batch = Careless(1, 1, 1), {"image": torch.ones(1, 1, 4, 4)}
    ones = torch.ones(1, 1)
    careless.scale = lambda like: ones.to(like.device)
    assert step_on_another_device([careless], batch) == ["a copy from the host", "padded pooling"]
    careless.scale = lambda like: ones
    with pytest.raises(RuntimeError, match="device"):
        step_on_another_device([careless], batch)


def test_loader_processes_give_the_same_batches_under_any_start_method(built, monkeypatch):
    config, objective = built
    monkeypatch.setattr(multiprocessing.context._default_context, "_actual_context", FORKSERVER)
    alone, loaded = (list(batches(objective, config, 0, torch.device("cpu"), count)) for count in (0, 1))
    torch.testing.assert_close(loaded, alone, rtol=0, atol=0)


def left_out(folder):
    graphs = [path for path in folder.glob("*.onnx") if path.name != INT8_GRAPH]
    assert graphs
    return {path.name: left for path in graphs if (left := left_on_the_cpu(path))}


def test_an_exported_graph_runs_wholly_on_cuda(built, tmp_path):
    built[1].export(tmp_path)
    assert left_out(tmp_path) == {}


@pytest.mark.parametrize("starter", STARTERS)
def test_a_starter_runs_wholly_on_cuda(starter):
    assert left_out(STARTERS[starter]) == {}


def test_a_driver_that_is_too_old_leaves_auto_on_the_cpu(monkeypatch):
    def too_old(_):
        raise RuntimeError("The NVIDIA driver on your system is too old (found version 12040).")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "set_device", too_old)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(DeviceError, match=r"too old.*driver for CUDA 13"):
        choose_device("cuda")


@pytest.mark.parametrize(
    ("limits", "ranks", "loaders"),
    [
        ({"cpu.max": "600000 100000", "memory.max": 32 * 2**30}, 1, 5),
        ({"cpu.max": "600000 100000", "memory.max": 32 * 2**30}, 4, 1),
        ({"cpu.max": "max 100000", "memory.max": 4 * 2**30}, 1, 2),
        ({"cpu/cpu.cfs_quota_us": 250000, "cpu/cpu.cfs_period_us": 100000, "memory.max": "max"}, 1, 2),
    ],
)
def test_loaders_are_counted_from_the_pod_and_not_the_node(tmp_path, monkeypatch, limits, ranks, loaders):
    (tmp_path / "cpu").mkdir()
    for name, value in limits.items():
        (tmp_path / name).write_text(f"{value}\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(192))
    monkeypatch.setattr(machine.os, "sysconf", lambda _: 2**20)
    assert loader_count(machine.allowed_cores(), ranks) == loaders
