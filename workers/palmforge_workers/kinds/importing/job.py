"""An import from start to end."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from palmforge.resources import DatasetInfo
from palmforge.specs.importing import ImportSpec
from palmforge_models.errors import InputError
from palmforge_models.machine import allowed_cores
from palmforge_models.photos import Reason
from palmforge_workers.kinds.importing.checking import Verdict, check_labels
from palmforge_workers.kinds.importing.harvest import Harvest, refusal_record
from palmforge_workers.kinds.importing.labels import Inventory, take_inventory, uploaded_table
from palmforge_workers.kinds.importing.preparing import MAX_THREADS, prepare_all
from palmforge_workers.kinds.importing.sources import open_source
from palmforge_workers.kinds.importing.spool import Spool
from palmforge_workers.kinds.shared.lineages import lineage_of
from palmforge_workers.kinds.shared.publish import add_shards, publish_dataset
from palmforge_workers.runtime.context import Context, Stopped

REFUSED_FILE, IGNORED_FILE, STRAYS_FILE = "refused.json", "ignored.json", "strays.json"
SHOWN = 20  # Skipped files that the output names.
# Against a sudden death, the work is also kept this often, but never for more than this share of the time.
CHECKPOINT_SECONDS, CHECKPOINT_SHARE = 60, 0.05


def import_photos(spec: ImportSpec, context: Context) -> dict[str, Any]:
    threads = min(context.threads or allowed_cores(), MAX_THREADS)
    with _resumable(context) as (spool, checkpoint_if_due):
        harvest = Harvest(spool, spec.collection or context.job_id)
        table = uploaded_table(context.upload_path(spec.labels)) if spec.labels else None
        with open_source(context.upload_path(spec.upload), context.check) as entries:
            inventory = take_inventory(entries, spec, table)
            for photo, outcome in spool.replay(inventory.photos):
                harvest.add(photo, outcome)
            resumed = len(harvest)
            context.progress(resumed, len(inventory.photos), {"resumed_at": resumed} if resumed else None)
            for photo, prepared in prepare_all(inventory.photos[resumed:], spec, threads):
                harvest.add(photo, spool.append(photo, prepared))
                context.progress(len(harvest))
                context.check()
                checkpoint_if_due()
        skipped = _report_skipped(harvest, inventory, context)
        verdict = Verdict("The labels were trusted, and not checked against the pixels.", [])
        if not spec.trust_labels:
            verdict = check_labels(harvest, inventory.origin, threads, context.check)
        _save(context, STRAYS_FILE, verdict.strays)
        if verdict.error:
            raise verdict.error
        info = _publish(harvest, spec, context)
    return {
        "accepted": info.samples,
        "identities": info.identities,
        "unlabelled": info.unlabelled,
        "labels": inventory.origin,
        "label_check": verdict.summary,
        "strays": len(verdict.strays),
        **skipped,
    }


@contextmanager
def _resumable(context: Context) -> Iterator[tuple[Spool, Callable[[], None]]]:
    """The spool as the last attempt left it, and a function to call now and then. A stop keeps the spool."""
    path = context.load_checkpoint() or context.scratch / "spool"
    path.touch()
    saved, due = path.stat().st_size, time.monotonic() + CHECKPOINT_SECONDS

    def checkpoint() -> None:
        nonlocal saved, due
        start = time.monotonic()
        file.flush()
        if (size := path.stat().st_size) != saved:
            context.save_checkpoint(path)
        now = time.monotonic()
        saved, due = size, now + max(CHECKPOINT_SECONDS, (now - start) / CHECKPOINT_SHARE)

    with path.open("r+b") as file:
        try:
            yield Spool(file), lambda: checkpoint() if time.monotonic() >= due else None
        except Stopped:
            checkpoint()
            raise


def _save(context: Context, name: str, content: list[Any]) -> None:
    context.save_file(name, json.dumps(content, indent=1, ensure_ascii=False).encode())


def _report_skipped(harvest: Harvest, inventory: Inventory, context: Context) -> dict[str, Any]:
    """Serve the lists as files of the job, and fail the job if no photo is left."""
    refused = harvest.refused()
    missing = [
        refusal_record(
            row.path, Reason.MISSING, f"Line {row.line} of the table names no photo in the source."
        )
        for row in inventory.missing
    ]
    _save(context, REFUSED_FILE, refused + missing)
    _save(context, IGNORED_FILE, inventory.ignored)
    reasons = Counter(record["reason"] for record in refused)
    if len(refused) == len(harvest):
        counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        raise InputError(
            f"Every photo was refused ({counts}). The first, {refused[0]['path']!r}: {refused[0]['message']}"
        )
    skipped = [{"path": record["path"], "reason": record["reason"]} for record in (refused + missing)[:SHOWN]]
    skipped += [{"path": path, "reason": "not_a_photo"} for path in inventory.ignored[:SHOWN]]
    return {
        "rejected": len(refused),
        "reasons": dict(reasons),
        "missing": len(missing),
        "ignored": len(inventory.ignored),
        "skipped": skipped[:SHOWN],
    }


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
    publish_dataset(context, info, add_shards(context, harvest.samples()), lineage=lineage_of(accepted))
    return info
