"""What synthesis costs the host alone: all of a 256 px colour job's work but its graph, which is replayed.

python -m benchmarks.host [METHOD ...]
"""

import argparse
import itertools
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.bench import DATA, Bench, hardware, table
from benchmarks.speed import hand_model
from palmforge.shards import synthetic_record, write_shard
from palmforge.shuffle import SampleOrder
from palmforge_models.card import PUBLIC_FILES
from palmforge_models.machine import allowed_cores
from palmforge_models.painter import Painter
from palmforge_models.sessions.base import Feed
from palmforge_models.synthesis import Synthesizer

IDENTITIES, SAMPLES = 10_000, 50


def host_rate(method: str, model: Path, threads: int) -> float:
    """Images a second over the second window of a job of 10,000 × 50, with its share of the planning."""
    order, paint, replayed = SampleOrder(IDENTITIES, SAMPLES, 0), Painter.paint, []

    def replay(painter: Painter, feed: Feed) -> object:
        if not replayed:
            replayed.append(paint(painter, feed))
        return replayed[0]

    with patch.object(Painter, "paint", replay):
        synthesizer = Synthesizer(method, model, {}, 0, "cpu", threads, images=IDENTITIES * SAMPLES)
        started = time.perf_counter()
        plan = synthesizer.plan(IDENTITIES)
        planning = (time.perf_counter() - started) * order.span / (IDENTITIES * SAMPLES)
        pairs = order.pairs(range(IDENTITIES * SAMPLES))
        records = synthesizer.samples(plan, pairs, "jpg", partial(synthetic_record, "jpg"))
        for _ in range(2):
            started = time.perf_counter()
            write_shard(model / "shard.tar", itertools.islice(records, order.span))
            seconds = time.perf_counter() - started
        records.close()
    return order.span / (planning + seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=["diffusion", "rpg", "canny2palm"])
    parser.add_argument("--folder", type=Path, default=Path("runs/study"))
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    bench, rows = Bench(arguments.folder, arguments.data), []
    for method in arguments.methods:
        with tempfile.TemporaryDirectory() as folder:
            bench.save_model(hand_model(bench, method), Path(folder), PUBLIC_FILES)
            rates = [host_rate(method, Path(folder), threads) for threads in (1, allowed_cores())]
        rows.append([f"`{method}`", *(f"{rate:,.0f}" for rate in rates)])
    print(f"On {hardware()}.\n\n{table(['Images a second', 'One core', 'Every core'], rows)}")


if __name__ == "__main__":
    main()
