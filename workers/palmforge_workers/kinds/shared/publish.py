"""Making a job's dataset, model or report. None is visible until the job succeeds, and then all of it is."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from palmforge.errors import DamagedError
from palmforge.ledger import NewResource
from palmforge.manifest import LINEAGE, MANIFEST, PREVIEW, README, SHARD_INDEX, Manifest
from palmforge.readme import dataset_readme
from palmforge.resources import DatasetInfo, File, ShardFile
from palmforge.shards import Sample, file_sha256, shard_name, write_shard
from palmforge.storage import StoredFile
from palmforge_models.card import GRAPH, read_card
from palmforge_models.lineage import Lineage
from palmforge_workers.kinds.shared.lineages import ancestry, graph_lineage, new_places
from palmforge_workers.runtime.catalog import describe_model
from palmforge_workers.runtime.context import Context

REPORT = "report.json"


def index_name(number: int) -> str:
    return f"index/{number:06d}.bin"


def add_shard(context: Context, number: int, samples: Iterable[Sample | bytes]) -> StoredFile:
    """Write and store one shard of the job's dataset."""
    dataset_id = context.claim.product_id("ds")
    written = write_shard(context.scratch / f".{number}.tar", samples)
    name = shard_name(dataset_id, number)
    shard = context.move_in(dataset_id, name, written.path, written.sha256, written.samples)
    context.result.files += [shard, context.store(dataset_id, index_name(number), written.index)]
    return shard


def add_shards(context: Context, samples: Iterable[Sample], shard_size: int = 2000) -> list[StoredFile]:
    """Write all of a dataset's shards, in the order given: shuffle first."""
    stream: Iterator[Sample] = iter(samples)
    shards = []
    for number, first in enumerate(stream):
        context.check()
        shards.append(add_shard(context, number, chain([first], islice(stream, shard_size - 1))))
    for shard in shards:
        if not context.intact(shard):
            raise DamagedError(f"{shard.name} does not match its checksum.")
    return shards


def publish_dataset(
    context: Context,
    info: DatasetInfo,
    shards: list[StoredFile],
    *,
    preview: bytes | None = None,
    lineage: Lineage | None = None,
    original: Manifest | None = None,
) -> str:
    """Add the README, the index and the manifest to stored shards. Sets `output.dataset`.

    `lineage` is whom imported photos show. `original` is the dataset that this one is a copy of.
    """
    if (stored := sum(shard.samples for shard in shards)) != info.samples:
        raise ValueError(f"The shards hold {stored} samples, not {info.samples}.")
    lineage = (lineage or Lineage()) | ancestry(context, info)
    manifest = Manifest(
        **info.model_dump(),
        format_version=2 if info.window else 1,
        id=context.claim.product_id("ds"),
        job=context.job_id,
        spec=original.spec if original else context.claim.input,
        created_at=datetime.now(UTC),
        registered_from=original.id if original else None,
        shards=[ShardFile(**shard.model_dump()) for shard in shards],
    )
    if preview and manifest.private:
        raise ValueError("A private dataset gets no contact sheet.")
    if not info.synthetic:
        manifest.places = (original and original.places) or new_places(context, lineage)
    dataset = manifest.dataset()
    contents = {
        PREVIEW: preview,
        README: dataset_readme(dataset).encode(),
        SHARD_INDEX: manifest.shard_index().encode(),
    }
    files = [context.store(dataset.id, name, data) for name, data in contents.items() if data]
    manifest.files = [File(**file.model_dump()) for file in files]
    files.append(context.store(dataset.id, MANIFEST, manifest.encode()))
    files.append(context.store(dataset.id, LINEAGE, lineage.encode()))
    return _publish(context, NewResource("dataset", dataset), files)


def publish_model(
    context: Context, folder: Path, name: str | None = None, datasets: Iterable[str] = ()
) -> str:
    """Store every file of a model folder. `datasets` are those it was trained on. Sets `output.model`."""
    model_id, card = context.claim.product_id("model"), read_card(folder)
    if card.kind == "recognizer":
        from palmforge_models.measuring.deployment import write_deployment  # It runs the graph.

        write_deployment(folder)
    lineage = graph_lineage(context, file_sha256(folder / GRAPH))
    if (folder / LINEAGE).exists():
        lineage |= Lineage.parse((folder / LINEAGE).read_bytes())
    (folder / LINEAGE).write_bytes(lineage.encode())
    files = [
        context.store(model_id, path.name, path) for path in sorted(folder.glob("[!.]*")) if path.is_file()
    ]
    model = describe_model(
        model_id,
        card,
        files,
        name=name,
        datasets=sorted(set(datasets)),
        job=context.job_id,
        created_at=datetime.now(UTC),
    )
    return _publish(context, NewResource("model", model), files)


def publish_report(context: Context, dataset_id: str, report: dict[str, Any]) -> None:
    """Make this the dataset's report. It gains `job`, under whose files its pictures belong."""
    content = to_json({**report, "job": context.job_id}, inf_nan_mode="null")
    context.result.files.append(context.store(context.dataset(dataset_id).id, REPORT, content))


def _publish(context: Context, resource: NewResource, files: list[StoredFile]) -> str:
    context.result.files += files
    context.result.resource = resource
    context.result.output[resource.kind] = resource.view.id
    return resource.view.id
