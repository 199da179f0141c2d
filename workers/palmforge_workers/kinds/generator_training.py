"""Trains a generator on imported palms."""

from palmforge.errors import InvalidRequestError
from palmforge.specs.training import GeneratorTrainingSpec
from palmforge_models.methods import METHODS
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.presets import generator_preset
from palmforge_workers.kinds.shared.selection import Selection, require_identities
from palmforge_workers.kinds.shared.training import fill, train, trainable_card
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def admit(spec: GeneratorTrainingSpec, catalog: Catalog) -> GeneratorTrainingSpec:
    trainable = [name for name, method in METHODS.items() if method.recipes]
    if spec.method not in trainable:
        raise InvalidRequestError(f"method: a generator is trained for {' or '.join(trainable)}.")
    selection = Selection(catalog, spec.dataset, spec.subset)
    dataset, recipe = selection.dataset, METHODS[spec.method].recipes[spec.recipe]
    if dataset.synthetic:
        raise InvalidRequestError(
            f"A generator learns from real palms, and dataset {dataset.id} is synthetic."
        )
    if spec.width and recipe.network == "light":
        raise InvalidRequestError("`width` applies to the paper recipes only.")
    if not recipe.identity and (spec.identity_weight or spec.recognizer):
        raise InvalidRequestError(
            "This recipe has no identity loss: leave out `identity_weight` and `recognizer`."
        )

    spec = fill(spec, region=dataset.region, channels=dataset.channels)
    assert spec.region
    selection.require_region(spec.region)
    source_size = dataset.spec["frame_size"] if spec.region == "hand" else dataset.size
    spec = fill(
        spec,
        size=256 if source_size >= 256 else 128,
        learning_rate=recipe.learning_rate,
        identity_weight=recipe.identity,
        **generator_preset(spec.preset, spec.recipe),
    )
    if spec.recognizer:
        if trainable_card(catalog, spec.recognizer).region != "roi":
            raise InvalidRequestError("The identity loss needs a recogniser of palm crops.")
    elif spec.identity_weight:
        require_identities([selection], "Unless `recognizer` names one, the identity loss's recogniser")
    return spec


def run(spec: GeneratorTrainingSpec, context: Context) -> None:
    settings = spec.model_dump(include=set(GeneratorConfig.model_fields) - {"recognizer"}, exclude_none=True)
    config = GeneratorConfig(
        **settings, recognizer=context.model_folder(spec.recognizer) if spec.recognizer else None
    )
    train(context, spec, config, [Selection(context, spec.dataset, spec.subset)], parent=spec.recognizer)


KIND = Kind(
    "generator-training", "Train a generator on real palms", "training", GeneratorTrainingSpec, admit, run
)
