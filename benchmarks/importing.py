"""Times whole import jobs, and measures how many real and awkward photos of hands are cropped rightly.

python -m benchmarks.importing DATA_FOLDER [--every N] [--only speed|acceptance]

The folder holds the Tongji, COEP and 11k Hands zips.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from palmforge.settings import Settings
from palmforge_models.hands.alignment import align_hand, hand_finder
from palmforge_models.hands.search import locate_hand
from palmforge_models.hands.warping import Pyramid
from palmforge_models.photos import Refused
from palmforge_models.photos.decoding import decode
from palmforge_models.sheets import encode_image
from palmforge_workers.operations.project import Operations
from palmforge_workers.runtime.backend import Backend
from tests.support import hard_photos
from tests.support.photos import pack, real_photos, real_zip, texture

SETS = {
    "tongji-train": "roi",
    "tongji-dev": "roi",
    "tongji-dev-field": "roi",
    "coep-hands": "hand",
    "11k-hands": "hand",
}
COPIES = ("grey", "tight", "close_up", "grey_on_clutter", "far_away")


def made_up(path: Path, photos: int) -> Path:
    """Ten noisy copies of each random picture, and a table whose paths have a further leading folder."""
    files, rows = {}, ["path,identity"]
    grain = np.random.default_rng(0).integers(0, 9, (10, 128, 128), np.uint8)
    for palm in range(photos // 10):
        for number, copy in enumerate(texture(palm, 128) // 2 + 60 + grain):
            files[f"{palm}/crops/{number}.jpg"] = encode_image(copy, "jpg")
            rows.append(f"photos/{palm}/crops/{number}.jpg,{palm}")
    return pack(path, files | {"labels.csv": "\n".join(rows).encode()})


def time_import(operations: Operations, title: str, source: Path, kind: str) -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    upload = operations.link_upload(source)
    job = operations.wait(operations.submit("import", {"upload": upload.id, "kind": kind}).id)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    if job.error:
        raise SystemExit(job.error.message)
    accepted, reasons, strays = (job.output[key] for key in ("accepted", "reasons", "strays"))
    photos = accepted + job.output["rejected"]
    speed = f"{photos / seconds:,.0f} | {1000 * cpu / photos:.2f}"
    print(f"| {title} | {accepted:,} of {photos:,} | {reasons} | {strays} | {speed} |", flush=True)


def speed(sizes: list[int]) -> None:
    print("| Source | Accepted | Refused | Strays | Photos a second | CPU ms a photo |\n" + "|---" * 6 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Backend(Settings(data_dir=Path(folder)))) as backend,
    ):
        operations = Operations(backend)
        for name, kind in SETS.items():
            time_import(operations, name, real_zip(name), kind)
        for size in sizes:
            time_import(operations, "made up", made_up(Path(folder) / f"{size}.tar", size), "roi")


def acceptance(every: int) -> None:
    """A copy is cropped rightly if its knuckles are found where the original's are."""
    outcomes = {copy: Counter[str]() for copy in COPIES}
    for name in ("coep-hands", "11k-hands"):
        for seed, row in list(enumerate(real_photos(name)))[::every]:
            original = locate_hand(hand_finder(), Pyramid(image := decode(row["data"])))
            for copy, counts in outcomes.items():
                photo, points = getattr(hard_photos, copy)(
                    image, original.points, np.random.default_rng(seed)
                )
                try:
                    gap = hard_photos.gap(align_hand(photo).keypoints, points)
                except Refused:
                    gap = np.nan
                if row.get("side") == "dorsal":
                    counts.update({"backs": 1, "through": int(gap >= 0)})
                else:
                    right, wrong = int(gap < hard_photos.RIGHT), int(gap > hard_photos.WRONG)
                    counts.update({name: 1, f"{name} right": right, "wrong": wrong})
    print("| Copies | COEP right | 11k Hands right | Wrong crops | Backs let through |\n" + "|---" * 5 + "|")
    for copy, n in outcomes.items():
        right = " | ".join(f"{n[f'{name} right']} of {n[name]}" for name in ("coep-hands", "11k-hands"))
        print(f"| {copy} | {right} | {n['wrong']} | {n['through']} of {n['backs']} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--every", type=int, default=1, help="for acceptance, take only every Nth photo")
    parser.add_argument("--only", choices=("speed", "acceptance"))
    parser.add_argument("--sizes", type=int, nargs="*", default=[6_000, 60_000], help="of the made-up sets")
    options = parser.parse_args()
    os.environ["PALMFORGE_TEST_DATA"] = options.data
    hand_finder()  # Keeps a first download out of the timings.
    if options.only != "acceptance":
        speed(options.sizes)
    if options.only != "speed":
        acceptance(options.every)


if __name__ == "__main__":
    main()
