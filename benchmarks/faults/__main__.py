import argparse
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks import faults
from benchmarks.bench import hardware, table
from benchmarks.faults.mishaps import FAULTS

parser = argparse.ArgumentParser(description=faults.__doc__.splitlines()[0])
parser.add_argument("--seed", type=int, default=1)
folder, started = Path(tempfile.mkdtemp(prefix="palmforge-faults-")), time.monotonic()
deck = [fault for fault, (_, times) in FAULTS.items() for _ in range(times)]
outcome = faults.run(folder, deck, parser.parse_args().seed)
rows = [[name.replace("_", " "), str(count)] for name, count in sorted(outcome.faults.items())]
print(table(["Fault", "Times"], rows))
jobs = ", ".join(f"{count} {kind}" for kind, count in sorted(outcome.jobs.items()))
print(
    f"\n{outcome.faults.total()} faults in {time.monotonic() - started:.0f} s on {hardware()}. Jobs: {jobs}. "
    f"{outcome.repeated_tasks} tasks run again, {len(outcome.failures)} failures."
)
if outcome.failures:
    raise SystemExit("\n".join([*outcome.failures, f"The logs are in {folder}."]))
shutil.rmtree(folder)
