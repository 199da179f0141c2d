"""Synthesis: plan the identities once, make the shards in parallel, check them and publish."""

import io
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from pydantic import ValidationError

from palmforge.errors import ConflictError, DamagedError, InvalidRequestError, explain
from palmforge.ledger import Pace, work_owner
from palmforge.manifest import LINEAGE
from palmforge.resources import DatasetInfo, ModelRef
from palmforge.shards import Sample, shard_name
from palmforge.shuffle import Shuffle
from palmforge.specs.synthesis import SynthesisSpec
from palmforge_models.methods import METHODS
from palmforge_workers.kinds.shared.publish import add_shard, publish_dataset
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind, Parts

if TYPE_CHECKING:
    from palmforge_models.synthesis import Synthesizer

MAX_SHARDS = 50_000
SHEET_SIDE = 6
_SMALL_JOB = 2000
S = TypeVar("S", bound=SynthesisSpec)

# Each lane keeps its last job's synthesizer and plan, which the job's next shard needs again.
_last = threading.local()


def admit(spec: S, catalog: Catalog) -> S:
    method = METHODS.get(spec.method)
    if method is None:
        raise InvalidRequestError(f"Unknown method {spec.method!r}. The methods are {', '.join(METHODS)}.")
    if spec.images > (most := catalog.settings.max_images):
        raise InvalidRequestError(
            f"identities × samples_per_identity is {spec.images:,} images, and the limit is {most:,}."
        )
    try:
        options = method.Options.model_validate(spec.options)
    except ValidationError as error:
        raise InvalidRequestError(explain(error.errors(), prefix="options.")) from None
    model = spec.model or method.starter
    method.check(catalog.card(model) if model else None, options, spec.identities)
    # Enough shards to share between workers, and few enough to be cheap for the ledger.
    shard_size = spec.shard_size or 1000 * min(max(spec.images // 64_000, 1), 10)
    if spec.images > MAX_SHARDS * shard_size:
        raise InvalidRequestError(f"A dataset holds at most {MAX_SHARDS:,} shards. Raise shard_size.")
    return spec.model_copy(
        update={"model": model, "options": options.model_dump(mode="json"), "shard_size": shard_size}
    )


def pace(spec: SynthesisSpec) -> Pace:
    return Pace.SMALL if spec.images <= _SMALL_JOB else Pace.NORMAL


def total(spec: SynthesisSpec) -> int:
    return spec.images


def run(spec: SynthesisSpec, context: Context) -> None:
    def on_progress(done: int) -> None:
        context.progress(0, details={"stage": "planning", "planned": done, "identities": spec.identities})
        context.check()

    on_progress(0)
    plan = io.BytesIO()
    np.save(plan, synthesizer_for(spec, context).plan(spec.identities, on_progress))
    context.result.files.append(
        context.store(work_owner(context.job_id), _plan_name(spec, context), plan.getvalue())
    )
    context.fan_out(len(_starts(spec)), spec.images)


def run_part(spec: SynthesisSpec, context: Context, part: int) -> None:
    synthesizer, plan = _prepared(spec, context)
    starts, order = _starts(spec), Shuffle(spec.images, spec.seed)
    positions = range(starts[part], min(starts[part] + starts.step, spec.images))
    pairs = (divmod(order[position], spec.samples_per_identity) for position in positions)

    def samples() -> Iterator[Sample]:
        for done, made in enumerate(synthesizer.samples(plan, pairs, spec.image_format)):
            if done % 16 == 0:
                context.progress(done)
                context.check()
            meta = {"palm": made.palm, "flipped": made.flipped}
            yield Sample(made.identity, made.sample, made.data, spec.image_format, meta)

    context.progress(add_shard(context, part, samples()).samples)


def finish(spec: SynthesisSpec, context: Context) -> None:
    dataset_id = context.claim.product_id("ds")
    stored = {file.name: file for file in context.backend.ledger.files.owned_by(dataset_id, prefix="data/")}
    shards = [stored[shard_name(dataset_id, part)] for part in range(len(_starts(spec)))]
    context.result.redo = _failing(lambda part: context.intact(shards[part]), len(shards))
    if context.result.redo:
        return
    synthesizer, plan = _prepared(spec, context)
    model = context.model(spec.model) if spec.model else None
    info = DatasetInfo(
        name=spec.name,
        synthetic=True,
        region=synthesizer.region,
        size=synthesizer.size,
        channels=synthesizer.channels,
        image_format=spec.image_format,
        identities=spec.identities,
        samples=spec.images,
        terms=model.terms if model else [],
        model=ModelRef(id=model.id, digest=model.digest) if model else None,
    )
    sheet = synthesizer.sheet(
        plan, min(spec.identities, SHEET_SIDE), min(spec.samples_per_identity, SHEET_SIDE)
    )
    lineage = context.model_file(model.id, LINEAGE) if model else None
    publish_dataset(context, info, shards, preview=sheet, lineage=lineage)
    _last.__dict__.clear()


def synthesizer_for(spec: SynthesisSpec, context: Context) -> "Synthesizer":
    from palmforge_models.synthesis import Synthesizer

    folder = context.model_folder(spec.model) if spec.model else None
    return Synthesizer(spec.method, folder, spec.options, spec.seed, context.device, context.threads)


def _plan_name(spec: SynthesisSpec, context: Context) -> str:
    """Holds the model's digest, so that an upgrade that changes a starter cannot mix two in one dataset."""
    return f"plan-{context.model(spec.model).digest if spec.model else 'bare'}.npy"


def _starts(spec: SynthesisSpec) -> range:
    assert spec.shard_size is not None
    return range(0, spec.images, spec.shard_size)


def _prepared(spec: SynthesisSpec, context: Context) -> tuple["Synthesizer", np.ndarray]:
    if getattr(_last, "job_id", None) != context.job_id:
        synthesizer = synthesizer_for(spec, context)
        file = context.backend.ledger.files.get(work_owner(context.job_id), _plan_name(spec, context))
        if file is None:
            raise ConflictError(
                f"{spec.model} is no longer the model that this job began with. Start it afresh.",
                code="model_changed",
            )
        try:
            plan = np.load(context.fetch(file))
        except DamagedError:  # A plan follows from the spec, so a lost one costs only time.
            plan = synthesizer.plan(spec.identities, lambda _: context.check())
        _last.job_id, _last.prepared = context.job_id, (synthesizer, plan)
    return _last.prepared


def _failing(test: Callable[[int], bool], count: int) -> list[int]:
    with ThreadPoolExecutor(8) as pool:
        return [number for number, passed in enumerate(pool.map(test, range(count))) if not passed]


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
