"""Training runs in the test's own process."""

import numpy as np
import torch

from palmforge_models.methods import METHODS
from palmforge_models.starters import STARTERS
from palmforge_models.training.config import GeneratorConfig, RecognizerConfig
from palmforge_models.training.loop import Watcher, train
from palmforge_models.training.presets import BACKBONES, recognizer_preset

SMALL = {"steps": 2, "batch_size": 4}
CONFIGS = {
    f"{name}-{recipe}": GeneratorConfig(
        method=name, recipe=recipe, width=4, recognizer=STARTERS["starter-recognizer"], **SMALL
    )
    for name, method in METHODS.items()
    for recipe in method.recipes
} | {
    name: RecognizerConfig(**recognizer_preset("debug", name, False) | SMALL, backbone=name, size=64)
    for name in BACKBONES
}
"""Every recipe of every method, and every backbone."""


def run(kind, config, palms, folder):
    """Train and export, and return the loss curves."""
    torch.manual_seed(0)
    objective, reports = kind(config, palms), []
    assert train(objective, config, folder, torch.device("cpu"), Watcher(reports.append))
    objective.export(folder)
    return reports[-1].curves


def fall(curves, name):
    return np.mean([point[name] for point in curves[-8:]]) / np.mean([point[name] for point in curves[:4]])
