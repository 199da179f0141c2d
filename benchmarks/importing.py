"""Times whole import jobs, and measures how many real palms and backs of hands they accept.

python -m benchmarks.importing DATA_FOLDER [--every N]

The folder holds tongji-train.zip, coep-hands.zip and 11k-hands.zip.
"""

import argparse
import csv
import io
import json
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from palmforge.settings import Settings
from palmforge_models.hands.alignment import hand_finder
from palmforge_models.hands.search import locate_hand
from palmforge_models.hands.warping import Pyramid
from palmforge_models.photos.decoding import decode
from palmforge_models.sheets import encode_image
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend

MARGIN = 10  # Pixels around the keypoints, in a tight copy.


def photos(source: Path, every: int) -> Iterator[tuple[str, bytes]]:
    """Each photo, named for the side of the hand that it shows."""
    with zipfile.ZipFile(source) as archive:
        table = next(name for name in archive.namelist() if name.endswith("labels.csv"))
        rows = list(csv.DictReader(io.StringIO(archive.read(table).decode())))
        for number, row in enumerate(rows[::every]):
            data = archive.read(table.removesuffix("labels.csv") + row["path"])
            yield f"{row.get('side', 'palmar')}-{number}.jpg", data


def hard_copies(data: bytes) -> dict[str, bytes]:
    image = decode(data)
    points = locate_hand(hand_finder(), Pyramid(image)).points
    left, top = (points.min(axis=0) - MARGIN).clip(min=0).astype(int)
    right, bottom = (points.max(axis=0) + MARGIN).astype(int)
    grey, box = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), np.s_[top:bottom, left:right]
    copies = {"grey": grey, "tight": image[box], "grey, tight": grey[box]}
    return {name: encode_image(copy, "jpg") for name, copy in copies.items()}


def measure(operations: Operations, title: str, files: dict[str, bytes], kind: str, source: Path) -> None:
    with zipfile.ZipFile(source, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    start, cpu_start = time.perf_counter(), time.process_time()
    upload = operations.link_upload(source)
    job = operations.wait(operations.submit("import", {"upload": upload.id, "kind": kind}).id)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    if job.error:
        raise SystemExit(job.error.message)
    records = json.loads(operations.backend.storage.read(operations.job_file(job.id, "refused.json")))
    reasons = {record["path"]: record["reason"] for record in records}
    distinct = [name for name in files if reasons.get(name) != "duplicate"]
    offered = Counter(name.split("-")[0] for name in distinct)
    accepted = Counter(name.split("-")[0] for name in distinct if name not in reasons)
    palms, backs = (f"{accepted[side]} of {offered[side]}" for side in ("palmar", "dorsal"))
    print(f"| {title} | {palms} | {backs} | {len(files) / seconds:,.0f} | {1000 * cpu / len(files):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth photo")
    options = parser.parse_args()
    hand_finder()  # Keeps a first download out of the timings.
    print(
        "| Source | Palms accepted | Backs accepted | Photos a second | CPU ms a photo |"
        + "\n"
        + "|---" * 5
        + "|"
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Backend(Settings(data_dir=Path(folder)))) as backend,
    ):
        operations, source = Operations(backend), Path(folder) / "source.zip"
        crops = dict(photos(options.data / "tongji-train.zip", options.every))
        measure(operations, "tongji-train", crops, "roi", source)
        for name in ("coep-hands", "11k-hands"):
            files = dict(photos(options.data / f"{name}.zip", options.every))
            measure(operations, name, files, "hand", source)
            copies = {path: hard_copies(data) for path, data in files.items()}
            for form in next(iter(copies.values())):
                chosen = {path: forms[form] for path, forms in copies.items()}
                measure(operations, f"{name}, {form}", chosen, "hand", source)


if __name__ == "__main__":
    main()
