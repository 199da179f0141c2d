import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import torch

from palmforge_models import machine
from palmforge_models.card import WEIGHTS
from palmforge_models.errors import DeviceError, DivergedError, FrozenError, OutOfMemoryError
from palmforge_models.training import launch as launching
from palmforge_models.training.config import CHECKPOINT, MODEL, GeneratorConfig, RecognizerConfig, Run
from palmforge_models.training.launch import launch
from palmforge_models.training.presets import recognizer_preset
from tests.support.palms import packed
from tests.support.servers import eventually

RECOGNIZER = RecognizerConfig(**recognizer_preset("debug", "small", False) | {"steps": 80}, backbone="small")
PAPER_RPG = GeneratorConfig(method="rpg", recipe="paper", steps=24, batch_size=4, width=4, identity_weight=5)


def run(folder, config, stop_after=None, device="cpu", processes=None):
    """Whether it finished, and the steps that it reported."""
    folder.mkdir(exist_ok=True)
    palms, steps = packed(folder / "palms").folder, [0]
    request = Run(config=config, palms=palms, folder=folder, device=device, threads=1, processes=processes)
    stop = lambda: stop_after is not None and steps[-1] >= stop_after  # noqa: E731
    return launch(request, lambda progress: steps.append(progress.step), stop), [
        step for step in steps if step
    ]


@pytest.mark.parametrize(("config", "processes"), [(RECOGNIZER, 1), (PAPER_RPG, 2)], ids=["one", "ddp"])
def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, config, processes):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert run(whole, config, processes=processes)[0]
    finished, first = run(broken, config, stop_after=2, processes=processes)
    assert not finished and (broken / CHECKPOINT).exists()
    finished, second = run(broken, config, processes=processes)
    assert finished and second[0] == first[-1] + 1
    assert (broken / MODEL / WEIGHTS).read_bytes() == (whole / MODEL / WEIGHTS).read_bytes()


def test_a_loss_that_is_not_finite_is_named(tmp_path):
    with pytest.raises(DivergedError, match=r"arcface loss became (nan|inf) at step"):
        run(tmp_path, RECOGNIZER.model_copy(update={"learning_rate": 1e30}))
    assert not (tmp_path / MODEL).exists()


def test_cuda_is_never_replaced_by_the_cpu(tmp_path):
    if torch.cuda.is_available():
        assert run(tmp_path, RECOGNIZER, device="cuda")[0]
    else:
        with pytest.raises(DeviceError, match="sees no GPU"):
            run(tmp_path, RECOGNIZER, device="cuda")


def struck(folder, strike, processes=1):
    """Call `strike` with the trainer's processes after its first step. What it returns is the stop wanted."""
    config = RECOGNIZER.model_copy(update={"steps": 10**6})
    request = Run(config=config, palms=packed(folder).folder, folder=folder, threads=1, processes=processes)
    ranks, wanted = [], [None]

    def on_progress(_):
        if not ranks:
            ranks.extend(
                p for p in psutil.Process().children(recursive=True) if str(folder) in str(p.cmdline())
            )
            wanted[0] = strike(ranks)

    try:
        return launch(request.model_copy(update={"device": "cpu"}), on_progress, lambda: wanted[0])
    finally:
        eventually(
            lambda: not any(p.is_running() and p.status() != "zombie" for p in ranks), "the ranks to go"
        )


def test_a_frozen_trainer_is_killed_by_a_cancel(tmp_path):
    assert not struck(tmp_path, lambda ranks: ranks[0].suspend() or "now")


def test_one_frozen_rank_has_the_whole_run_killed_to_be_tried_again(tmp_path, monkeypatch):
    def freeze(ranks):
        monkeypatch.setattr(launching, "FROZEN_SECONDS", 2)
        ranks[1].suspend()

    with pytest.raises(FrozenError) as frozen:
        struck(tmp_path, freeze, processes=2)
    assert not frozen.value.final


def test_a_rank_that_is_killed_for_memory_ends_the_run_with_that_cause(tmp_path, monkeypatch):
    def kill(ranks):
        monkeypatch.setattr(launching, "kills_for_memory", lambda: 10**9)
        os.kill(ranks[1].pid, signal.SIGKILL)

    with pytest.raises(OutOfMemoryError, match="was killed"):
        struck(tmp_path, kill, processes=2)


def test_a_trainer_that_is_refused_memory_says_so(tmp_path):
    config = RECOGNIZER.model_copy(update={"size": 2**20})
    with pytest.raises(OutOfMemoryError, match="batch_size"):
        run(tmp_path, config)


def test_a_trainer_is_killed_before_its_container_would_be(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("1000\n")
    (tmp_path / "memory.stat").write_text("anon 900\nfile 70\nshmem 60\n")
    monkeypatch.setattr(machine, "CGROUP", tmp_path)
    with pytest.raises(OutOfMemoryError, match="was killed"):
        run(tmp_path, RECOGNIZER)


def test_a_trainer_that_freezes_while_it_starts_still_dies_with_its_worker(tmp_path):
    def worker():
        trainer = launching.start_process(Run(config=RECOGNIZER, palms=tmp_path, folder=tmp_path), 0, 0)
        trainer.send_signal(signal.SIGSTOP)
        return trainer

    (tmp_path / launching.TRANSIENT).mkdir()
    with ThreadPoolExecutor(1) as pool:
        trainer = pool.submit(worker).result()
    try:
        assert trainer.wait(30) == -signal.SIGKILL
    finally:
        trainer.kill()
