"""A contact sheet of the first identities and samples that a synthesis spec would give."""

from palmforge.errors import ForbiddenError
from palmforge.ledger import Pace
from palmforge.manifest import PREVIEW
from palmforge.specs.synthesis import PreviewSpec
from palmforge_models.methods import METHODS
from palmforge_workers.kinds.synthesis import admission
from palmforge_workers.kinds.synthesis.kind import SHEET_SIDE
from palmforge_workers.kinds.synthesis.planning import synthesizer_for
from palmforge_workers.runtime.catalog import Catalog
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.kind import Kind


def admit(spec: PreviewSpec, catalog: Catalog) -> PreviewSpec:
    spec = admission.admit(spec, catalog)
    method = METHODS[spec.method]
    if method.real_pieces(method.Options.model_validate(spec.options)):
        raise ForbiddenError(
            "These images would hold pieces of real palms, which are private and never shown.",
            code="private_dataset",
        )
    return spec


def pace(spec: PreviewSpec) -> Pace:
    return Pace.INSTANT


def run(spec: PreviewSpec, context: Context) -> dict[str, str]:
    rows, columns = min(spec.identities, SHEET_SIDE), min(spec.samples_per_identity, SHEET_SIDE)
    synthesizer = synthesizer_for(spec, context, rows * columns)
    sheet = synthesizer.sheet(synthesizer.plan(rows), rows, columns)
    context.result.files.append(context.store(context.job_id, PREVIEW, sheet))
    context.progress(rows * columns, rows * columns)
    return {"file": PREVIEW}


KIND = Kind("preview", "Make a contact sheet", "synthesis", PreviewSpec, admit, run, pace=pace, routed=False)
