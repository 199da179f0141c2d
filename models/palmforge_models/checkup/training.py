"""Takes a step of the default recogniser's training on each GPU."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from palmforge_models.card import read_card
from palmforge_models.checkup import Finding
from palmforge_models.checkup.comparison import compare
from palmforge_models.palms import Palm, Palms, pack_palms
from palmforge_models.seeds import stream
from palmforge_models.sessions import Device
from palmforge_models.sheets import encode_image
from palmforge_models.starters import STARTERS
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.devices import choose_device
from palmforge_models.training.presets import recognizer_preset
from palmforge_models.training.recognizer.objective import RecognizerObjective
from palmforge_models.training.steps import Stepper

_IMAGES = 8


def findings(device: Device) -> Iterator[Finding]:
    devices = [choose_device(device)]
    if device == "cuda":
        devices += [choose_device(device, rank) for rank in range(1, torch.cuda.device_count())]
    noise = np.random.default_rng(0).integers(256, size=(_IMAGES, 64, 64, 1), dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        palms = pack_palms(
            (Palm(encode_image(n, "png"), at // 2) for at, n in enumerate(noise)), Path(folder)
        )
        expected = _gradients(palms, torch.device("cpu"))
        for each in devices:
            yield compare("training", "a step's gradients", str(each), _gradients(palms, each), expected)


def _gradients(palms: Palms, device: torch.device) -> np.ndarray:
    backbone = read_card(STARTERS["starter-recognizer"]).backbone or ""
    config = RecognizerConfig.model_validate(
        recognizer_preset("debug", backbone, False) | {"backbone": backbone}
    )
    torch.manual_seed(0)
    objective = RecognizerObjective(config, palms)
    network = torch.nn.ModuleList(phase.losses for phase in objective.phases)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):  # Each device draws other random numbers.
            module.eval()
    batch = {
        name: torch.from_numpy(each).to(device) for name, each in objective.batch(stream(0), _IMAGES).items()
    }
    Stepper(objective.phases, device, mixed=False)(batch)
    return torch.cat([w.grad.flatten() for w in network.parameters() if w.grad is not None]).cpu().numpy()
