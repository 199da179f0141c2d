"""A training process, as `launch` starts it. Rank 0 starts the other ranks, reports and exports."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import torch
from torch import distributed

from palmforge_models.errors import DeviceError, ModelError
from palmforge_models.palms import Palms
from palmforge_models.parallel import usable_cores
from palmforge_models.training.config import (
    CHECKPOINT,
    MODEL,
    GeneratorConfig,
    Progress,
    RecognizerConfig,
    Run,
)
from palmforge_models.training.generator.objective import GeneratorObjective
from palmforge_models.training.launch import TRANSIENT, start_process
from palmforge_models.training.loop import Objective, Watcher, train
from palmforge_models.training.presets import recognizer_preset
from palmforge_models.training.recognizer.objective import RecognizerObjective

_REPORT_SECONDS = 0.25


def _listen(stop: threading.Event) -> None:
    while os.read(0, 64):
        stop.set()
    os._exit(1)


def _reporter() -> Callable[[Progress], None]:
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
            print(progress.model_dump_json(), flush=True)

    return report


def _train_and_export(
    config: GeneratorConfig | RecognizerConfig,
    palms: Palms,
    folder: Path,
    device: torch.device,
    watcher: Watcher,
) -> bool:
    torch.manual_seed(config.seed)
    objective: Objective = (
        GeneratorObjective(config, palms)
        if config.kind == "generator"
        else RecognizerObjective(config, palms)
    )
    if not train(objective, config, folder, device, watcher):
        return False
    if not distributed.is_initialized() or distributed.get_rank() == 0:
        (folder / "exporting").mkdir(exist_ok=True)
        objective.export(folder / "exporting")
        (folder / "exporting").rename(folder / MODEL)
    if distributed.is_initialized():
        distributed.barrier()
    return True


def _identity_recognizer(
    config: GeneratorConfig, run: Run, device: torch.device, watcher: Watcher
) -> Path | None:
    """Train the identity loss's recogniser on the same palms. None if stopped."""
    preset = recognizer_preset("standard", "small", fine_tuning=False)
    # A generator's checkpoint holds the recogniser's weights, so a resumed run needs only its shape.
    steps = 1 if (run.folder / CHECKPOINT).exists() else min(config.steps, 1000)
    own = RecognizerConfig.model_validate(preset | {"steps": steps, "seed": config.seed, "backbone": "small"})
    palms = Palms(run.palms)
    palms = palms.select(palms.rows["identity"] >= 0)
    palms.rows["crop_to_palm"] = config.region == "hand"
    folder = run.folder / TRANSIENT
    waiting = Progress(stage="training the identity loss's recogniser", step=0, curves=[])
    quiet = replace(watcher, report=lambda progress: watcher.report(waiting))
    return folder / MODEL if _train_and_export(own, palms, folder, device, quiet) else None


def work(run: Run, rank: int, world: int, should_stop: Callable[[], bool]) -> None:
    gpus = 0 if run.device == "cpu" else torch.cuda.device_count()
    if run.device == "cuda" and not gpus:
        raise DeviceError("CUDA was requested, but torch sees no GPU. Check the driver and torch's build.")
    world = world or run.processes or gpus or 1
    if 0 < gpus < world:
        raise DeviceError(f"{world} processes were requested, and this worker has {gpus} GPUs.")
    others = [start_process(run, other, world, stdout=sys.stderr) for other in range(1, world) if rank == 0]
    device = torch.device("cuda", rank) if gpus else torch.device("cpu")
    torch.set_num_threads(max(1, (run.threads or usable_cores()) // world))
    cv2.setNumThreads(1)
    if gpus:
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    if world > 1:
        if sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        meeting = (run.folder / TRANSIENT / "rendezvous").resolve().as_uri()
        distributed.init_process_group("nccl" if gpus else "gloo", meeting, rank=rank, world_size=world)

    watcher = Watcher(_reporter(), should_stop, run.checkpoint_seconds)
    config = run.config
    if config.kind == "generator" and config.identity_weight and not config.recognizer:
        config = config.model_copy(update={"recognizer": _identity_recognizer(config, run, device, watcher)})
        if not config.recognizer:
            return
    _train_and_export(config, Palms(run.palms), run.folder, device, watcher)
    for other in others:
        other.wait()


def main() -> None:
    stop = threading.Event()
    threading.Thread(target=_listen, args=(stop,), daemon=True).start()
    try:
        work(
            Run.model_validate_json(Path(sys.argv[1]).read_bytes()),
            int(sys.argv[2]),
            int(sys.argv[3]),
            stop.is_set,
        )
    except ModelError as error:
        print(json.dumps({"code": error.code, "error": str(error)}), flush=True)
    os._exit(0)  # Everything is on disk, and tearing torch down takes half a second.


if __name__ == "__main__":
    main()
