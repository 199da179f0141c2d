"""A job's synthesizer and its table of identities, which is made once and kept among the job's files."""

import io
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from palmforge.errors import DamagedError
from palmforge.ledger import work_owner
from palmforge.specs.synthesis import SynthesisSpec
from palmforge.specs.variation import plain
from palmforge_workers.runtime.context import Context, Stopped

if TYPE_CHECKING:
    from palmforge_models.synthesis import Synthesizer

_TURN_SECONDS = 10
_EDITION = 3
"""Raised whenever a release changes the images that a spec gives, or their order."""


@dataclass
class Prepared:
    """Each lane keeps these for its last jobs, whose next tasks need them again."""

    job_id: str
    synthesizer: Synthesizer
    rows: list[np.ndarray] = field(default_factory=list)
    pieces: Iterator[np.ndarray] | None = None
    """The rest of a plan that is under way."""
    ahead: dict[int, Iterator[bytes]] = field(default_factory=dict)
    """The records that go on from where the last shard ended, by that position."""

    @property
    def planned(self) -> int:
        return sum(map(len, self.rows))

    @property
    def plan(self) -> np.ndarray:
        self.rows = [np.concatenate(self.rows)] if len(self.rows) > 1 else self.rows
        return self.rows[0]


class _Lane(threading.local):
    planning: Prepared | None = None
    making: Prepared | None = None


_lane = _Lane()


def synthesizer_for(spec: SynthesisSpec, context: Context, images: int) -> Synthesizer:
    from palmforge_models.synthesis import Synthesizer

    folder = context.model_folder(spec.model) if spec.model else None
    return Synthesizer(
        spec.method,
        folder,
        spec.options,
        spec.seed,
        context.device,
        context.threads,
        plain(spec.variation),
        images,
    )


def edition(spec: SynthesisSpec, context: Context) -> str:
    """Names what makes the images. Work that a job did before an upgrade changed it is done again."""
    return f"{_EDITION}-{context.model(spec.model).digest if spec.model else 'bare'}"


def make_plan(spec: SynthesisSpec, context: Context) -> None:
    """Plan and store the identities. A long plan checkpoints, and stands aside for other jobs."""
    work, _lane.planning = _lane.planning, None
    saved = np.load(path) if (path := context.load_checkpoint()) else None
    if work is None or work.job_id != context.job_id or work.planned != (0 if saved is None else len(saved)):
        work = Prepared(
            context.job_id, synthesizer_for(spec, context, spec.images), [] if saved is None else [saved]
        )
    work.pieces = work.pieces or work.synthesizer.method.plan(spec.identities, saved)
    done = first = work.planned
    started = turn = time.monotonic()
    for piece in work.pieces:
        work.rows.append(piece)
        done, now = done + len(piece), time.monotonic()
        if not len(piece):  # Catching up with a checkpoint, which says nothing about the pace.
            started = now
        eta = round((spec.identities - done) * (now - started) / (done - first), 1) if done > first else None
        details = {"stage": "planning", "planned": done, "identities": spec.identities, "eta_seconds": eta}
        context.progress(0, details=details)
        if done < spec.identities and (context.should_stop() or now > turn + _TURN_SECONDS):
            turn, checkpoint = now, context.scratch / "plan.npy"
            np.save(checkpoint, work.plan)
            context.save_checkpoint(checkpoint)
            context.check()
            if context.others_waiting():
                _lane.planning = work
                raise Stopped
    content = io.BytesIO()
    np.save(content, work.plan)
    name = _plan_name(spec, context)
    context.result.files.append(context.store(work_owner(context.job_id), name, content.getvalue()))
    _lane.making = work


def prepared(spec: SynthesisSpec, context: Context) -> Prepared:
    if _lane.making is None or _lane.making.job_id != context.job_id:
        work = Prepared(
            context.job_id, synthesizer_for(spec, context, spec.images), _stored_plan(spec, context)
        )
        if not work.rows:  # A plan follows from the spec, so a lost one costs only time.
            for piece in work.synthesizer.method.plan(spec.identities):
                work.rows.append(piece)
                context.check()
        _lane.making = work
    return _lane.making


def forget() -> None:
    _lane.making = None


def _plan_name(spec: SynthesisSpec, context: Context) -> str:
    return f"plan-{edition(spec, context)}.npy"


def _stored_plan(spec: SynthesisSpec, context: Context) -> list[np.ndarray]:
    file = context.backend.ledger.files.get(work_owner(context.job_id), _plan_name(spec, context))
    try:
        return [np.load(context.fetch(file))] if file else []
    except DamagedError:
        return []
