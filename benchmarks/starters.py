"""The rate and peak memory of `palmforge generate` with the starters, from a cold start to the manifest.

python -m benchmarks.starters [METHOD:IDENTITIESxSAMPLES ...]
"""

import argparse
import re
import tempfile
from pathlib import Path

from benchmarks.bench import hardware, table
from benchmarks.measure import generate

SHAPES = ("10x10", "100x1", "500x20", "10x10000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "jobs",
        nargs="*",
        default=[f"{m}:{shape}" for m in ("diffusion", "rpg", "canny2palm") for shape in SHAPES],
    )
    print(f"On {hardware()}.\n\n{table(['Method', 'Job', 'Seconds', 'Images a second', 'Peak MB'], [])}")
    for job in parser.parse_args().jobs:
        method, *counts = re.split(r":|(?<=\d)x", job)
        identities, samples = map(int, counts)
        with tempfile.TemporaryDirectory() as folder:
            cost = generate(method, identities, samples, Path(folder, "out"), data_dir=Path(folder, "data"))
        figures = (
            f"{cost.seconds:.1f} | {identities * samples / cost.seconds:,.0f} | {cost.peak_megabytes:.0f}"
        )
        print(f"| `{method}` | {identities:,} × {samples:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
