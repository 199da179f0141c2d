"""Training runs in the test's own process."""

import numpy as np
import torch

from palmforge_models.training.loop import Watcher, train


def run(kind, config, palms, folder):
    """Train and export, and return the loss curves."""
    torch.manual_seed(0)
    objective, reports = kind(config, palms), []
    assert train(objective, config, folder, torch.device("cpu"), Watcher(reports.append))
    objective.export(folder)
    return reports[-1].curves


def fall(curves, name):
    return np.mean([point[name] for point in curves[-8:]]) / np.mean([point[name] for point in curves[:4]])
