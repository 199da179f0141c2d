"""What a synthesis job is refused for, and the defaults that it is given."""

from pydantic import ValidationError

from palmforge.errors import InvalidRequestError, explain
from palmforge.shuffle import WINDOW
from palmforge.specs.synthesis import SynthesisSpec
from palmforge_models.methods import METHODS
from palmforge_workers.runtime.catalog import Catalog

MAX_SHARDS = 50_000
_OWN_FIELDS = {"identities", "name", "extend"}


def admit[S: SynthesisSpec](spec: S, catalog: Catalog) -> S:
    if spec.extend:
        spec = _extending(spec, spec.extend, catalog)
    if spec.model and "method" not in spec.model_fields_set:
        spec = spec.model_copy(update={"method": catalog.card(spec.model).method or spec.method})
    method = METHODS.get(spec.method)
    if method is None:
        raise InvalidRequestError(f"Unknown method {spec.method!r}. The methods are {', '.join(METHODS)}.")
    if spec.images > (most := catalog.settings.max_images):
        raise InvalidRequestError(
            f"identities × samples_per_identity is {spec.images:,} images, and the limit is {most:,}."
        )
    try:
        options = method.Options.model_validate(spec.options)
    except ValidationError as error:
        raise InvalidRequestError(explain(error.errors(), prefix="options.")) from None
    model = spec.model or method.starter
    method.check(catalog.card(model) if model else None, options, spec.identities)
    # Whole windows where they fit, so that no two workers paint the same identity.
    span = WINDOW * spec.samples_per_identity
    shard_size = spec.shard_size or min(span * -(-1000 // span), 10_000)
    if spec.images > MAX_SHARDS * shard_size:
        raise InvalidRequestError(f"A dataset holds at most {MAX_SHARDS:,} shards. Raise shard_size.")
    return spec.model_copy(
        update={"model": model, "options": options.model_dump(mode="json"), "shard_size": shard_size}
    )


def _extending[S: SynthesisSpec](spec: S, dataset_id: str, catalog: Catalog) -> S:
    """The spec, with the settings of the dataset that it extends."""
    base = catalog.dataset(dataset_id)
    if not base.synthetic:
        raise InvalidRequestError(f"extend: dataset {base.id} is an import, and only synthesis extends.")
    if base.window != WINDOW or (base.model and catalog.model(base.model.id).digest != base.model.digest):
        raise InvalidRequestError(
            f"extend: dataset {base.id} was made by another release, whose images differ. Make it afresh."
        )
    if spec.identities <= base.identities:
        raise InvalidRequestError(f"identities: dataset {base.id} has {base.identities:,}. Ask for more.")
    kept = {name: value for name, value in base.spec.items() if name not in _OWN_FIELDS}
    given = spec.model_dump(mode="json", include=spec.model_fields_set)
    given["options"] = kept["options"] | spec.options
    for name, value in kept.items():
        if given.get(name, value) != value:
            raise InvalidRequestError(f"{name}: dataset {base.id} has {value!r}, which extending it keeps.")
    return spec.parse(given | kept)
