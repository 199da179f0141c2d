"""Does synthetic data train better recognisers? This prints the tables of docs/study.md.

python -m benchmarks.study --folder runs/study

Run again after an interruption, it goes on. Several processes on one folder share out the work.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from filelock import FileLock, Timeout

from benchmarks.bench import DATA, Bench, NotRun, hardware, table
from palmforge.specs.variation import EffectStrengths
from palmforge_models.measuring.comparison import compare
from palmforge_models.measuring.evaluation import Scores
from palmforge_workers.kinds import KINDS, evaluation
from palmforge_workers.kinds.study.arms import SAMPLES, Arm, errors, main_arms
from palmforge_workers.kinds.study.findings import STARTER

FIELD, CLEAN = "tongji-dev-field", "tongji-dev"
CONDITIONS = [*EffectStrengths.model_fields, "phone"]
BY_CONDITION = ("real", "synthetic", "both", STARTER)
PAIRS = [("real", "synthetic"), ("real", "both"), ("few-real", "few-both"), ("few-real", "few-own")]
LEAKS = {"`starter-diffusion`": "synthetic", "`diffusion` of 30 palms": "few-own"}
IDENTITIES, SMALLER, REPORTED = 4000, (40, 8), 500
FEW = {"share": 0.1}
# An evaluation job leaves out the resamples that a paired comparison needs.
KINDS["scoring"] = replace(evaluation.KIND, name="scoring", run=cast(Any, evaluation.score))


class Row(NamedTuple):
    label: str
    arm: Arm | None
    """None is the starter."""
    seeds: tuple[int, ...] = (0,)
    method: str = "diffusion"
    subset: dict[str, Any] | None = None
    """Of the real palms."""
    own_generator: bool = False
    """Train it on those real palms, in place of the starter, which has seen all 300."""
    debug: bool = False
    """Use a generator that has learnt nothing, to see what a report makes of it."""
    whiten_on_real: bool = False
    """Makes the strongest model of real palms alone, though one that shows which it saw."""


def all_rows(identities: int) -> dict[str, Row]:
    (real, synthetic, both), seeds = main_arms(identities), (0, 1, 2)
    sizes = {ratio: max(identities // ratio, 2) for ratio in SMALLER}
    return {
        "real": Row("300 real palms", real, seeds, whiten_on_real=True),
        "real-default": Row("300 real palms, default whitening", real),
        "synthetic": Row(f"{identities:,} `diffusion` identities", synthetic, seeds),
        "both": Row("Both", both, seeds),
        "few-real": Row("30 real palms", real, subset=FEW, whiten_on_real=True),
        "few-both": Row("30 real palms and the `diffusion` identities", both, seeds, subset=FEW),
        "few-own": Row("30 real palms and identities learnt from them", both, subset=FEW, own_generator=True),
        **{
            method: Row(f"{identities:,} `{method}` identities", synthetic, method=method)
            for method in ("rpg", "canny2palm", "bezier")
        },
        "untrained": Row(
            f"{identities:,} identities from a 6-step `rpg`", synthetic, method="rpg", debug=True
        ),
        **{
            f"synthetic-{IDENTITIES // ratio}": Row(f"{size:,} `diffusion` identities", Arm(False, size))
            for ratio, size in sizes.items()
        },
        STARTER: Row(f"`{STARTER}`", None),
    }


@dataclass(frozen=True)
class Study:
    bench: Bench
    identities: int
    training: dict[str, Any]
    generator_training: dict[str, Any]

    def synthetic(self, row: Row) -> str:
        own = {}
        if row.own_generator:
            own["model"] = self.bench.generator(row.method, subset=row.subset, **self.generator_training)
        elif row.debug:
            own["model"] = self.bench.generator(row.method, preset="debug")
        return self.bench.synthetic(row.method, self.identities, SAMPLES, **own)

    def model(self, row: Row, seed: int) -> str:
        if row.arm is None:
            return STARTER
        real = [{"dataset": self.bench.real("tongji-train"), "subset": row.subset}] if row.arm.real else []
        parts = row.arm.parts(real, self.synthetic(row) if row.arm.identities else None)
        whitening = {"whiten_on_real": True} if row.whiten_on_real else {}
        return self.bench.recognizer(*parts, seed=seed, **self.training, **whitening)

    def scores(self, row: Row, seed: int, test: str, **spec: Any) -> Scores:
        model, dataset = self.model(row, seed), self.bench.real(test)
        return cast(Scores, self.bench.run("scoring", model=model, dataset=dataset, **spec))

    def by_condition(self, row: Row) -> Scores:
        return self.scores(row, 0, CLEAN, conditions=CONDITIONS)

    def verdict(self, row: Row) -> str:
        """A report's, on a row that trains on a whole synthetic set alone."""
        return f"`{self.report(row)['verdict']}`" if row.arm == Arm(False, self.identities) else ""

    def report(self, row: Row, **spec: Any) -> dict[str, Any]:
        part = {"dataset": self.synthetic(row), "subset": {"identities": REPORTED}}
        return self.bench.run("report", datasets=[part], **spec)["report"]

    def leakage(self, row: Row) -> dict[str, Any]:
        training = {"dataset": self.bench.real("tongji-train"), "subset": row.subset}
        return self.report(row, reference=self.bench.real(CLEAN), training_datasets=[training])

    def run(self, name: str, row: Row, seed: int) -> None:
        for test in (FIELD, CLEAN):
            self.scores(row, seed, test)
        if seed == 0:
            self.verdict(row)
            if name in BY_CONDITION:
                self.by_condition(row)


def ran[T](work: Callable[..., T], *arguments: Any) -> T | None:
    with suppress(NotRun):
        return work(*arguments)
    return None


def percent(shares: list[float]) -> str:
    spread = f" ± {100 * statistics.stdev(shares):.2f}" if len(shares) > 1 else ""
    return f"{100 * statistics.mean(shares):.2f}{spread}" if shares else ""


def headline(study: Study, rows: dict[str, Row]) -> Iterator[list[str]]:
    for row in rows.values():
        found = [[ran(study.scores, row, seed, test) for seed in row.seeds] for test in (FIELD, CLEAN)]
        shares = [[errors(scores).share for scores in each if scores] for each in found]
        if shares[0]:
            yield [row.label, *map(percent, shares), str(len(shares[0])), ran(study.verdict, row) or ""]


def paired(study: Study, rows: dict[str, Row]) -> Iterator[list[str]]:
    for first, second in ((rows[a], rows[b]) for a, b in PAIRS):
        for seed in first.seeds:
            before, after = (ran(study.scores, row, seed, FIELD) for row in (first, second))
            if before and after:
                found = compare(before, after)
                change, (low, high) = found.candidate - found.baseline, found.interval
                points = f"{100 * change:+.2f} ({100 * low:+.2f} to {100 * high:+.2f})"
                yield [first.label, second.label, str(seed), points, found.outcome.replace("_", " ")]


def conditions(study: Study, rows: dict[str, Row]) -> Iterator[list[str]]:
    for row in (rows[name] for name in BY_CONDITION):
        if scores := ran(study.by_condition, row):
            yield [row.label, *(percent([errors(scores, each).share]) for each in (None, *CONDITIONS))]


def leaks(study: Study, rows: dict[str, Row]) -> Iterator[list[str]]:
    for label, name in LEAKS.items():
        if report := ran(study.leakage, rows[name]):
            found, identities = report["leakage"], report["identities"]
            pieces = found["pieces"]  # None where the training people are too few to search.
            yield [
                label,
                f"{identities['distinct']} of {identities['examined']}",
                *(f"{found[side]['mean']:.3f}" for side in ("synthetic", "unseen")),
                f"{found['closer_than_unseen']:.2f}",
                f"{pieces['copying']} of {pieces['examined']}" if pieces else "",
                ("yes" if pieces["leaks"] else "no") if pieces else "",
                f"`{report['verdict']}`",
            ]


def tests(study: Study, rows: dict[str, Row]) -> Iterator[list[str]]:
    """An import leaves out the photos that a login would refuse."""
    for test in (FIELD, CLEAN):
        if scores := next(filter(None, (ran(study.scores, row, 0, test) for row in rows.values())), None):
            counts = scores["people"], scores["images"], scores["genuine_pairs"], scores["impostor_pairs"]
            yield [f"`{test}`", *(f"{count:,}" for count in counts), errors(scores).far or "none: EER"]


def print_tables(study: Study, rows: dict[str, Row]) -> None:
    print(f"On {hardware()}. False rejects in percent at each test's FAR, with their deviation over seeds.")
    for header, lines in (
        (["Test", "People", "Images", "Genuine pairs", "Impostor pairs", "FAR"], tests),
        (["Trained on", f"`{FIELD}` (simulated)", f"`{CLEAN}`", "Seeds", "Report"], headline),
        (["From", "To", "Seed", f"Change on `{FIELD}` (95% interval)", "Outcome"], paired),
        ([f"On `{CLEAN}`, seed 0", "Plain", *(f"`{each}`" for each in CONDITIONS)], conditions),
        (["Generator", "Distinct", "Nearest", "Unseen's", "Closer", "Copying", "Leaks", "Report"], leaks),
    ):
        print(f"\n{table(header, list(lines(study, rows)))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("runs/study"))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the real sets' zips")
    names = [*all_rows(IDENTITIES), "leaks"]
    parser.add_argument("--rows", nargs="+", choices=names, default=names, help="run these, in this order")
    parser.add_argument("--seeds", nargs="+", type=int, choices=(0, 1, 2), default=(0, 1, 2))
    parser.add_argument("--steps", type=int, help="of each recogniser, in place of the standard")
    parser.add_argument("--generator-steps", type=int, help="likewise, of the generator of 30 palms")
    parser.add_argument("--identities", type=int, default=IDENTITIES, help="of each synthetic set")
    parser.add_argument("--threads", type=int, help="by default, every core")
    parser.add_argument("--print", action="store_true", help="run nothing, and print what has been run")
    args = parser.parse_args()
    bench, rows = Bench(args.folder, args.data, args.threads), all_rows(args.identities)
    schedules = ({"steps": steps} if steps else {} for steps in (args.steps, args.generator_steps))
    study = Study(bench, args.identities, *schedules)

    work: dict[tuple[str, int], Callable[[], object]] = {
        (name, seed): partial(study.run, name, row, seed) for name, row in rows.items() for seed in row.seeds
    }
    work["leaks", 0] = lambda: [study.leakage(rows[name]) for name in LEAKS.values()]
    wanted = [(name, seed) for seed in args.seeds for name in args.rows if (name, seed) in work]
    # First what no other process has in hand, and then whatever one of them left unfinished.
    for blocking in () if args.print else (False, True):
        for name, seed in wanted:
            lock = FileLock(bench.folder / "cells" / f"row-{name}-{seed}.lock")
            with suppress(Timeout), lock.acquire(blocking=blocking):
                work[name, seed]()
    bench.read_only = True
    print_tables(study, rows)


if __name__ == "__main__":
    main()
