"""Reads the selected samples of several datasets into one set, with one label a palm."""

import tempfile
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from palmforge.errors import InvalidRequestError
from palmforge.meta import SampleMeta
from palmforge.shards import UNLABELLED, Sample
from palmforge_models.card import Region
from palmforge_models.lineage import Lineage
from palmforge_models.palms import Palm, Palms, pack_palms
from palmforge_workers.kinds.shared.lineages import fingerprinted, lineage_of
from palmforge_workers.kinds.shared.selection import Selection
from palmforge_workers.runtime.context import Context


@dataclass(frozen=True)
class Gathered:
    palms: Palms
    shown: Lineage
    """Exactly whom the images show."""
    numbers: np.ndarray
    """Each image's identity and sample number in its own dataset."""
    sources: np.ndarray
    """Which of the selections each image came from."""
    metas: list[SampleMeta]
    """Each image's labels, if they were asked for."""


class _Labels:
    """Numbers palms by their names. Two names that share a real image are one palm."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._parents: list[int] = []

    def number(self, name: str) -> int:
        if name and name not in self._numbers:
            self._numbers[name] = len(self._parents)
            self._parents.append(len(self._parents))
        return self._numbers.get(name, UNLABELLED)

    def join(self, first: int, second: int) -> None:
        self._parents[self._root(first)] = self._root(second)

    def dense(self) -> np.ndarray:
        """The final label of each number. The last entry keeps the unlabelled so."""
        roots = [self._root(number) for number in range(len(self._parents))]
        return np.r_[np.unique(roots, return_inverse=True)[1], UNLABELLED]

    def ranks(self) -> np.ndarray:
        """Like `dense`, but in the order of the names, with 2 before 10."""
        names = sorted(self._numbers, key=lambda name: (len(name), name))
        return np.r_[np.argsort([self._numbers[name] for name in names]), UNLABELLED]

    def _root(self, number: int) -> int:
        while self._parents[number] != number:
            number = self._parents[number]
        return number


def gather(
    context: Context, selections: Sequence[Selection], region: Region, labelled: bool, keep_meta: bool = False
) -> Gathered:
    """With `labelled`, photos that have no identity are left out. A real image is taken only once."""
    palms, people, sessions = _Labels(), _Labels(), _Labels()
    label_of_image: dict[str, int] = {}
    photos: list[SampleMeta] = []
    metas: list[SampleMeta] = []
    numbers, sources = array("i"), array("i")

    def is_new(sample: Sample, label: int) -> bool:
        digest = sample.meta["digest"]
        photos.append(fingerprinted(sample))
        if digest in label_of_image:
            if labelled:
                palms.join(label, label_of_image[digest])
            return False
        label_of_image[digest] = label
        return True

    def read(source: int, selection: Selection) -> Iterator[Palm]:
        dataset = selection.dataset
        for sample in context.samples(dataset.id):
            meta = sample.meta
            if not selection.holds(sample) or (labelled and sample.identity == UNLABELLED):
                continue
            label = palms.number(meta["palm"])
            if dataset.synthetic or is_new(sample, label):
                numbers.extend((sample.identity, sample.sample))
                sources.append(source)
                if keep_meta:
                    metas.append(meta)
                yield Palm(
                    sample.extras.get("frame.jpg", sample.image) if region == "hand" else sample.image,
                    label,
                    people.number(meta.get("person", meta.get("subject", meta["palm"]))),
                    sessions.number(meta.get("session", "")),
                    real=not dataset.synthetic,
                    flipped=meta.get("flipped", False),
                    # An imported hand comes with its palm region already cut out.
                    crop_to_palm=dataset.synthetic and region != dataset.region,
                )

    context.progress(0, details={"stage": "reading"})
    folder = Path(tempfile.mkdtemp(prefix="palms-", dir=context.scratch))
    packed = pack_palms((palm for each in enumerate(selections) for palm in read(*each)), folder)
    if not len(packed):
        raise InvalidRequestError(f"The selection holds no {'labelled ' * labelled}images.")
    packed.relabel(identity=palms.dense(), session=sessions.ranks())
    seeds = sorted({seed for selection in selections for seed in selection.shown.seeds})
    shown = lineage_of(photos) | Lineage(seeds=seeds)
    return Gathered(packed, shown, np.array(numbers).reshape(-1, 2), np.array(sources), metas)
