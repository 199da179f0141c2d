"""Does synthetic data train better recognisers? Run again after an interruption, and it goes on.

python -m benchmarks.study --size cpu --folder runs/study
"""

import argparse
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.bench import DATA, Bench, hardware, table
from benchmarks.donors import donor_likeness

TESTS = ("tongji-dev", "coep-hands", "11k-hands")
TENTH = {"share": 0.1}
PARTS = ("headline", "longer", "recipes", "ablations", "reports", "donors", "starter")


@dataclass(frozen=True)
class Size:
    identities: int
    samples: int
    steps: int
    tuning_steps: int
    batch_size: int
    generator_steps: int
    paper_steps: int
    paper_width: int


# Each has a full size for the headline rows, and a shortened one for the recipes and ablations.
SIZES = {
    "smoke": [Size(12, 2, 4, 2, 8, 2, 2, 4)] * 2,
    "cpu": [Size(2000, 8, 3000, 400, 64, 4000, 1500, 16), Size(600, 6, 500, 150, 64, 1000, 1500, 16)],
    "gpu": [Size(20_000, 20, 20_000, 1000, 256, 20_000, 50_000, 64)] * 2,
}
Row = Callable[[], list[str]]


def percent(values: list[float]) -> str:
    spread = f" ± {100 * statistics.stdev(values):.1f}" if len(values) > 1 else ""
    return f"{100 * statistics.mean(values):.1f}{spread}"


@dataclass(frozen=True)
class Study:
    bench: Bench
    size: Size
    seeds: tuple[int, ...]
    backbone: str = "small"
    tests: tuple[str, ...] = TESTS

    def sized(self, **changes: int) -> "Study":
        return replace(self, size=replace(self.size, **changes))

    def generator(self, method: str, recipe: str = "default", **spec: Any) -> str:
        size = self.size
        paper = {"steps": size.paper_steps, "width": size.paper_width}
        schedule = paper if recipe == "paper" else {"steps": size.generator_steps}
        return self.bench.generator(method, recipe=recipe, **schedule, **spec)

    def data(self, method: str, options: dict[str, Any] | None = None, **generator: Any) -> str:
        model = None if method == "bezier" else self.generator(method, **generator)
        return self.bench.synthetic(
            method, self.size.identities, self.size.samples, model=model, options=options or {}
        )

    def real(self, subset: dict[str, Any] | None = None) -> dict[str, Any]:
        return {"dataset": self.bench.real("tongji-train"), "subset": subset}

    def train(self, *datasets: Any, steps: int, seed: int, **spec: Any) -> str:
        common = {"backbone": self.backbone, "batch_size": self.size.batch_size}
        return self.bench.recognizer(*datasets, steps=steps, seed=seed, **common, **spec)

    def cells(self, models: list[str]) -> list[str]:
        """TAR at FAR 1e-4 on the first test. The other sets are too small for that, and give their EER."""
        results = {test: [self.bench.score(model, test) for model in models] for test in self.tests}
        return [
            percent([score["tar_at_far"]["1e-4"] if test == TESTS[0] else score["eer"] for score in scores])
            for test, scores in results.items()
        ]

    def real_only(self, subset: dict[str, Any] | None = None, **spec: Any) -> list[str]:
        """As many steps as pre-training and fine-tuning take together."""
        spec = {"steps": self.size.steps + self.size.tuning_steps} | spec
        models = [self.train(self.real(subset), seed=seed, **spec) for seed in self.seeds]
        return [cell for alone in self.cells(models) for cell in (alone, "")]

    def pretrained(self, methods: str, options: dict[str, Any] | None = None, **generator: Any) -> list[str]:
        """Synthetic data alone, then fine-tuned on the real palms that its generators saw."""
        data = [self.data(method, options, **generator) for method in methods.split("+")]
        real = self.real(generator.get("subset"))
        alone = [self.train(*data, steps=self.size.steps, seed=seed) for seed in self.seeds]
        tuned = [
            self.train(real, model=model, steps=self.size.tuning_steps, seed=seed)
            for seed, model in zip(self.seeds, alone, strict=True)
        ]
        return [cell for pair in zip(self.cells(alone), self.cells(tuned), strict=True) for cell in pair]

    def shaken_too(self, model: str) -> list[str]:
        shaken = self.bench.score(model, shake=True)["tar_at_far"]["1e-4"]
        plain, *others = self.cells([model])
        return [plain, percent([shaken]), *others]

    def on_whole_hands(self, swap: bool) -> list[str]:
        """Backgrounds exist only in whole hands, so this trains on coep-hands and tests on 11k-hands."""
        data = self.data("canny2palm", {"swap_backgrounds": swap}, dataset="coep-hands", size=128)
        model = self.train(data, steps=self.size.steps, seed=0, region="hand")
        return [f"EER {percent([self.bench.score(model, '11k-hands')['eer']])} on 11k-hands", ""]

    def leakage(self, method: str, **options: Any) -> list[str]:
        data = self.sized(identities=min(500, self.size.identities), samples=4).data(method, options)
        report = self.bench.run("report", dataset=data, reference=self.bench.real("tongji-dev"))["report"]
        leak, identities = report["leakage"], report["identities"]
        return [
            f"{identities['distinct']} of {identities['examined']}",
            f"{report['realism']['fid']:.0f}",
            *(f"{leak[side]['mean']:.3f}" for side in ("synthetic", "unseen")),
            f"{leak['closer_than_unseen']:.2f}",
        ]


def headline(study: Study) -> dict[str, Row]:
    return {
        "Real only": study.real_only,
        "`rpg`": partial(study.pretrained, "rpg"),
        "`canny2palm`": partial(study.pretrained, "canny2palm"),
        "A tenth of the real palms: real only": partial(replace(study, seeds=(0,)).real_only, TENTH),
        "A tenth of the real palms: `rpg`": partial(
            replace(study, seeds=(0,)).pretrained, "rpg", subset=TENTH
        ),
    }


def longer(study: Study) -> dict[str, Row]:
    study = study.sized(steps=2 * study.size.steps, tuning_steps=2 * study.size.tuning_steps)
    return {"Real only": study.real_only, "Both methods": partial(study.pretrained, "rpg+canny2palm")}


def starter(study: Study) -> dict[str, Row]:
    return {
        "CompCode": partial(study.shaken_too, "compcode"),
        "`starter-recognizer`": partial(study.shaken_too, "starter-recognizer"),
    }


def recipes(study: Study) -> dict[str, Row]:
    as_published = {"donors": "real", "assignment": "paper"}
    return {
        "Real only": study.real_only,
        "`bezier`": partial(study.pretrained, "bezier"),
        "`rpg`": partial(study.pretrained, "rpg"),
        "`rpg`, paper recipe": partial(study.pretrained, "rpg", recipe="paper"),
        "`canny2palm`": partial(study.pretrained, "canny2palm"),
        "`canny2palm`, paper recipe": partial(study.pretrained, "canny2palm", as_published, recipe="paper"),
    }


def ablations(study: Study) -> dict[str, Row]:
    size, few = study.size, {"donor_count": 29}
    rpg, canny = partial(study.pretrained, "rpg"), partial(study.pretrained, "canny2palm")
    dense = replace(study, backbone="dense")
    return {
        "Real only": study.real_only,
        "Real only, half the learning rate": partial(study.real_only, learning_rate=2.5e-3),
        "Real only, twice the learning rate": partial(study.real_only, learning_rate=1e-2),
        "`rpg`": rpg,
        "A sixth of the identities": partial(study.sized(identities=size.identities // 6).pretrained, "rpg"),
        "Half the samples an identity": partial(study.sized(samples=size.samples // 2).pretrained, "rpg"),
        "A third of the real palms": partial(rpg, subset={"share": 1 / 3}),
        "No latent modulation": partial(rpg, {"vary_latent": False}),
        "No RLOC filter": partial(rpg, {"rloc_threshold": 1}),
        "`rpg`, paper recipe": partial(rpg, recipe="paper"),
        "No identity loss": partial(rpg, recipe="paper", identity_weight=0),
        "`canny2palm`: 307 donors, at most 1 block shared": canny,
        "29 donors, at most 2 blocks shared": partial(canny, few),
        "29 donors, at most 5 blocks shared (Algorithm 1)": partial(canny, few | {"assignment": "paper"}),
        "Real donors": partial(canny, {"donors": "real"}),
        "Whole hands, backgrounds swapped": partial(study.on_whole_hands, True),
        "Whole hands, one background an identity": partial(study.on_whole_hands, False),
        "`dense` backbone: real only": dense.real_only,
        "`dense` backbone: `rpg`": partial(dense.pretrained, "rpg"),
    }


def reports(study: Study) -> dict[str, Row]:
    return {
        "`rpg`": partial(study.leakage, "rpg"),
        "`canny2palm`, synthetic donors": partial(study.leakage, "canny2palm"),
        "`canny2palm`, real donors": partial(study.leakage, "canny2palm", donors="real"),
    }


def donors(study: Study) -> dict[str, Row]:
    return {"`canny2palm`, real donors": lambda: donor_likeness(study.bench, study.generator("canny2palm"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="cpu")
    parser.add_argument("--folder", type=Path, default=Path("runs/study"))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the real sets' zips")
    parser.add_argument("--parallel", type=int, default=2, help="rows at once, each on one core")
    parser.add_argument("--only", nargs="+", choices=PARTS)
    arguments = parser.parse_args()
    bench = Bench(arguments.folder, arguments.data, threads=1 if arguments.parallel > 1 else None)
    full, short = SIZES[arguments.size]
    columns = [f"{test}, {stage}" for test in TESTS for stage in ("alone", "fine-tuned")]
    parts = {
        "headline": (headline(Study(bench, full, (0, 1, 2))), columns),
        "longer": (longer(Study(bench, full, (0,))), columns),
        "recipes": (recipes(Study(bench, short, (0,))), columns),
        "ablations": (ablations(Study(bench, short, (0,), tests=TESTS[:1])), columns[:2]),
        "reports": (reports(Study(bench, full, (0,))), ["Distinct", "FID", "Synthetic", "Unseen", "Closer"]),
        "donors": (donors(Study(bench, full, (0,))), ["To own donors", "Unseen to them", "Picked out"]),
        "starter": (starter(Study(bench, full, (0,))), [TESTS[0], "shaken", *TESTS[1:]]),
    }
    print(f"On {hardware()}.\nFull: {full}\nShortened: {short}")
    with ThreadPoolExecutor(arguments.parallel) as pool:
        started = {
            name: ({label: pool.submit(row) for label, row in rows.items()}, header)
            for name, (rows, header) in parts.items()
            if name in (arguments.only or PARTS)
        }
        for name, (rows, header) in started.items():
            print(f"\n{table([name.title(), *header], [])}", flush=True)
            for label, row in rows.items():
                print(f"| {' | '.join([label, *row.result()])} |", flush=True)


if __name__ == "__main__":
    main()
