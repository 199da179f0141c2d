"""The project's records of who is in what: the overlap check, and keeping a person on one side of a split."""

from collections.abc import Callable, Iterable

import numpy as np

from palmforge.errors import InvalidRequestError
from palmforge.manifest import LINEAGE
from palmforge.meta import SampleMeta, person_key
from palmforge.resources import DatasetInfo
from palmforge.shards import Sample
from palmforge.splits import place_people
from palmforge_models.fingerprints import fingerprint
from palmforge_models.lineage import Lineage
from palmforge_workers.runtime.catalog import Catalog


def lineage_of(metas: Iterable[SampleMeta]) -> Lineage:
    """Whom these imported photos show."""
    return Lineage.of((person_key(meta), meta["digest"], meta.get("fingerprint", "")) for meta in metas)


def fingerprinted(sample: Sample) -> SampleMeta:
    """An imported photo's labels, with the fingerprint that release 0.1 did not store."""
    if "fingerprint" in sample.meta:
        return sample.meta
    import cv2

    crop = cv2.imdecode(np.frombuffer(sample.image, np.uint8), cv2.IMREAD_COLOR)
    if crop is None:
        raise InvalidRequestError(f"The image {sample.key} cannot be decoded.")
    return {**sample.meta, "fingerprint": fingerprint(crop)}


def dataset_lineage(catalog: Catalog, dataset_id: str) -> Lineage:
    """Whom an import shows, or whom a synthetic dataset's generator saw."""
    return Lineage.parse(catalog.dataset_file(dataset_id, LINEAGE))


def model_lineage(catalog: Catalog, model_id: str) -> Lineage:
    return Lineage.parse(catalog.model_file(model_id, LINEAGE))


def graph_lineage(catalog: Catalog, digest: str) -> Lineage:
    """What the project knows of an ONNX file, under any id. So a download that comes back is recognised."""
    lineage = Lineage()
    for model in catalog.every_model(digest=digest):
        lineage |= model_lineage(catalog, model.id)
    return lineage


def ancestry(catalog: Catalog, dataset: DatasetInfo) -> Lineage:
    """Whom the generator behind a dataset saw, as far as the project knows that generator."""
    return graph_lineage(catalog, dataset.model.digest) if dataset.model else Lineage()


def recorded_places(catalog: Catalog, dataset_id: str, lineage: Lineage) -> dict[str, float]:
    """An import of release 0.1 has none on record, and splits by its own images alone."""
    return catalog.manifest(dataset_id).places or place_people(lineage.people)


def new_places(catalog: Catalog, lineage: Lineage) -> dict[str, float]:
    """The places of a new import's people. One whom an earlier import holds stands where they did there."""
    settled: dict[str, float] = {}
    for dataset in catalog.every_dataset():  # Newest first, so that the oldest has the last word.
        if not dataset.synthetic and (earlier := catalog.readable_file(dataset.id, LINEAGE)):
            theirs = Lineage.parse(earlier)
            if twins := lineage.twins_in(theirs):
                places = recorded_places(catalog, dataset.id, theirs)
                settled |= {person: places[twin] for person, twin in twins.items()}
    return place_people(lineage.people, settled)


def refuse_overlap(
    catalog: Catalog,
    model_id: str,
    tested: Lineage,
    *,
    by_image: bool = False,
    samples: Callable[[str], Iterable[Sample]] | None = None,
) -> None:
    """Stop a test on what the model has seen: the same people, or `by_image` the same images.

    A running job passes `samples`, through which a model with no fingerprints on record gets them.
    """
    trained = model_lineage(catalog, model_id)
    if samples and (unprinted := trained.only(trained.people.keys() - trained.prints.keys())).people:
        trained |= _traced(catalog, unprinted, samples)
    advice = "Test on other people, or train on an open-set protocol's subset."
    if by_image and tested.shares_images_with(trained):
        seen = "the very images to be tested"
        advice = "Train on the subset of the closed-set protocol and a fold, and test on that fold."
    elif not by_image and (people := tested.people_seen_by(trained)):
        seen = f"{len(people)} of the {len(tested.people)} people to be tested"
    elif any(_same_palms(seed, other, by_image) for seed in tested.seeds for other in trained.seeds):
        seen = "synthetic identities of the same seed"
    else:
        return
    raise InvalidRequestError(
        f"Model {model_id}, or the generator behind its data, was trained on {seen}, so the scores would "
        f"flatter it. {advice}",
        code="training_overlap",
    )


def _same_palms(tested: str, trained: str, by_image: bool) -> bool:
    """A seed may end in `#<side>-<fold>`. Only the two sides of one fold have no image in common."""
    if by_image and "#test" in tested and trained == tested.replace("#test", "#train"):
        return False
    return tested.partition("#")[0] == trained.partition("#")[0]


def _traced(catalog: Catalog, wanted: Lineage, samples: Callable[[str], Iterable[Sample]]) -> Lineage:
    """The fingerprints of these images, from the imports that still hold them."""
    digests = {digest for images in wanted.people.values() for digest in images}
    return lineage_of(
        fingerprinted(sample)
        for dataset in catalog.every_dataset()
        if not dataset.synthetic
        and wanted.twins_in(Lineage.parse(catalog.readable_file(dataset.id, LINEAGE)))
        for sample in samples(dataset.id)
        if sample.meta["digest"] in digests
    )
