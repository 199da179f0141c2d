"""A kind of job that does what a test tells it: wait, checkpoint, fail, crash or publish."""

import os
import shutil
import time
from pathlib import Path
from typing import Literal

from palmforge.resources import DatasetInfo
from palmforge.shards import Sample
from palmforge.specs.base import Spec
from palmforge_models.card import DONORS, read_card
from palmforge_models.errors import DivergedError
from palmforge_models.starters import STARTERS
from palmforge_workers.kinds.shared.publish import add_shards, publish_dataset, publish_model, publish_report
from palmforge_workers.runtime.context import Stopped
from palmforge_workers.runtime.kind import Kind

REAL = {"synthetic": False, "region": "roi", "size": 32, "channels": 1, "image_format": "png"}


class ScriptedSpec(Spec):
    # Count steps until this file exists, and checkpoint the count when told to stop.
    until: str | None = None
    # Fail in this way, until the attempt with this number.
    fault: Literal["error", "diverge", "crash", "hang"] | None = None
    good_attempt: int = 1000
    checkpoint: bool = False
    gives_way: bool = False
    make: Literal["dataset", "model", "report"] | None = None
    dataset: str | None = None
    upload: str | None = None


def admit(spec, catalog):
    if spec.dataset:
        catalog.dataset(spec.dataset)
    if spec.upload:
        catalog.upload(spec.upload)
    return spec


def run(spec, context):
    saved = context.load_checkpoint()
    first = step = int(saved.read_text()) if saved else 0

    def checkpoint(step):
        (context.scratch / "step").write_text(str(step))
        context.save_checkpoint(context.scratch / "step")

    if spec.checkpoint:
        checkpoint(step + 1)
    context.save_file("notes/attempt.json", b"%d" % context.claim.attempt)
    while spec.until and not Path(spec.until).exists():
        step += 1
        context.progress(step, 10**6, {"loss": [1.5, float("nan")], "attempt": context.claim.attempt})
        if context.should_stop() or (spec.gives_way and context.others_waiting()):
            checkpoint(step)
            raise Stopped
        time.sleep(0.05)
    if spec.fault and context.claim.attempt < spec.good_attempt:
        _fail(spec.fault)
    if spec.make:
        _make(spec, context)
    read = [sample.key for sample in context.samples(spec.dataset)] if spec.dataset else None
    return {"resumed_at": first, "attempt": context.claim.attempt, "read": read}


def _fail(fault):
    if fault == "crash":
        os._exit(9)
    if fault == "hang":
        time.sleep(600)
    raise DivergedError("The loss is NaN.") if fault == "diverge" else RuntimeError("The kettle broke.")


def _make(spec, context):
    if spec.make == "dataset":
        shards = add_shards(context, (Sample(n // 2, n % 2, b"palm", "png") for n in range(6)), shard_size=4)
        publish_dataset(context, DatasetInfo(**REAL, identities=3, samples=6), shards)
    elif spec.make == "report":
        publish_report(context, spec.dataset, {"score": 1})
    else:
        folder = Path(shutil.copytree(STARTERS["starter-rpg"], context.scratch / "model"))
        read_card(folder).model_copy(update={"real_donors": 3}).write(folder)
        (folder / DONORS).write_bytes(b"private")
        publish_model(context, folder, "mine", [spec.dataset])


KIND = Kind("scripted", "Do as a test says", "training", ScriptedSpec, admit, run)
