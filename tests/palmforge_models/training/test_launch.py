import pytest
import torch

from palmforge_models.card import WEIGHTS
from palmforge_models.errors import DeviceError, DivergedError
from palmforge_models.training.config import CHECKPOINT, MODEL, GeneratorConfig, RecognizerConfig, Run
from palmforge_models.training.launch import launch
from palmforge_models.training.presets import recognizer_preset
from tests.support.palms import packed

RECOGNIZER = RecognizerConfig(**recognizer_preset("debug", "small", False) | {"steps": 80})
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
