"""Trains or fine-tunes a generator on imported palms."""

from palmforge.errors import InvalidRequestError
from palmforge.specs.subsets import DatasetPart
from palmforge.specs.training import GeneratorTrainingSpec
from palmforge_models.card import WEIGHTS
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import Training
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.presets import generator_preset
from palmforge_workers.kinds.shared.parts import inherit, select_parts
from palmforge_workers.kinds.shared.selection import Selection, require_identities
from palmforge_workers.kinds.shared.training import fill, schedule_of, train, trainable_card
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def _selections(spec: GeneratorTrainingSpec, catalog: Catalog) -> list[Selection]:
    if bool(spec.dataset) == bool(spec.datasets):
        raise InvalidRequestError("Name one import in `dataset`, or several in `datasets`.")
    if spec.subset and not spec.dataset:
        raise InvalidRequestError("`subset` goes with `dataset`. Give each of `datasets` its own.")
    parts = [DatasetPart(dataset=spec.dataset, subset=spec.subset)] if spec.dataset else spec.datasets
    return select_parts(catalog, parts)


def _fine_tuning(spec: GeneratorTrainingSpec, model_id: str, catalog: Catalog) -> GeneratorTrainingSpec:
    card = catalog.card(model_id)
    if card.kind != "generator" or WEIGHTS not in {file.name for file in catalog.model(model_id).files}:
        raise InvalidRequestError(
            f"Fine-tuning needs model {model_id} to be a generator that holds {WEIGHTS}."
        )
    width = {"width": card.training.get("width")} if card.recipe == "paper" else {}
    shape = {"size": card.size, "channels": card.channels, "region": card.region}
    return inherit(spec, model_id, method=card.method, recipe=card.recipe, **shape, **width)


def _recipe(spec: GeneratorTrainingSpec, catalog: Catalog) -> Training:
    """Refuses the fields that the recipe would ignore."""
    assert spec.method and spec.recipe
    trainable = [name for name, method in METHODS.items() if spec.recipe in method.recipes]
    if spec.method not in trainable:
        raise InvalidRequestError(f"method: the {spec.recipe} recipe trains {' or '.join(trainable)}.")
    method = METHODS[spec.method]
    recipe = method.recipes[spec.recipe]
    if spec.width and not recipe.width:
        raise InvalidRequestError("`width` applies to the paper recipes only.")
    if not recipe.identity and (spec.identity_weight or spec.recognizer):
        raise InvalidRequestError(
            "This recipe has no identity loss: leave out `identity_weight` and `recognizer`."
        )
    if spec.recognizer and spec.identity_weight == 0:
        raise InvalidRequestError("An `identity_weight` of 0 needs no `recognizer`.")
    if not spec.keep_donors and not method.takes_donors:
        raise InvalidRequestError(f"`keep_donors` does not apply: {spec.method} keeps no real textures.")
    if spec.skin and not recipe.learnt_palms:
        raise InvalidRequestError("`skin` applies to the default recipes of rpg and canny2palm only.")
    if spec.skin and catalog.card(spec.skin).method != "diffusion":
        raise InvalidRequestError(f"skin: model {spec.skin} is not a diffusion model.")
    return recipe


def admit(spec: GeneratorTrainingSpec, catalog: Catalog) -> GeneratorTrainingSpec:
    if spec.model:
        spec = _fine_tuning(spec, spec.model, catalog)
    spec = fill(spec, method="diffusion", recipe="default")
    recipe, selections = _recipe(spec, catalog), _selections(spec, catalog)
    datasets = [selection.dataset for selection in selections]
    whole_hands = all(dataset.region == "hand" for dataset in datasets)
    spec = fill(
        spec, region="hand" if whole_hands else "roi", channels=min(each.channels for each in datasets)
    )
    assert spec.region
    sizes = []
    for selection, dataset in zip(selections, datasets, strict=True):
        if not (imported := dataset.importing):
            raise InvalidRequestError(
                f"A generator learns from real palms, and dataset {dataset.id} is synthetic."
            )
        selection.require_region(spec.region)
        sizes.append(imported.frame_size if spec.region == "hand" else dataset.size)

    palms = sum(selection.palms for selection in selections)
    preset = generator_preset(spec.preset, recipe, palms, spec.batch_size, fine_tuning=bool(spec.model))
    spec = fill(spec, size=256 if min(sizes) >= 256 else 128, **preset)
    assert spec.steps and spec.batch_size
    if spec.steps > (most := recipe.most_steps(palms, spec.batch_size)):
        raise InvalidRequestError(
            f"In {spec.steps:,} steps of {spec.batch_size}, a {spec.method} model could learn its "
            f"{palms:,} palms by heart. Train for at most {most:,}, or on more palms."
        )
    if spec.recognizer:
        if trainable_card(catalog, spec.recognizer).region != "roi":
            raise InvalidRequestError("The identity loss needs a recogniser of palm crops.")
    elif spec.identity_weight:
        require_identities(selections, "Unless `recognizer` names one, the identity loss's recogniser")
    return spec


def run(spec: GeneratorTrainingSpec, context: Context) -> None:
    assert spec.method and spec.recipe
    parents = {name: context.model_folder(name) for name in (spec.model, spec.recognizer, spec.skin) if name}
    config = GeneratorConfig(
        method=spec.method,
        recipe=spec.recipe,
        **schedule_of(spec),
        width=spec.width or GeneratorConfig.model_fields["width"].default,
        identity_weight=spec.identity_weight,
        keep_donors=spec.keep_donors,
        start_from=parents.get(spec.model or ""),
        recognizer=parents.get(spec.recognizer or ""),
        skin=parents.get(spec.skin or ""),
    )
    train(context, spec, config, _selections(spec, context), list(parents))


KIND = Kind(
    "generator-training", "Train a generator on real palms", "training", GeneratorTrainingSpec, admit, run
)
