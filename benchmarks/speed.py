"""Whole `palmforge generate` commands at 256 px colour, beside the released RPG-Palm code's network.

    python -m benchmarks.speed --peer CHECKOUT_OF_Ukuer/rpg-palm_AT_ea91b96 [METHOD:RECIPE:4000x20 ...]

It first trains its models on coep-hands, and keeps them. Their contact sheets are left in the folder.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.bench import DATA, Bench, hardware, table
from benchmarks.measure import generate
from benchmarks.peer import peer_rate
from palmforge_models.machine import allowed_cores

JOBS = (
    *(f"{method}:default:4000x20" for method in ("diffusion", "rpg", "canny2palm")),
    *(f"{method}:default:100000x1" for method in ("rpg", "canny2palm")),
    *(f"{method}:paper:30x20" for method in ("rpg", "canny2palm")),
)


def hand_model(bench: Bench, method: str, recipe: str = "default", on_gpu: bool = False) -> str:
    """On a CPU the GANs get few steps, which does not change their speed."""
    if method == "diffusion":
        return bench.generator(method, "coep-hands")
    if recipe == "default":
        fields = {"skin": hand_model(bench, "diffusion")} | ({} if on_gpu else {"steps": 400})
    else:
        fields = {"recognizer": "starter-recognizer"} if method == "rpg" else {}
        fields |= {} if on_gpu else {"steps": 2, "batch_size": 2}
    return bench.generator(method, "coep-hands", recipe=recipe, **fields)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=JOBS)
    parser.add_argument("--peer", type=Path, help="without it, our paper network in eager torch stands in")
    parser.add_argument("--gpu", action="store_true", help="train in full, and time the peer on CUDA")
    parser.add_argument("--folder", type=Path, default=Path("runs/study"))
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    bench, jobs = Bench(arguments.folder, arguments.data), [job.split(":") for job in arguments.jobs]
    models = [hand_model(bench, method, recipe, arguments.gpu) for method, recipe, _ in jobs]
    label, peer = peer_rate(arguments.peer, "cuda" if arguments.gpu else "cpu", allowed_cores())
    header = ["", "Identities × samples", "A second", "Times the peer"]
    print(f"On {hardware()}.\n\n{table(header, [[label, '', f'{peer:.1f}', '1']])}")
    for (method, recipe, shape), model in zip(jobs, models, strict=True):
        identities, samples = map(int, shape.split("x"))
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "out")
            cost = generate(
                method, identities, samples, out, "--model", model, data_dir=bench.settings.data_dir
            )
            shutil.copyfile(out / "preview.png", bench.folder / f"speed-{method}-{recipe}.png")
            with bench.operations() as operations:
                operations.delete_dataset(json.loads(cost.output)["output"]["dataset"])
        rate = identities * samples / cost.seconds
        figures = f"{rate:,.0f} | {rate / peer:.1f}"
        print(f"| `{method}`, {recipe} recipe | {identities:,} × {samples} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
