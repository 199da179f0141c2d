"""Workers whose GPUs are pauses. Claims, leases, commits and sweeps are the product's own.

python -m benchmarks.simulated WORKERS IMAGES_A_SECOND
"""

import signal
import sys
import time
import uuid
from contextlib import ExitStack
from dataclasses import replace

from palmforge.settings import load_settings
from palmforge.shards import shard_name
from palmforge.specs.synthesis import SynthesisSpec
from palmforge.storage import StoredFile
from palmforge_workers.kinds import KINDS
from palmforge_workers.kinds.synthesis.kind import finish
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.context import Context
from palmforge_workers.runtime.executor import Executor, all_lanes
from palmforge_workers.runtime.kind import Parts


def run(spec: SynthesisSpec, context: Context) -> None:
    context.fan_out(spec.images // spec.shard_size, spec.images)


def run_part(spec: SynthesisSpec, context: Context, part: int) -> None:
    time.sleep(spec.shard_size / float(sys.argv[2]))
    dataset = context.claim.product_id("ds")
    name = shard_name(dataset, part)
    shard = StoredFile(owner=dataset, name=name, key=context.claim.prefix + name, bytes=1, sha256=64 * "0")
    context.result.files.append(shard)
    context.progress(spec.shard_size)


def main() -> None:
    kinds = {"synthesis": replace(KINDS["synthesis"], run=run, parts=Parts(run_part, finish))}
    queues = ["synthesis"]
    with ExitStack() as workers:
        for _ in range(int(sys.argv[1])):
            settings = load_settings()
            own = settings.model_copy(update={"data_dir": settings.data_dir / uuid.uuid4().hex})
            workers.enter_context(Executor(Backend(own), kinds, all_lanes(queues), queues))
        print("Working.", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
