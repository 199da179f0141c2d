"""Which samples of a dataset a job means. Admission can work this out without reading a shard."""

import math
from collections.abc import Iterable

from palmforge.errors import InvalidRequestError
from palmforge.meta import person_key
from palmforge.shards import Sample
from palmforge.specs.subsets import Subset
from palmforge.splits import Part
from palmforge_models.card import ModelCard, Region
from palmforge_models.lineage import Lineage
from palmforge_models.methods import METHODS
from palmforge_workers.kinds.shared.lineages import dataset_lineage, recorded_places
from palmforge_workers.runtime.catalog import Catalog


class Selection:
    """A dataset and a subset of it.

    `ancestry` is whom the generator behind the images saw, and `shown` is whom the images show.
    """

    def __init__(self, catalog: Catalog, dataset_id: str, subset: Subset | None = None) -> None:
        self.dataset, self.subset = catalog.dataset(dataset_id), subset or Subset()
        stored = dataset_lineage(catalog, self.dataset.id)
        if origin := self.dataset.synthesis:
            self._part = Part(self.dataset, self.subset, {})
            fold = "" if self.subset.fold is None else f"#{self.subset.part}-{self.subset.fold}"
            seed = f"{METHODS[origin.method].family}/{origin.seed}{fold}"
            self.ancestry, self.shown = stored, Lineage(seeds=[seed])
        else:
            self._part = Part(self.dataset, self.subset, recorded_places(catalog, self.dataset.id, stored))
            self.ancestry, self.shown = Lineage(), stored.only(sorted(self._part.people))

    @property
    def palms(self) -> int:
        """About how many it holds. An unlabelled photo counts as one."""
        whole = self.dataset.identities + self.dataset.unlabelled
        return math.ceil(min(whole, self.subset.identities or whole) * self._part.share)

    def holds(self, sample: Sample) -> bool:
        """A caller may have narrowed `shown`."""
        return self._part.holds(sample) and (
            self.dataset.synthetic or person_key(sample.meta) in self.shown.people
        )

    def require_region(self, region: Region) -> None:
        if region == "hand" and self.dataset.region != "hand":
            raise InvalidRequestError(f"Dataset {self.dataset.id} holds palm crops, not whole hands.")


def require_identities(selections: Iterable[Selection], purpose: str) -> None:
    if sum(min(each.dataset.identities, each.subset.identities or 2) for each in selections) < 2:
        raise InvalidRequestError(f"{purpose} needs labelled images of at least two identities.")


def recognizer_card(catalog: Catalog, model_id: str) -> ModelCard:
    card = catalog.card(model_id)
    if card.kind != "recognizer":
        raise InvalidRequestError(f"Model {model_id} is a {card.kind}, and a recogniser is needed.")
    return card
