"""Whole `palmforge generate` commands at 256 px colour, beside the released RPG-Palm code's network.

    python -m benchmarks.speed --peer CHECKOUT_OF_Ukuer/rpg-palm_AT_ea91b96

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
from palmforge_models.parallel import usable_cores


def train(bench: Bench, on_gpu: bool) -> dict[tuple[str, str], str]:
    """On a CPU the paper networks stay all but untrained, which does not change their speed."""
    light = {} if on_gpu else {"steps": 1500}
    paper = {"recipe": "paper"} | ({} if on_gpu else {"steps": 2, "batch_size": 2})
    return {
        ("rpg", "default"): bench.generator("rpg", "coep-hands", **light),
        ("canny2palm", "default"): bench.generator("canny2palm", "coep-hands", **light),
        ("rpg", "paper"): bench.generator("rpg", "coep-hands", recognizer="starter-recognizer", **paper),
        ("canny2palm", "paper"): bench.generator("canny2palm", "coep-hands", **paper),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="without it, our paper network in eager torch stands in")
    parser.add_argument("--gpu", action="store_true", help="time the peer on CUDA, and make 500,000 images")
    parser.add_argument("--folder", type=Path, default=Path("runs/study"))
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    bench = Bench(arguments.folder, arguments.data)
    models = train(bench, arguments.gpu)
    label, peer = peer_rate(arguments.peer, "cuda" if arguments.gpu else "cpu", usable_cores())
    rows = [[label, "", f"{peer:.1f}", "1", ""]]
    for (method, recipe), model in models.items():
        identities = {"default": 400, "paper": 12}[recipe] * (25 if arguments.gpu else 1)
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "out")
            cost = generate(method, identities, 50, out, "--model", model, data_dir=bench.settings.data_dir)
            shutil.copyfile(out / "preview.png", bench.folder / f"speed-{method}-{recipe}.png")
            with bench.operations() as operations:
                operations.delete_dataset(json.loads(cost.output)["output"]["dataset"])
        sample = bench.synthetic(method, 68, 4, model=model)
        realism = bench.run("report", dataset=sample, reference=bench.real("coep-hands"))["report"]["realism"]
        rate = identities * 50 / cost.seconds
        figures = [f"{identities * 50:,}", f"{rate:.1f}", f"{rate / peer:.1f}", f"{realism['fid']:.0f}"]
        rows.append([f"`{method}`, {recipe} recipe", *figures])
    print(f"On {hardware()}.\n\n{table(['', 'Images', 'A second', 'Times the peer', 'FID'], rows)}")


if __name__ == "__main__":
    main()
