"""Synthesis and training on a real GPU, each against the CPU."""

import itertools
import shutil

import numpy as np
import pytest
import torch

import palmforge
from palmforge.shards import read_shard
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.sessions import Limits
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer
from palmforge_models.training.config import CHECKPOINT
from palmforge_models.training.loop import Watcher, train
from palmforge_models.training.objectives import build_objective
from palmforge_models.verify import check_model, confined
from tests.support.palms import packed
from tests.support.training import CONFIGS

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]
CUDA = torch.device("cuda")
PAIRS = list(itertools.product(range(20), range(3)))
PAINTED = ["diffusion", "rpg", "canny2palm"]


@pytest.fixture(scope="module")
def palms(tmp_path_factory):
    return packed(tmp_path_factory.mktemp("palms"), identities=8, samples=4)


def images(method, model, device, pairs=PAIRS, **how):
    synthesizer = Synthesizer(method, model, {}, 5, device, **{"threads": 1} | how)
    made = dict(zip(pairs, synthesizer.images(synthesizer.plan(20), pairs), strict=True))
    return np.array([made[pair] for pair in PAIRS], float)


def rms(first, second):
    return np.sqrt(np.square(first - second).mean())


@pytest.mark.parametrize("method", PAINTED)
def test_a_starter_paints_as_on_the_cpu_and_alike_in_any_batch(method):
    model = STARTERS[f"starter-{method}"]
    found = images(method, model, "cuda")
    assert rms(found, images(method, model, "cpu")) < 1
    assert (images(method, model, "cuda", PAIRS[::-1], threads=3, images=10**6) == found).all()


def test_a_confined_graph_paints_the_same_bytes(tmp_path):
    model = shutil.copytree(STARTERS["starter-rpg"], tmp_path / "model")
    with confined(model, Limits()):
        found = images("rpg", model, "cuda")
    assert (found == images("rpg", model, "cuda")).all()


def test_the_starter_recognizer_embeds_as_on_the_cpu(palms):
    found, expected = (Embedder(STARTERS["starter-recognizer"], device) for device in ("cuda", "cpu"))
    shown = palms.images(found.size, found.channels)
    assert (found.describe(shown) * expected.describe(shown)).sum(axis=1).min() > 0.999


def test_shards_hold_the_same_bytes_at_any_shard_size(tmp_path, monkeypatch):
    def made(shard_size):
        out = tmp_path / str(shard_size)
        palmforge.generate(identities=300, samples=10, seed=1, shard_size=shard_size, out=out)
        return [sample for path in sorted(out.glob("data/*.tar")) for sample in read_shard(path)]

    monkeypatch.setenv("PALMFORGE_DEVICE", "cuda")
    assert len(whole := made(3000)) == 3000
    assert made(700) == whole


@pytest.mark.parametrize("name", CONFIGS)
def test_training_resumes_and_exports_a_model_that_runs_on_cuda(name, palms, tmp_path):
    config, reports = CONFIGS[name].model_copy(update={"steps": 10, "batch_size": 8}), []
    watcher = Watcher(reports.append, should_stop=lambda: len(reports) == 4)
    assert not train(build_objective(config, palms), config, tmp_path, CUDA, watcher, loaders=2)
    objective = build_objective(config, palms)
    assert train(objective, config, tmp_path, CUDA, watcher, loaders=2)
    assert [report.step for report in reports] == list(range(1, 11))
    (tmp_path / CHECKPOINT).unlink()
    objective.export(tmp_path)
    check_model(tmp_path)
    if config.kind == "recognizer":
        shown = palms.images(config.size, config.channels)
        found, expected = (Embedder(tmp_path, device).describe(shown) for device in ("cuda", "cpu"))
        assert (found * expected).sum(axis=1).min() > 0.99
    else:
        found = images(config.method, tmp_path, "cuda")
        assert (images(config.method, tmp_path, "cuda", PAIRS[::-1], threads=2) == found).all()
        for faster in tmp_path.glob("model.*.onnx"):
            faster.unlink()
        assert rms(found, images(config.method, tmp_path, "cpu")) < 1.5
