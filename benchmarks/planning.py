"""Plans a huge `rpg` job on a live service, which is restarted part-way and is given other work meanwhile.

python -m benchmarks.planning [--identities 1000000]
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.bench import hardware, table
from palmforge_models.machine import memory_in_use
from tests.support.deployment import Deployment

OTHER = {"method": "rpg", "identities": 150, "samples_per_identity": 20}
_POLL_SECONDS = 2


def planned(site: Deployment, job: dict[str, Any], count: int) -> dict[str, Any]:
    """The job's progress, once it has planned so many."""
    while True:
        now = site.get(f"/v1/jobs/{job['id']}")
        if now["error"]:
            raise RuntimeError(now["error"])
        if now["progress"]["completed"] or now["progress"]["details"].get("planned", 0) >= count:
            return now["progress"]["details"]
        time.sleep(_POLL_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--identities", type=int, default=1_000_000)
    identities = parser.parse_args().identities
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder)) as site:
        started = time.monotonic()
        job = site.submit("synthesis", method="rpg", identities=identities, samples_per_identity=1, seed=1)
        before = planned(site, job, identities // 20)["planned"]
        stopped = time.monotonic()
        site.gateway.stop()
        site.gateway.start()
        planned(site, job, before + identities // 100)
        resumed = time.monotonic()
        site.run("synthesis", **OTHER)
        other = time.monotonic() - resumed
        eta, halfway = planned(site, job, identities // 2)["eta_seconds"], time.monotonic()
        planned(site, job, identities)
        ended, peak = time.monotonic(), memory_in_use(site.gateway.popen.pid, "VmHWM")
    rows = [
        [f"Planning {identities:,}, with all of the below", f"{ended - started:,.0f} s"],
        ["Peak memory of the whole service", f"{peak / 1e9:.2f} GB"],
        [f"From a SIGTERM at {before:,} until it is a hundredth further", f"{resumed - stopped:.0f} s"],
        ["Another job, of 3,000 images, meanwhile", f"{other:.0f} s"],
        ["The ETA halfway, and the truth", f"{eta:,.0f} s, {ended - halfway:,.0f} s"],
    ]
    print(f"On {hardware()}.\n\n{table(['Measure', 'Result'], rows)}")


if __name__ == "__main__":
    main()
