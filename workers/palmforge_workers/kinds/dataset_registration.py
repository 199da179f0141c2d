"""Registering a dataset's folder that was made elsewhere. It is copied, checked, and given a new id."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from pydantic import ValidationError

from palmforge.errors import DamagedError, InvalidRequestError, explain
from palmforge.manifest import LINEAGE, MANIFEST, PREVIEW, Manifest, parse_manifest, verify
from palmforge.meta import SampleMeta, person_key
from palmforge.resources import DatasetInfo, ShardFile
from palmforge.shards import UNLABELLED, Sample, read_shard
from palmforge.specs.registration import DatasetRegistrationSpec
from palmforge_models.lineage import Lineage
from palmforge_models.methods import METHODS
from palmforge_workers.kinds.shared.lineages import fingerprinted, lineage_of
from palmforge_workers.kinds.shared.publish import add_shard, publish_dataset
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind

if TYPE_CHECKING:
    from palmforge_workers.kinds.importing.sources import Entry


def admit(spec: DatasetRegistrationSpec, catalog: Catalog) -> DatasetRegistrationSpec:
    catalog.upload(spec.upload)
    return spec


def run(spec: DatasetRegistrationSpec, context: Context) -> None:
    from palmforge_workers.kinds.importing.sources import open_source

    photos: list[SampleMeta] = []
    with open_source(context.upload_path(spec.upload), context.check) as listed:
        entries = _in_the_folder(listed)
        manifest = _checked_manifest(entries)
        shards, places = {}, {name: place for place, name in enumerate(entries)}
        # In the archive's order, since a compressed one is slow to go back in.
        for number, shard in sorted(enumerate(manifest.shards), key=lambda each: places[each[1].name]):
            context.check()
            shards[number] = add_shard(context, number, _samples(context, manifest, shard, entries, photos))
            context.progress(sum(each.samples for each in shards.values()), manifest.samples)
        sheet = next((file for file in manifest.files if file.name == PREVIEW and PREVIEW in entries), None)
        preview = entries[PREVIEW].read() if sheet else None
        lineage = lineage_of(photos)
        if manifest.synthetic and LINEAGE in entries:
            lineage = Lineage.parse(entries[LINEAGE].read())
    if manifest.places and manifest.places.keys() != set(map(person_key, photos)):
        raise InvalidRequestError(f"The people of {MANIFEST} are not those of the shards.")
    fields = manifest.model_dump(include=set(DatasetInfo.model_fields)) | {"name": spec.name or manifest.name}
    ordered = [shards[number] for number in sorted(shards)]
    publish_dataset(
        context, DatasetInfo(**fields), ordered, preview=preview, lineage=lineage, original=manifest
    )


def _in_the_folder(entries: list[Entry]) -> dict[str, Entry]:
    """By their paths from the manifest's folder."""
    roots = [path.parent for entry in entries if (path := PurePosixPath(entry.path)).name == MANIFEST]
    if len(roots) != 1:
        raise InvalidRequestError(f"The upload must hold one dataset, but has {len(roots)} {MANIFEST} files.")
    inside = (entry for entry in entries if PurePosixPath(entry.path).is_relative_to(roots[0]))
    return {PurePosixPath(entry.path).relative_to(roots[0]).as_posix(): entry for entry in inside}


def _checked_manifest(entries: Mapping[str, Entry]) -> Manifest:
    manifest = parse_manifest(entries[MANIFEST].read())
    try:
        origin, _ = manifest.synthesis, manifest.importing
    except ValidationError as error:
        raise InvalidRequestError(f"{MANIFEST}: {explain(error.errors(), prefix='spec.')}") from None
    if origin and origin.method not in METHODS:
        raise InvalidRequestError(f"This release does not know the dataset's method, {origin.method!r}.")
    if not 0 < manifest.samples == sum(shard.samples for shard in manifest.shards):
        raise InvalidRequestError(f"The counts of {MANIFEST} do not add up.")
    for shard in manifest.shards:
        if shard.name not in entries:
            raise DamagedError(f"{shard.name} is missing.")
    return manifest


def _samples(
    context: Context,
    manifest: Manifest,
    shard: ShardFile,
    entries: Mapping[str, Entry],
    photos: list[SampleMeta],
) -> Iterator[Sample]:
    """A shard's samples, each fit for a job to read. The labels of real ones are added to `photos`."""
    entries[shard.name].save(path := context.scratch / "shard.tar")
    needed = {"palm"} if manifest.synthetic else {"palm", "person", "digest"}
    count = 0
    try:
        for sample in read_shard(verify(path, shard)):
            if not needed <= sample.meta.keys() or not UNLABELLED <= sample.identity < manifest.identities:
                raise ValueError(sample.key)
            if not manifest.synthetic:
                photos.append(fingerprinted(sample))
            count += 1
            yield sample
    except KeyError, TypeError, ValueError:
        raise InvalidRequestError(f"{shard.name} holds a sample that Palmforge did not write.") from None
    if count != shard.samples:
        raise InvalidRequestError(f"{shard.name} holds {count:,} samples, not {shard.samples:,}.")


KIND = Kind(
    "dataset-registration", "Register a dataset", "utility", DatasetRegistrationSpec, admit, run, routed=False
)
