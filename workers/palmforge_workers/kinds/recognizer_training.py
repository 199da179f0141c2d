"""Trains or fine-tunes an ArcFace recogniser."""

from palmforge.errors import InvalidRequestError
from palmforge.specs.subsets import DatasetPart
from palmforge.specs.training import RecognizerTrainingSpec
from palmforge_models.training.config import RecognizerConfig
from palmforge_models.training.presets import BACKBONES, recognizer_preset
from palmforge_workers.kinds.shared.selection import Selection, require_identities
from palmforge_workers.kinds.shared.training import fill, train, trainable_card
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def _selections(spec: RecognizerTrainingSpec, catalog: Catalog) -> list[Selection]:
    parts = (DatasetPart(dataset=part) if isinstance(part, str) else part for part in spec.datasets)
    return [Selection(catalog, part.dataset, part.subset) for part in parts]


def admit(spec: RecognizerTrainingSpec, catalog: Catalog) -> RecognizerTrainingSpec:
    if spec.model:
        inherited = trainable_card(catalog, spec.model).model_dump(
            include={"backbone", "size", "channels", "region"}
        )
        for name, value in inherited.items():
            if getattr(spec, name) not in (None, value):
                raise InvalidRequestError(f"{name}: model {spec.model} has {value}, which fine-tuning keeps.")
        if inherited["backbone"] not in BACKBONES:
            raise InvalidRequestError(f"Model {spec.model} has a backbone that cannot be trained here.")
        spec = fill(spec, **inherited)
    # Grey is what every dataset can give, and skin colour says more about the camera than the person.
    spec = fill(spec, backbone="dense", size=128, channels=1, region="roi")
    assert spec.backbone and spec.region
    selections = _selections(spec, catalog)
    require_identities(selections, "A recogniser")
    for selection in selections:
        selection.require_region(spec.region)
    return fill(spec, **recognizer_preset(spec.preset, spec.backbone, fine_tuning=spec.model is not None))


def run(spec: RecognizerTrainingSpec, context: Context) -> None:
    settings = spec.model_dump(include=set(RecognizerConfig.model_fields))
    config = RecognizerConfig(**settings, start_from=context.model_folder(spec.model) if spec.model else None)
    train(context, spec, config, _selections(spec, context), parent=spec.model)


KIND = Kind(
    "recognizer-training", "Train an ArcFace recogniser", "training", RecognizerTrainingSpec, admit, run
)
