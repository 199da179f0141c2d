"""An import from start to end."""

import json
from collections import Counter
from typing import Any

from palmforge.resources import DatasetInfo
from palmforge.specs.importing import ImportSpec
from palmforge_models.errors import InputError
from palmforge_models.lineage import Lineage
from palmforge_models.parallel import usable_cores
from palmforge_models.photos import Reason
from palmforge_workers.kinds.importing.harvest import Harvest, refusal_record
from palmforge_workers.kinds.importing.labels import Inventory, take_inventory
from palmforge_workers.kinds.importing.preparing import prepare_all
from palmforge_workers.kinds.importing.sources import open_source
from palmforge_workers.kinds.shared.publish import add_shards, publish_dataset
from palmforge_workers.runtime.context import Context

REFUSED_FILE = "refused.json"


def import_photos(spec: ImportSpec, context: Context) -> dict[str, Any]:
    with (context.scratch / "spool").open("w+b") as spool:
        harvest = Harvest(spool, spec.collection or context.job_id)
        with open_source(context.upload_path(spec.upload), context.check) as entries:
            inventory = take_inventory(entries, spec.folders)
            total = len(inventory.photos)
            context.progress(0, total)
            outcomes = prepare_all(inventory.photos, spec, context.threads or usable_cores())
            for done, (photo, outcome) in enumerate(outcomes, 1):
                context.check()
                harvest.add(photo, outcome)
                context.progress(done)
        reasons = _report_refusals(harvest, inventory, context)
        info = _publish(harvest, spec, context)
    return {
        "accepted": info.samples,
        "rejected": reasons.total(),
        "identities": info.identities,
        "unlabelled": info.unlabelled,
        "reasons": dict(reasons),
        "missing": len(inventory.missing),
        "ignored": inventory.ignored,
    }


def _report_refusals(harvest: Harvest, inventory: Inventory, context: Context) -> Counter[str]:
    """Serve the list as a file of the job, and fail the job if no photo is left."""
    refused = harvest.refused()
    missing = [
        refusal_record(
            row.path, Reason.MISSING, f"Line {row.line} of labels.csv names no photo in the source."
        )
        for row in inventory.missing
    ]
    context.save_file(REFUSED_FILE, json.dumps(refused + missing, indent=1, ensure_ascii=False).encode())
    reasons = Counter(record["reason"] for record in refused)
    if not harvest.accepted():
        counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        raise InputError(
            f"Every photo was refused ({counts}). The first, {refused[0]['path']!r}: {refused[0]['message']}"
        )
    return reasons


def _publish(harvest: Harvest, spec: ImportSpec, context: Context) -> DatasetInfo:
    accepted = harvest.accepted()
    info = DatasetInfo(
        name=spec.name,
        synthetic=False,
        region=spec.kind,
        size=spec.size,
        channels=harvest.channels(),
        image_format="png",
        identities=len(harvest.palms()),
        samples=len(accepted),
        unlabelled=sum(not meta["palm"] for meta in accepted),
        terms=spec.terms,
    )
    lineage = Lineage.of((meta["person"], meta["digest"]) for meta in accepted)
    publish_dataset(context, info, add_shards(context, harvest.samples()), lineage=lineage.encode())
    return info
