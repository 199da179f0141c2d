"""Reading the fields that both kinds of training spec have: lists of datasets, and a model to go on from."""

from collections.abc import Sequence

from palmforge.errors import InvalidRequestError
from palmforge.specs.subsets import DatasetPart
from palmforge.specs.training import TrainingSpec
from palmforge_workers.kinds.shared.selection import Selection
from palmforge_workers.runtime.catalog import Catalog


def select_parts(catalog: Catalog, listed: Sequence[str | DatasetPart]) -> list[Selection]:
    parts = [DatasetPart(dataset=part) if isinstance(part, str) else part for part in listed]
    for place, part in enumerate(parts):
        if part in parts[:place]:
            raise InvalidRequestError(f"datasets: {part.dataset} is listed twice.")
    return [Selection(catalog, part.dataset, part.subset) for part in parts]


def inherit[S: TrainingSpec](spec: S, model_id: str, **kept: object) -> S:
    """Set the fields that fine-tuning cannot change."""
    given = spec.model_dump()
    for name, value in kept.items():
        if given[name] not in (None, value):
            raise InvalidRequestError(f"{name}: model {model_id} has {value}, which fine-tuning keeps.")
    return spec.model_copy(update=kept)
