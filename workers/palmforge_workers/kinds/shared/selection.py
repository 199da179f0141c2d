"""Which samples of a dataset a job means. Admission can work this out without reading a shard."""

import math
from collections.abc import Iterable

from palmforge.errors import InvalidRequestError
from palmforge.shards import UNLABELLED, Sample
from palmforge.specs.subsets import Subset
from palmforge_models.card import LINEAGE, ModelCard, Region
from palmforge_models.lineage import Lineage, person_key
from palmforge_models.methods import METHODS
from palmforge_workers.runtime.catalog import Catalog

FOLDS = 5
_TRAINING_SHARES = {"open-set-1:1": 1 / 2, "open-set-1:3": 1 / 4}


class Selection:
    """A dataset and a subset of it. In a synthetic dataset each identity is a person."""

    def __init__(self, catalog: Catalog, dataset_id: str, subset: Subset | None = None) -> None:
        self.dataset, self.subset = catalog.dataset(dataset_id), subset or Subset()
        stored = Lineage.parse(catalog.dataset_file(dataset_id, LINEAGE))
        # `ancestry` is whom the generator behind the images saw; `shown` is whom the images show.
        if self.dataset.synthetic:
            family = METHODS[self.dataset.spec["method"]].family
            self.ancestry, self.shown = stored, Lineage(seeds=[f"{family}/{self.dataset.spec['seed']}"])
            self._identities = self._narrow(self.dataset.identities)
        else:
            people = stored.ordered_people()
            self.ancestry, self.shown = Lineage(), stored.only(people[n] for n in self._narrow(len(people)))

    def _narrow(self, people: int) -> range:
        chosen = range(people)
        if share := _TRAINING_SHARES.get(self.subset.protocol or ""):
            cut = math.ceil(share * people)
            chosen = chosen[:cut] if self.subset.part == "train" else chosen[cut:]
        chosen = chosen[: math.ceil(round((self.subset.share or 1) * len(chosen), 6))]
        if not chosen:
            raise InvalidRequestError(f"The subset leaves nobody of dataset {self.dataset.id}.")
        return chosen

    def holds(self, sample: Sample) -> bool:
        subset = self.subset
        if subset.identities and not UNLABELLED < sample.identity < subset.identities:
            return False
        if subset.samples_per_identity and sample.sample >= subset.samples_per_identity:
            return False
        if subset.fold is not None and (sample.sample % FOLDS == subset.fold) != (subset.part == "test"):
            return False
        if self.dataset.synthetic:
            return sample.identity in self._identities
        return person_key(sample.meta["person"], sample.meta["digest"]) in self.shown.people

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


def model_lineage(catalog: Catalog, model_id: str) -> Lineage:
    return Lineage.parse(catalog.model_file(model_id, LINEAGE))
