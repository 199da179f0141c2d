"""The claims of RPG-Palm and Canny2Palm, with MobileFaceNet. Run again after an interruption, and it goes on.

python -m benchmarks.papers --size short --jobs 4 --folder runs/papers
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.bench import DATA, Bench, hardware, table

TESTS = {"tongji-dev": "`tongji-dev`", "tongji-dev-field": "`tongji-dev-field` (simulated)"}
FAR = "1e-4"


class Size(NamedTuple):
    identities: int
    samples: int
    steps: int
    tuning_steps: int
    recognizer: dict[str, Any]
    generators: dict[str, dict[str, Any]]
    """The training of each method's generator."""
    pretraining: dict[str, Any] | None = None


_TOKEN = {"steps": 2, "batch_size": 2, "width": 4}
SIZES = {
    "smoke": Size(
        12,
        2,
        steps=2,
        tuning_steps=2,
        recognizer={"size": 64, "batch_size": 4},
        generators={"rpg": _TOKEN | {"recognizer": "starter-recognizer"}, "canny2palm": _TOKEN},
    ),
    "short": Size(
        4000,
        25,
        steps=5000,
        tuning_steps=1500,
        recognizer={"size": 112, "batch_size": 128},
        generators={"rpg": {"steps": 6000, "width": 32}, "canny2palm": {"steps": 6000, "width": 32}},
        # RPG-Palm's 0.01 suits 78,000 steps. In a short run it would hold its data back against Canny2Palm's.
        pretraining={"learning_rate": 0.1},
    ),
    "full": Size(4000, 100, 80_000, 2500, {"size": 224, "batch_size": 128}, {"rpg": {}, "canny2palm": {}}),
}


@dataclass(frozen=True)
class Data:
    """Synthetic palms to pre-train on."""

    method: str
    options: dict[str, Any] = field(default_factory=dict)
    variation: str = "kiosk"
    generator: dict[str, Any] = field(default_factory=dict)
    preset: str = "rpg-paper"
    pretraining: dict[str, Any] = field(default_factory=dict)


RPG = Data("rpg")
CANNY2PALM = Data(
    "canny2palm",
    options={"donors": "real", "donor_count": 30, "assignment": "paper"},
    preset="canny2palm-paper",
)
REAL = "Real palms only"
ROWS: dict[str, Data | None] = {
    REAL: None,
    "Bézier": Data("bezier", options={"colour": True}),
    "RPG-Palm": RPG,
    "Canny2Palm": CANNY2PALM,
    "RPG-Palm, no identity loss": replace(RPG, generator={"identity_weight": 0, "recognizer": None}),
    "RPG-Palm, no RLOC filter": replace(RPG, options={"rloc_threshold": 1}),
    "Canny2Palm, no cutout": replace(CANNY2PALM, pretraining={"border_cutout": 0}),
    "`diffusion`": Data("diffusion"),
    "`diffusion`, `phone` variation": Data("diffusion", variation="phone"),
}


class Claim(NamedTuple):
    """The false rejects of `row`, as a share of those of `against`."""

    text: str
    row: str
    against: str
    papers: str
    target: str


# The papers' shares are of MobileFaceNet's false rejects at the same FAR, on their 1:1 open-set split.
CLAIMS = [
    Claim("RPG pre-training cuts false rejects", "RPG-Palm", REAL, "0.20", "at most 0.5"),
    Claim("Canny2Palm pre-training cuts false rejects", "Canny2Palm", REAL, "0.46", "at most 0.5"),
    Claim("RPG-Palm beats Bézier", "RPG-Palm", "Bézier", "0.51", "under 1"),
    Claim("Canny2Palm beats Bézier", "Canny2Palm", "Bézier", "0.66", "under 1"),
    Claim("The identity loss helps", "RPG-Palm", "RPG-Palm, no identity loss", "0.39", ""),
    Claim("The RLOC filter helps", "RPG-Palm", "RPG-Palm, no RLOC filter", "0.92, with better creases", ""),
    Claim("The cutout helps", "Canny2Palm", "Canny2Palm, no cutout", "0.79", ""),
    Claim("Our data cuts false rejects", "`diffusion`", REAL, "", "at most 0.20"),
    Claim("The same, with `phone` variation", "`diffusion`, `phone` variation", REAL, "", "at most 0.20"),
]


def synthesize(bench: Bench, size: Size, data: Data) -> str:
    """Methods without a `paper` recipe use their starter, which was trained on the same palms."""
    model = None
    if data.method in size.generators:
        model = bench.generator(data.method, recipe="paper", **size.generators[data.method] | data.generator)
    return bench.synthetic(
        data.method,
        size.identities,
        size.samples,
        model=model,
        options=data.options,
        variation=data.variation,
    )


def train(bench: Bench, size: Size, data: Data | None, seed: int) -> str:
    """Real palms alone get the steps of pre-training and fine-tuning together, at the higher rate."""
    real, common = (
        bench.real("tongji-train"),
        {"backbone": "mobilefacenet", "seed": seed, "channels": 1} | size.recognizer,
    )
    if data is None:
        steps = size.steps + size.tuning_steps
        return bench.recognizer(real, preset=RPG.preset, steps=steps, learning_rate=0.1, **common)
    common["preset"] = data.preset
    pretraining = {"steps": size.steps} | (size.pretraining or {}) | data.pretraining
    start = bench.recognizer(synthesize(bench, size, data), **common, **pretraining)
    return bench.recognizer(real, model=start, steps=size.tuning_steps, **common)


def false_rejects(bench: Bench, size: Size, row: str, seed: int) -> list[float]:
    model = train(bench, size, ROWS[row], seed)
    return [1 - bench.score(model, test)["tar_at_far"][FAR] for test in TESTS]


def report(rejects: dict[str, list[float]]) -> str:
    """The rows measured, and the claims that they bear on."""
    rows = [[name, *(f"{100 * each:.2f}" for each in values)] for name, values in rejects.items()]
    claims = []
    for claim in CLAIMS:
        if claim.row in rejects and claim.against in rejects:
            pairs = zip(rejects[claim.row], rejects[claim.against], strict=True)
            shares = [f"{ours / theirs:.2f}" if theirs else "none to cut" for ours, theirs in pairs]
            claims.append([claim.text, claim.papers, claim.target, *shares])
    return "\n\n".join(
        [
            table([f"False rejects at FAR {FAR}, %", *TESTS.values()], rows),
            table(["Share of false rejects left", "Papers", "Target", *TESTS.values()], claims),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="short")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="a recogniser is trained for each")
    parser.add_argument("--jobs", type=int, default=1, help="rows at once, which keeps a GPU busy")
    parser.add_argument("--threads", type=int, help="of each; by default, every core")
    parser.add_argument("--folder", type=Path, default=Path("runs/papers"))
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    measure = partial(
        false_rejects, Bench(arguments.folder, arguments.data, arguments.threads), SIZES[arguments.size]
    )
    with ProcessPoolExecutor(arguments.jobs) as pool:
        runs = {row: [pool.submit(measure, row, seed) for seed in arguments.seeds] for row in arguments.rows}
    rejects = {row: np.mean([run.result() for run in each], axis=0).tolist() for row, each in runs.items()}
    print(f"At the {arguments.size} size, on {hardware()}.\n\n{report(rejects)}")


if __name__ == "__main__":
    main()
