"""Runs an export: split, write, then move into place."""

import random
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from palmforge.errors import InvalidRequestError, naming_a_full_disk
from palmforge.exports import recordio
from palmforge.exports.options import ExportOptions, ExportSummary
from palmforge.exports.pairs import draw_pairs, hold_out
from palmforge.exports.source import Source
from palmforge.manifest import read_dataset, read_manifest
from palmforge.outputs import staged
from palmforge.splits import part_of

SUMMARY = "export.json"


def export(
    folder: str | PathLike[str],
    out: str | PathLike[str],
    *,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    **fields: Any,
) -> ExportSummary:
    """Write a dataset folder's labelled images to `out`, a new or empty folder. See `ExportOptions`."""
    options, manifest = ExportOptions.parse(fields), read_manifest(Path(folder))
    labelled, as_records = manifest.samples - manifest.unlabelled, options.format == "recordio"
    if not labelled:
        raise InvalidRequestError("The dataset has no labelled images, and both formats need identities.")
    if as_records and not options.subset:
        recordio.check_count(labelled, manifest.identities)
    size = options.size or (recordio.SIZE if as_records else manifest.size)
    done, total = 0, manifest.samples + labelled

    def advance(count: int) -> None:
        nonlocal done
        done += count
        on_progress(min(done, total), total)

    with naming_a_full_disk(), staged(Path(out), SUMMARY) as stage:
        part = part_of(manifest, options.subset, read_dataset(Path(folder))) if options.subset else None
        source = Source(Path(folder), manifest, size, advance, part)
        if not len(source.rows):
            raise InvalidRequestError("The subset holds no labelled images.")
        total = done + len(source.rows)
        train, held, pairs = source.rows, source.rows[:0], []
        if options.holdout:
            rng = random.Random(options.seed)
            is_held = hold_out(source.rows, options.holdout, rng)
            train, held = source.rows[~is_held], source.rows[is_held]
            pairs = draw_pairs(held, options.pairs, rng)

        if as_records:
            recordio.check_count(len(train), len(np.unique(train["identity"])))
            recordio.write_records(stage, source, train)
        else:
            _write_images(stage / "train" if pairs else stage, source, train)
        if pairs:
            _write_images(stage / "val", source, held)
            lines = (
                f"val/{source.name(held[a])} val/{source.name(held[b])} {same:d}\n" for a, b, same in pairs
            )
            (stage / "pairs.txt").write_bytes("".join(lines).encode())
            if as_records:
                recordio.write_verification_set(stage / "val.bin", source, held, pairs)

        summary = ExportSummary(
            format=options.format,
            dataset=manifest.id,
            terms=manifest.terms,
            size=size,
            identities=len(np.unique(train["identity"])),
            images=len(train),
            held_out_identities=len(np.unique(held["identity"])),
            held_out_images=len(held),
            pairs=len(pairs),
            unlabelled_left_out=manifest.unlabelled,
        )
        (stage / SUMMARY).write_text(summary.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return summary


def _write_images(folder: Path, source: Source, rows: np.ndarray) -> None:
    identity = None
    for row, image in zip(rows, source.images(rows), strict=True):
        path = folder / source.name(row)
        if row["identity"] != identity:
            identity = row["identity"]
            path.parent.mkdir(parents=True)
        path.write_bytes(image)
