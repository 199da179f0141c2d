"""What one rank of a training run does. Rank 0 also reports and exports."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import torch
from torch import distributed

from palmforge_models.errors import InputError
from palmforge_models.machine import allowed_cores
from palmforge_models.palms import Palms
from palmforge_models.training.checkpoint import fits
from palmforge_models.training.config import (
    CHECKPOINT,
    MODEL,
    GeneratorConfig,
    Progress,
    RecognizerConfig,
    Run,
)
from palmforge_models.training.devices import choose_device, loader_count
from palmforge_models.training.launch import TRANSIENT
from palmforge_models.training.loop import Objective, Watcher, train
from palmforge_models.training.objectives import build_objective
from palmforge_models.training.presets import recognizer_preset

if TYPE_CHECKING:
    from palmforge_models.training.process import Team

_REPORT_SECONDS = 0.25


def _reporter(say: Callable[[str], None]) -> Callable[[Progress], None]:
    last = 0.0

    def report(progress: Progress) -> None:
        nonlocal last
        closes_a_point = bool(progress.curves) and progress.curves[-1]["step"] == progress.step
        if (
            progress.new_checkpoint
            or progress.new_sheet
            or closes_a_point
            or time.monotonic() > last + _REPORT_SECONDS
        ):
            last = time.monotonic()
            say(progress.model_dump_json())

    return report


def _objective(config: GeneratorConfig | RecognizerConfig, palms: Palms) -> Objective:
    torch.manual_seed(config.seed)
    return build_objective(config, palms)


@dataclass(frozen=True)
class _Trainer:
    device: torch.device
    watcher: Watcher
    loaders: int

    def finish(self, config: GeneratorConfig | RecognizerConfig, palms: Palms, folder: Path) -> bool:
        """Train and export. False if stopped first."""
        objective = _objective(config, palms)
        if not train(objective, config, folder, self.device, self.watcher, self.loaders):
            return False
        if not distributed.is_initialized() or distributed.get_rank() == 0:
            shutil.rmtree(folder / "exporting", ignore_errors=True)
            (folder / "exporting").mkdir()
            objective.export(folder / "exporting")
            (folder / "exporting").rename(folder / MODEL)
        if distributed.is_initialized():
            distributed.barrier()
        return True


def _with_own_recognizer(config: GeneratorConfig, run: Run, trainer: _Trainer) -> GeneratorConfig | None:
    """Train the identity loss's recogniser on the same palms. None if stopped."""
    palms = Palms(run.palms)
    palms = palms.select(palms.rows["identity"] >= 0)
    palms.rows["crop_to_palm"] = config.region == "hand"
    waiting = Progress(stage="training the identity loss's recogniser", step=0, curves=[])
    quiet = replace(trainer.watcher, report=lambda progress: trainer.watcher.report(waiting))

    def after(steps: int, name: str) -> GeneratorConfig | None:
        preset = recognizer_preset("standard", "small", fine_tuning=False)
        own = RecognizerConfig.model_validate(
            preset | {"steps": steps, "seed": config.seed, "backbone": "small"}
        )
        folder = run.folder / TRANSIENT / name
        folder.mkdir(exist_ok=True)
        finished = replace(trainer, watcher=quiet).finish(own, palms, folder)
        return config.model_copy(update={"recognizer": folder / MODEL}) if finished else None

    # A generator's checkpoint holds the recogniser's weights, so a resumed run needs only its shape.
    if (run.folder / CHECKPOINT).exists() and (shaped := after(1, "shape")):
        modules = [phase.losses for phase in _objective(shaped, Palms(run.palms)).phases]
        if fits(run.folder / CHECKPOINT, modules):
            return shaped
    return after(min(config.steps, 1000), "recognizer")


def work(run: Run, rank: int, world: int, team: Team) -> None:
    """`world` is 0 for the first rank, which decides it."""
    device = choose_device(run.device, rank)
    gpus = torch.cuda.device_count() if device.type == "cuda" else 0
    world = world or run.processes or gpus or 1
    if 0 < gpus < world:
        raise InputError(f"{world} processes were requested, and this worker has {gpus} GPUs.")
    if rank == 0:
        team.start_others(run.model_copy(update={"device": device.type}), world)
    cores = run.threads or allowed_cores()
    torch.set_num_threads(max(1, cores // world))
    cv2.setNumThreads(1)
    torch.backends.cudnn.benchmark = bool(gpus)
    if world > 1:
        if sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        meeting = (run.folder / TRANSIENT / "rendezvous").resolve().as_uri()
        distributed.init_process_group("nccl" if gpus else "gloo", meeting, rank=rank, world_size=world)

    watcher = Watcher(_reporter(team.say), team.stop.is_set, run.checkpoint_seconds)
    # On a CPU, loaders would only take cores away.
    trainer = _Trainer(device, watcher, loader_count(cores, world) if gpus else 0)
    config: GeneratorConfig | RecognizerConfig | None = run.config
    if run.config.kind == "generator" and run.config.identity_weight and not run.config.recognizer:
        config = _with_own_recognizer(run.config, run, trainer)
    if config:
        trainer.finish(config, Palms(run.palms), run.folder)
