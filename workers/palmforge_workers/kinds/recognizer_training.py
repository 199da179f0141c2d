"""Trains or fine-tunes an ArcFace recogniser."""

from palmforge.errors import InvalidRequestError
from palmforge.specs.training import RecognizerTrainingSpec
from palmforge.specs.variation import plain
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.presets import (
    BACKBONES,
    DEFAULT_BACKBONE,
    MOST_REAL_SHARE,
    PAPER_NETWORK,
    PAPERS,
    paper_schedule,
    real_share,
    recognizer_preset,
)
from palmforge_workers.kinds.shared.parts import inherit, select_parts
from palmforge_workers.kinds.shared.selection import Selection, require_identities
from palmforge_workers.kinds.shared.training import fill, schedule_of, train, trainable_card
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def _images(selection: Selection) -> int:
    dataset = selection.dataset
    each = dataset.samples / (dataset.identities + dataset.unlabelled)
    return round(selection.palms * min(each, selection.subset.samples_per_identity or each))


def admit(spec: RecognizerTrainingSpec, catalog: Catalog) -> RecognizerTrainingSpec:
    if spec.model:
        card = trainable_card(catalog, spec.model)
        spec = inherit(
            spec,
            spec.model,
            backbone=card.backbone,
            size=card.size,
            channels=card.channels,
            region=card.region,
        )
    paper = PAPERS.get(spec.preset)
    # Grey is what every dataset can give, and skin colour says more about the camera than the person.
    network = PAPER_NETWORK if paper else {"backbone": DEFAULT_BACKBONE, "size": 128}
    spec = fill(spec, **network, channels=1, region="roi")
    assert spec.backbone and spec.region
    backbone = spec.backbone
    if backbone not in BACKBONES:
        raise InvalidRequestError(f"backbone: {backbone!r} is none of {', '.join(BACKBONES)}.")
    selections = select_parts(catalog, spec.datasets)
    require_identities(selections, "A recogniser")
    for selection in selections:
        selection.require_region(spec.region)
    synthetic = {selection.dataset.synthetic for selection in selections}
    if len(synthetic) > 1:
        real = sum(selection.palms for selection in selections if not selection.dataset.synthetic)
        spec = fill(spec, real_share=real_share(real, sum(selection.palms for selection in selections)))
    elif spec.real_share not in (None, MOST_REAL_SHARE):
        raise InvalidRequestError("`real_share` applies only to a mix of real and synthetic datasets.")
    if spec.whiten_on_real and (False not in synthetic or BACKBONES[backbone].loss == "centres"):
        raise InvalidRequestError("`whiten_on_real` needs real palms, and a backbone with a whitening.")
    if paper:
        images = sum(map(_images, selections))
        spec = fill(spec, **paper_schedule(paper, images, spec.batch_size or 128, synthetic == {True}))
    preset = recognizer_preset(spec.preset, backbone, fine_tuning=spec.model is not None)
    return spec.parse(dict(fill(spec, **preset, augmentation="phone", border_cutout=0)))


def configure(spec: RecognizerTrainingSpec, context: Context) -> RecognizerConfig:
    """What an admitted spec trains."""
    assert spec.backbone and spec.margin is not None and spec.scale
    return RecognizerConfig(
        backbone=spec.backbone,
        **schedule_of(spec),
        margin=spec.margin,
        scale=spec.scale,
        real_share=spec.real_share or MOST_REAL_SHARE,
        border_cutout=spec.border_cutout or 0,
        augmentation=plain(spec.augmentation or "phone"),
        whiten_on_real=spec.whiten_on_real,
        start_from=context.model_folder(spec.model) if spec.model else None,
    )


def run(spec: RecognizerTrainingSpec, context: Context) -> None:
    parents = [spec.model] if spec.model else []
    train(context, spec, configure(spec, context), select_parts(context, spec.datasets), parents)


KIND = Kind(
    "recognizer-training", "Train an ArcFace recogniser", "training", RecognizerTrainingSpec, admit, run
)
