"""Whom a study trains on, and whom it holds back."""

import functools
import operator
from dataclasses import dataclass

from palmforge.errors import InvalidRequestError
from palmforge.specs.study import StudySpec
from palmforge.specs.subsets import DatasetPart
from palmforge_models.lineage import Lineage
from palmforge_workers.kinds.shared.lineages import refuse_overlap
from palmforge_workers.kinds.shared.parts import select_parts
from palmforge_workers.kinds.shared.selection import Selection
from palmforge_workers.kinds.study.arms import Part
from palmforge_workers.runtime.catalog import Catalog

PROTOCOL = "open-set-1:1"
# Every arm is scored twice over on the test images, so of a large import only so many are used.
_IMAGES_A_MINUTE, _MOST_IMAGES, _LEAST_PALMS = 600, 20_000, 60


@dataclass(frozen=True)
class Side:
    parts: list[Part]
    selections: list[Selection]

    @classmethod
    def of(cls, catalog: Catalog, datasets: list[str], **subset: object) -> Side:
        parts = [{"dataset": dataset, "subset": subset or None} for dataset in datasets]
        return cls(parts, select_parts(catalog, [DatasetPart.parse(part) for part in parts]))

    @property
    def shown(self) -> Lineage:
        return functools.reduce(operator.or_, (each.shown for each in self.selections))

    @property
    def palms(self) -> int:
        return sum(each.palms for each in self.selections)

    @property
    def images(self) -> float:
        """About how many."""
        return sum(each.palms * each.dataset.samples / each.dataset.identities for each in self.selections)


def split(spec: StudySpec, catalog: Catalog) -> tuple[Side, Side]:
    """The side to train on, and the side to test on."""
    for dataset in map(catalog.dataset, spec.imports + spec.test_datasets):
        if dataset.synthetic:
            raise InvalidRequestError(f"A study takes real palms, and dataset {dataset.id} is synthetic.")
        if not dataset.identities:
            raise InvalidRequestError(f"A study needs labelled palms, and dataset {dataset.id} has none.")
    tested, half = spec.test_datasets or spec.imports, {} if spec.test_datasets else {"protocol": PROTOCOL}
    other_half = half and half | {"part": "test"}
    trained, held = Side.of(catalog, spec.imports, **half), Side.of(catalog, tested, **other_half)
    most = min(_IMAGES_A_MINUTE * (spec.minutes or 1), _MOST_IMAGES)
    if (share := max(most / held.images, _LEAST_PALMS / held.palms)) < 1:
        held = Side.of(catalog, tested, **other_half, share=share)
    return trained, held


def refuse_unfair(spec: StudySpec, catalog: Catalog, trained: Side, held: Side) -> None:
    """What an evaluation would refuse only once the training is over."""
    if min(trained.palms, held.palms) < 2:
        raise InvalidRequestError(
            f"A study needs two palms to train on and two to test on, not {trained.palms} and {held.palms}."
        )
    if seen := held.shown.people_seen_by(trained.shown):
        raise InvalidRequestError(
            f"{len(seen)} of the {len(held.shown.people)} people to be tested are also among those to be "
            "trained on, so the scores would flatter every model. Leave out the import that repeats them.",
            code="training_overlap",
        )
    if spec.generator:
        if catalog.card(spec.generator).kind != "generator":
            raise InvalidRequestError(f"generator: model {spec.generator} is a recogniser.")
        refuse_overlap(catalog, spec.generator, held.shown)
