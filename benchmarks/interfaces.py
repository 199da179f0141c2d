"""Seconds for each feature through each interface, at a small size and at a large one.

    python -m benchmarks.interfaces [--identities 10 7500]

The inputs are made on the spot from a fresh seed. The cluster needs PostgreSQL, Redis and MinIO on PATH.
"""

import argparse
import json
import secrets
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import palmforge
from benchmarks.bench import hardware, table
from benchmarks.measure import PALMFORGE, measure
from tests.support.deployment import KEYS, Deployment
from tests.support.palms import crops_zip
from tests.support.servers import Servers

SAMPLES = 4
Timings = Iterator[tuple[str, float]]


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def by_command(folder: Path, archive: Path, identities: int) -> Timings:
    def run(*words: object, data: str = "data") -> tuple[Any, float]:
        cost = measure(PALMFORGE, *words, "--json", data_dir=folder / data)
        return json.loads(cost.output), cost.seconds

    generate = partial(run, "generate", "--method", "rpg", "--samples", SAMPLES)
    yield "Synthesis", generate("--identities", identities, "--out", folder / "made")[1]
    more = identities + identities // 10
    yield (
        "Extending it by a tenth",
        generate("--identities", more, "--extend", folder / "made", "--out", folder / "more")[1],
    )
    yield "Registering it", run("datasets", "register", folder / "made", data="other")[1]
    job, seconds = run("import", archive, "--kind", "roi")
    yield "Import of crops", seconds
    dataset = job["output"]["dataset"]
    yield "Training, 20 steps", run("train", "recognizer", "--dataset", dataset, "--steps", 20)[1]
    evaluate = partial(run, "evaluate", "--model", "starter-recognizer", "--dataset", dataset)
    yield "Evaluation", evaluate()[1]
    yield "The same, and under `phone`", evaluate("--condition", "phone")[1]
    yield "Report", run("report", dataset)[1]
    yield "Download", run("download", dataset, "--out", folder / "copy")[1]
    yield (
        "Export to RecordIO",
        run("export", folder / "made", "--format", "recordio", "--out", folder / "rec")[1],
    )
    yield "Listing jobs", run("jobs", "list")[1]


def by_client(site: Deployment, folder: Path, archive: Path, identities: int) -> Timings:
    with palmforge.Client(site.url, api_key=KEYS["alpha"]) as client:
        spec = {"method": "rpg", "identities": identities, "samples_per_identity": SAMPLES}
        yield "Synthesis", timed(lambda: client.run("synthesis", spec))[1]
        yield "Preview, warm", timed(lambda: client.preview(spec))[1]
        job, seconds = timed(
            lambda: client.run("import", {"upload": client.upload(archive).id, "kind": "roi"})
        )
        yield "Import of crops", seconds
        dataset = job.output["dataset"]
        yield (
            "Training, 20 steps",
            timed(lambda: client.run("recognizer-training", datasets=[dataset], steps=20))[1],
        )
        yield (
            "Evaluation",
            timed(lambda: client.run("evaluation", model="starter-recognizer", dataset=dataset))[1],
        )
        yield "Report", timed(lambda: client.run("report", dataset=dataset))[1]
        yield "Download", timed(lambda: client.download(dataset, folder / "copy"))[1]
        yield "Listing jobs", timed(lambda: client.jobs(limit=100))[1]


def by_library(folder: Path, archive: Path, identities: int) -> Timings:
    spec = {"method": "rpg", "identities": identities, "samples": SAMPLES, "out": str(folder / "out")}
    call = f"palmforge.generate(**{spec!r})"
    yield (
        "Synthesis",
        measure(sys.executable, "-c", f"import palmforge; {call}", data_dir=folder / "data").seconds,
    )
    login = palmforge.Recognizer()
    with zipfile.ZipFile(archive) as photos:
        first, *others = (photos.read(f"0/{number}.png") for number in range(SAMPLES))
    template = login.enrol(others)
    yield "Verifying a crop", timed(lambda: login.verify(template, first))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--identities", type=int, nargs="+", default=[10, 7500])
    sizes = parser.parse_args().identities
    results: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for identities in sizes:
            (root / f"{identities}.zip").write_bytes(
                crops_zip(range(identities), SAMPLES, secrets.randbits(32))
            )
        results["`--help`"]["Command"].append(f"{measure(PALMFORGE, '--help', data_dir=root).seconds:.2f}")
        for name in ("embedded", "cluster"):
            (root / name).mkdir()
        embedded = stack.enter_context(Deployment(root / "embedded"))
        cluster = stack.enter_context(Deployment(root / "cluster", stack.enter_context(Servers())))
        cluster.start_worker()
        interfaces = {
            "Command": by_command,
            "Python": by_library,
            "Client, HTTP": partial(by_client, embedded),
            "Client, cluster": partial(by_client, cluster),
        }
        for interface, timings in interfaces.items():
            for identities in sizes:
                folder = Path(tempfile.mkdtemp(dir=root))
                for feature, seconds in timings(folder, root / f"{identities}.zip", identities):
                    results[feature][interface].append(f"{seconds:.2f}")
                    print(f"{interface}, {identities}: {feature} {seconds:.2f}", file=sys.stderr)
    rows = [
        [feature, *(" / ".join(cells[name]) for name in interfaces)] for feature, cells in results.items()
    ]
    images = " / ".join(f"{identities * SAMPLES:,}" for identities in sizes)
    print(f"On {hardware()}. Seconds for {images} images.\n\n{table(['', *interfaces], rows)}")


if __name__ == "__main__":
    main()
