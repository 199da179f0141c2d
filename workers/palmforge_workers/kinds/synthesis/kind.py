"""Synthesis: plan the identities once, make the shards in parallel, check them and publish."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice

from palmforge.ledger import Pace, work_owner
from palmforge.resources import DatasetInfo, ModelRef
from palmforge.shards import Sample, read_shard, shard_name, synthetic_record
from palmforge.shuffle import WINDOW, SampleOrder
from palmforge.specs.synthesis import SynthesisSpec
from palmforge_workers.kinds.shared.publish import add_shard, publish_dataset
from palmforge_workers.kinds.synthesis.admission import admit
from palmforge_workers.kinds.synthesis.planning import edition, forget, make_plan, prepared
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind, Parts

SHEET_SIDE = 6
_SMALL_JOB = 2000


def pace(spec: SynthesisSpec) -> Pace:
    return Pace.SMALL if spec.images <= _SMALL_JOB else Pace.NORMAL


def total(spec: SynthesisSpec) -> int:
    return spec.images


def run(spec: SynthesisSpec, context: Context) -> None:
    make_plan(spec, context)
    context.fan_out(len(_starts(spec)), spec.images)


def run_part(spec: SynthesisSpec, context: Context, part: int) -> None:
    starts = _starts(spec)
    positions = range(starts[part], min(starts[part] + starts.step, spec.images))
    taken = _taken_over(spec, context, part, positions)

    def watched(samples: Iterator[Sample | bytes]) -> Iterator[Sample | bytes]:
        for done, sample in enumerate(samples):
            if done % 16 == 0:
                context.progress(done)
                context.check()
            yield sample

    with closing(_made(spec, context, positions)) as made:
        context.progress(add_shard(context, part, watched(taken or made)).samples)
    context.result.files.append(
        context.store(work_owner(context.job_id), f"{edition(spec, context)}/{part}", b"made")
    )


def _made(spec: SynthesisSpec, context: Context, positions: range) -> Generator[bytes]:
    """Renderers run on into the next shard while this one is stored, since it may fall to this lane too."""
    work = prepared(spec, context)
    records = work.ahead.pop(positions.start, None)
    work.ahead.clear()
    if records is None:
        order = SampleOrder(spec.identities, spec.samples_per_identity, spec.seed)
        pairs, pack = (
            order.pairs(range(positions.start, spec.images)),
            partial(synthetic_record, spec.image_format),
        )
        records = work.synthesizer.samples(work.plan, pairs, spec.image_format, pack)
    yield from islice(records, len(positions))
    work.ahead[positions.stop] = records


def _taken_over(
    spec: SynthesisSpec, context: Context, part: int, positions: range
) -> Iterator[Sample] | None:
    """The samples of the extended dataset's shard, if it lies within that dataset's whole windows."""
    if not spec.extend:
        return None
    base = context.dataset(spec.extend)
    if positions.stop > base.identities // WINDOW * WINDOW * spec.samples_per_identity:
        return None
    shard = context.backend.ledger.files.get(base.id, shard_name(base.id, part))
    return read_shard(context.fetch(shard)) if shard else None


def finish(spec: SynthesisSpec, context: Context) -> None:
    dataset_id, files, made = (
        context.claim.product_id("ds"),
        context.backend.ledger.files,
        edition(spec, context),
    )
    stored = {file.name: file for file in files.owned_by(dataset_id, prefix="data/")}
    current = {file.name for file in files.owned_by(work_owner(context.job_id), prefix=f"{made}/")}
    shards = [stored[shard_name(dataset_id, part)] for part in range(len(_starts(spec)))]
    with ThreadPoolExecutor(8) as pool:
        intact = enumerate(pool.map(context.intact, shards))
        context.result.redo = [part for part, whole in intact if not (whole and f"{made}/{part}" in current)]
    if context.result.redo:
        return
    work = prepared(spec, context)
    method, private = work.synthesizer.method, work.synthesizer.real_pieces
    model = context.model(spec.model) if spec.model else None
    info = DatasetInfo(
        name=spec.name,
        synthetic=True,
        private=private,
        region=method.region,
        size=method.size,
        channels=method.channels,
        image_format=spec.image_format,
        identities=spec.identities,
        samples=spec.images,
        terms=model.terms if model else [],
        model=ModelRef(id=model.id, digest=model.digest) if model else None,
        window=WINDOW,
    )
    shape = min(spec.identities, SHEET_SIDE), min(spec.samples_per_identity, SHEET_SIDE)
    publish_dataset(
        context, info, shards, preview=None if private else work.synthesizer.sheet(work.plan, *shape)
    )
    forget()


def _starts(spec: SynthesisSpec) -> range:
    assert spec.shard_size is not None
    return range(0, spec.images, spec.shard_size)


KIND = Kind(
    "synthesis",
    "Make a synthetic dataset",
    "synthesis",
    SynthesisSpec,
    admit,
    run,
    Parts(run_part, finish),
    pace,
    total,
)
