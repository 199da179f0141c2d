"""A contact sheet of the first identities and samples that a synthesis spec would give."""

from palmforge.ledger import Pace
from palmforge.manifest import PREVIEW
from palmforge.specs.synthesis import PreviewSpec
from palmforge_workers.kinds.synthesis import SHEET_SIDE, admit, synthesizer_for
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def pace(spec: PreviewSpec) -> Pace:
    return Pace.INSTANT


def run(spec: PreviewSpec, context: Context) -> dict[str, str]:
    rows, columns = min(spec.identities, SHEET_SIDE), min(spec.samples_per_identity, SHEET_SIDE)
    synthesizer = synthesizer_for(spec, context)
    sheet = synthesizer.sheet(synthesizer.plan(rows, lambda _: context.check()), rows, columns)
    context.result.files.append(context.store(context.job_id, PREVIEW, sheet))
    context.progress(rows * columns, rows * columns)
    return {"file": PREVIEW}


KIND = Kind("preview", "Make a contact sheet", "synthesis", PreviewSpec, admit, run, pace=pace, routed=False)
