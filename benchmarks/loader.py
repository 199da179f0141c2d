"""How busy the recogniser's loader keeps the device, against one batch held in its memory.

python -m benchmarks.loader [--backbone mobilefacenet]
"""

import argparse
import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.bench import hardware
from palmforge_models.machine import allowed_cores
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.devices import loader_count
from palmforge_models.training.loop import batches
from palmforge_models.training.presets import BACKBONES, DEFAULT_BACKBONE, recognizer_preset
from palmforge_models.training.recognizer.objective import RecognizerObjective
from palmforge_models.training.steps import Batch, Stepper, has_bfloat16
from tests.support.palms import packed

WARM_UP = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backbone", choices=BACKBONES, default=DEFAULT_BACKBONE)
    parser.add_argument("--steps", type=int, default=60)
    arguments = parser.parse_args()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    preset = recognizer_preset("standard", arguments.backbone, fine_tuning=False)
    config = RecognizerConfig(**preset, backbone=arguments.backbone)
    with tempfile.TemporaryDirectory() as folder:
        objective = RecognizerObjective(config, packed(Path(folder), identities=200))
        objective.phases[0].losses.to(device, memory_format=torch.channels_last)
        take_step = Stepper(objective.phases, device, has_bfloat16(device))

        def rate(source: Iterator[Batch]) -> float:
            ends = []
            for batch in itertools.islice(source, WARM_UP + arguments.steps + 1):
                take_step(batch)["arcface"].item()
                ends.append(time.perf_counter())
            return arguments.steps * config.batch_size / (ends[-1] - ends[WARM_UP])

        loader = batches(
            objective, config, 0, device, loader_count(allowed_cores(), 1) if device.type == "cuda" else 0
        )
        held, loaded = rate(itertools.repeat(next(loader))), rate(loader)
    where = torch.cuda.get_device_name() if device.type == "cuda" else hardware()
    print(f"On {where}: {loaded:,.0f} images a second, {loaded / held:.0%} of {held:,.0f} from memory.")


if __name__ == "__main__":
    main()
