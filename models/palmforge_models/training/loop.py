"""The one training loop.

A step's batch and noise follow from (seed, step, rank) alone, so a checkpoint needs no random state and a
resumed run retraces an unbroken one.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch
from torch import distributed, nn
from torch.utils.data import DataLoader, Dataset

from palmforge_models.errors import DivergedError
from palmforge_models.seeds import Rng, stream
from palmforge_models.training.checkpoint import Curves, fits, load_checkpoint, save_checkpoint
from palmforge_models.training.config import CHECKPOINT, SHEET, Progress, Schedule
from palmforge_models.training.steps import Batch, Phase, Stepper, has_bfloat16

_CURVE_POINTS = 100


class Objective(Protocol):
    """What is trained."""

    phases: list[Phase]

    def batch(self, rng: Rng, count: int) -> dict[str, np.ndarray]: ...

    def rate_share(self, done: float) -> float:
        """The share of the full learning rate to use when this share of the steps is done."""

    def sheet(self) -> bytes | None:
        """A picture of how training stands."""

    def export(self, folder: Path) -> None:
        """Write the finished model."""


@dataclass(frozen=True)
class Watcher:
    report: Callable[[Progress], None] = lambda progress: None
    should_stop: Callable[[], bool] = lambda: False
    checkpoint_seconds: float = 60


def _rank_and_world() -> tuple[int, int]:
    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


class _Steps(Dataset[dict[str, np.ndarray]]):
    def __init__(self, objective: Objective, schedule: Schedule) -> None:
        self.rank, world = _rank_and_world()
        self.objective, self.seed, self.count = objective, schedule.seed, max(2, schedule.batch_size // world)

    def __getitem__(self, step: int) -> dict[str, np.ndarray]:
        return self.objective.batch(stream("batch", self.seed, step, self.rank), self.count)


def batches(
    objective: Objective, schedule: Schedule, first: int, device: torch.device, loaders: int = 0
) -> Iterator[Batch]:
    """So many loader processes work ahead. They are forked, since an objective cannot be pickled."""
    loader = DataLoader(
        _Steps(objective, schedule),
        batch_size=None,
        sampler=range(first, schedule.steps),
        num_workers=loaders,
        multiprocessing_context="fork" if loaders else None,
        pin_memory=device.type == "cuda",
    )
    for batch in loader:
        yield {name: values.to(device, non_blocking=True) for name, values in batch.items()}


def train(
    objective: Objective,
    schedule: Schedule,
    folder: Path,
    device: torch.device,
    watcher: Watcher,
    loaders: int = 0,
) -> bool:
    """Go on from the checkpoint in `folder`, if there is one. False: stopped early, checkpoint written."""
    rank, world = _rank_and_world()
    modules = [phase.losses.to(device, memory_format=torch.channels_last) for phase in objective.phases]  # type: ignore[call-overload]
    optimizers = [phase.optimizer for phase in objective.phases]
    curves: Curves = []
    step = 0
    if fits(folder / CHECKPOINT, modules):
        step, curves = load_checkpoint(folder / CHECKPOINT, modules, optimizers)
    phases = [
        Phase(nn.parallel.DistributedDataParallel(losses) if world > 1 else losses, optimizer)
        for losses, optimizer in objective.phases
    ]
    take_step = Stepper(phases, device, schedule.mixed_precision and has_bfloat16(device))
    totals: Counter[str] = Counter()
    summed, saved_at = 0, time.monotonic()

    for batch in batches(objective, schedule, step, device, loaders):
        torch.manual_seed(int(stream("noise", schedule.seed, step, rank).integers(2**63)))
        for group in (group for optimizer in optimizers for group in optimizer.param_groups):
            group["lr"] = group.setdefault("full_lr", group["lr"]) * objective.rate_share(
                (step + 0.5) / schedule.steps
            )
        terms = take_step(batch)
        step += 1

        # Ranks pool their losses and their wish to stop, so that all of them leave on the same step.
        pooled = torch.stack([*terms.values(), torch.tensor(float(watcher.should_stop()), device=device)])
        if world > 1:
            distributed.all_reduce(pooled)
        *values, stop = (pooled / world).tolist()
        for name, value in zip(terms, values, strict=True):
            if not np.isfinite(value):
                raise DivergedError(
                    f"The {name} loss became {value} at step {step}. Lower the learning rate."
                )
            totals[name] += value
        summed += 1
        if step % -(-schedule.steps // _CURVE_POINTS) == 0 or step == schedule.steps:
            curves.append({"step": step} | {name: round(total / summed, 5) for name, total in totals.items()})
            totals, summed = Counter(), 0

        stop = stop and step < schedule.steps
        if rank == 0:
            due = stop or time.monotonic() - saved_at >= watcher.checkpoint_seconds
            if due:
                save_checkpoint(folder / CHECKPOINT, modules, optimizers, step, curves)
                saved_at = time.monotonic()
            drawn = (due or step % -(-schedule.steps // 10) == 0 or step == schedule.steps) and _draw(
                objective, folder
            )
            watcher.report(Progress(step=step, curves=curves, new_checkpoint=bool(due), new_sheet=drawn))
        if stop:
            return False
    return True


def _draw(objective: Objective, folder: Path) -> bool:
    sheet = objective.sheet()
    if sheet:
        (folder / f"{SHEET}.partial").write_bytes(sheet)
        (folder / f"{SHEET}.partial").replace(folder / SHEET)
    return bool(sheet)
