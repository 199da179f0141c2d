"""What both kinds of training job do: run the trainer, keep its checkpoints, and publish its model."""

import functools
import operator
import shutil
from collections.abc import Sequence
from typing import Any

from palmforge.errors import InvalidRequestError
from palmforge.specs.training import GeneratorTrainingSpec, RecognizerTrainingSpec, TrainingSpec
from palmforge_models.card import LINEAGE, WEIGHTS, ModelCard
from palmforge_models.checkup import examine
from palmforge_models.errors import DeviceError
from palmforge_models.training.config import (
    CHECKPOINT,
    MODEL,
    SHEET,
    GeneratorConfig,
    Progress,
    RecognizerConfig,
    Run,
    Schedule,
)
from palmforge_models.training.launch import launch, require_torch
from palmforge_workers.kinds.shared.gathering import gather
from palmforge_workers.kinds.shared.lineages import model_lineage
from palmforge_workers.kinds.shared.publish import publish_model
from palmforge_workers.kinds.shared.selection import Selection, recognizer_card
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context, Stopped


def fill[S: TrainingSpec](spec: S, **defaults: Any) -> S:
    """Set the fields that the user left out."""
    return spec.model_copy(
        update={name: value for name, value in defaults.items() if getattr(spec, name) is None}
    )


def schedule_of(spec: GeneratorTrainingSpec | RecognizerTrainingSpec) -> dict[str, Any]:
    """The settings of an admitted spec that both kinds of configuration have."""
    assert spec.steps and spec.batch_size and spec.size and spec.channels and spec.region
    schedule = Schedule(
        steps=spec.steps,
        batch_size=spec.batch_size,
        learning_rate=spec.learning_rate,
        seed=spec.seed,
        mixed_precision=spec.mixed_precision,
        size=spec.size,
        channels=spec.channels,
        region=spec.region,
    )
    return schedule.model_dump(exclude_unset=True)


def trainable_card(catalog: Catalog, model_id: str) -> ModelCard:
    """The card of a recogniser that torch can load."""
    card = recognizer_card(catalog, model_id)
    if card.backbone is None or WEIGHTS not in {file.name for file in catalog.model(model_id).files}:
        raise InvalidRequestError(f"Training needs model {model_id} to name its backbone and hold {WEIGHTS}.")
    return card


def train(
    context: Context,
    spec: TrainingSpec,
    config: GeneratorConfig | RecognizerConfig,
    selections: Sequence[Selection],
    parents: Sequence[str] = (),
) -> None:
    """The model inherits the terms and lineage of its data, and of the `parents` that it builds on."""
    require_torch()
    gathered = gather(context, selections, config.region, labelled=config.kind == "recognizer")
    lineage = functools.reduce(operator.or_, (each.ancestry for each in selections), gathered.shown)
    terms = [term for each in selections for term in each.dataset.terms]
    for each in parents:
        lineage |= model_lineage(context, each)
        terms += context.model(each).terms

    folder = context.scratch / "training"
    folder.mkdir()
    if checkpoint := context.load_checkpoint():
        shutil.move(checkpoint, folder / CHECKPOINT)

    def on_progress(progress: Progress) -> None:
        if progress.new_checkpoint:
            context.save_checkpoint(folder / CHECKPOINT)
        if progress.new_sheet:
            context.save_file(SHEET, folder / SHEET)
        sheet = SHEET if (folder / SHEET).exists() else None
        context.progress(
            progress.step, config.steps, {"stage": progress.stage, "curves": progress.curves, "sheet": sheet}
        )

    run = Run(
        config=config.model_copy(update={"terms": list(dict.fromkeys(terms))}),
        palms=gathered.palms.folder,
        folder=folder,
        device=context.device,
        threads=context.threads,
        processes=spec.processes,
        checkpoint_seconds=spec.checkpoint_seconds,
    )
    try:
        # Only the trainer's progress is a sign of life, so one that hangs becomes `stalled`.
        if not launch(run, on_progress, context.stop_wanted):
            raise Stopped
    except DeviceError as error:
        # The trainer's CUDA state has gone with it. If a new process can train, this worker can stay.
        if all(finding.ok for finding in examine("training", "cuda")):
            raise RuntimeError(str(error)) from error
        raise
    (folder / MODEL / LINEAGE).write_bytes(lineage.encode())
    publish_model(context, folder / MODEL, spec.name, (each.dataset.id for each in selections))
