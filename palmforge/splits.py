"""Which samples a subset means. Jobs, exports and `PalmDataset` all ask here, so they agree."""

import math
from collections.abc import Iterable, Mapping, Sequence

from palmforge.errors import InvalidRequestError
from palmforge.manifest import Manifest
from palmforge.meta import person_key
from palmforge.resources import DatasetRecord
from palmforge.shards import UNLABELLED, Sample
from palmforge.specs.subsets import Subset

FOLDS = 5
_TRAINING_SHARES = {"open-set-1:1": 1 / 2, "open-set-1:3": 1 / 4}


def place_people(
    digests: Mapping[str, Sequence[str]], settled: Mapping[str, float] | None = None
) -> dict[str, float]:
    """A place from 0 to 1 for each person. A protocol trains on those below its share.

    People who are `settled` keep theirs. The others fill the gaps evenly, in the order of their images'
    hashes, so that the same photos split alike wherever they are imported.
    """
    settled = settled or {}
    new = sorted(digests.keys() - settled.keys(), key=lambda person: sorted(digests[person]))
    count, taken, slot = len(new) + len(settled), set(), -1
    for rank, place in enumerate(sorted(settled.values())):
        slot = min(max(slot + 1, math.floor(place * count)), len(new) + rank)
        taken.add(slot)
    free = (slot / count for slot in range(count) if slot not in taken)
    places = {**settled, **dict(zip(new, free, strict=True))}
    return {person: places[person] for person in sorted(digests)}


class Part:
    """A subset of a dataset. It keeps or drops a person whole. A synthetic one needs no `places`."""

    def __init__(self, dataset: DatasetRecord, subset: Subset, places: Mapping[str, float]) -> None:
        self._subset, self._synthetic = subset, dataset.synthetic
        people = sorted(places, key=lambda person: (places[person], person))
        self._hands = origin.hands if (origin := dataset.synthesis) else 1
        everyone = chosen = range(
            math.ceil(dataset.identities / self._hands) if dataset.synthetic else len(people)
        )
        if share := _TRAINING_SHARES.get(subset.protocol or ""):
            below = sum(place < share for place in places.values())
            cut = math.ceil(share * len(chosen)) if dataset.synthetic else below
            chosen = chosen[:cut] if subset.part == "train" else chosen[cut:]
        self._chosen = chosen[: math.ceil(round((subset.share or 1) * len(chosen), 6))]
        if not self._chosen:
            raise InvalidRequestError(f"The subset leaves nobody of dataset {dataset.id}.")
        self.share = len(self._chosen) / len(everyone)
        """Of the people."""
        self.people = set() if dataset.synthetic else {people[number] for number in self._chosen}

    def holds(self, sample: Sample) -> bool:
        subset = self._subset
        if subset.identities and not UNLABELLED < sample.identity < subset.identities:
            return False
        if subset.samples_per_identity and sample.sample >= subset.samples_per_identity:
            return False
        if subset.fold is not None and (sample.sample % FOLDS == subset.fold) != (subset.part == "test"):
            return False
        if self._synthetic:
            return sample.identity // self._hands in self._chosen
        return person_key(sample.meta) in self.people


def part_of(manifest: Manifest, subset: Subset, samples: Iterable[Sample]) -> Part:
    """Outside a project. `samples` are read only for an import whose manifest records no places."""
    if manifest.synthetic or manifest.places:
        return Part(manifest, subset, manifest.places)
    digests: dict[str, list[str]] = {}
    for sample in samples:
        digests.setdefault(person_key(sample.meta), []).append(sample.meta["digest"])
    return Part(manifest, subset, place_people(digests))
