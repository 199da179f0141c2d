"""Flags follow from a spec's types, whatever they are."""

import shlex
from typing import Literal

import pytest

from palmforge.specs.base import DatasetKey, Spec
from palmforge.specs.subsets import DatasetPart, Subset
from palmforge.specs.variation import Condition, Variation
from palmforge_service.cli import Parser
from palmforge_service.cli.flags import add_flags, given_fields


class Inner(Spec):
    subset: Subset | None = None
    depth: int = 0


class Everything(Spec):
    dataset: DatasetKey | None = None
    datasets: list[DatasetKey | DatasetPart] = []  # noqa: RUF012
    variation: Variation = "kiosk"
    conditions: list[Condition] = []  # noqa: RUF012
    sizes: list[int] = []  # noqa: RUF012
    terms: list[str] = []  # noqa: RUF012
    inner: Inner | None = None
    steps: int | Literal["auto"] = "auto"
    shake: bool = False


def parse(line):
    add_flags(parser := Parser(), Everything)
    args = parser.parse_args(words := shlex.split(line))
    parser.refuse_idle_flags(words)
    Everything.parse(fields := given_fields(args, Everything))
    return fields


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("--dataset a", {"dataset": "a"}),
        ("--dataset 'May: 12:30'", {"dataset": "May: 12:30"}),
        (
            "--dataset a --dataset b:protocol=open-set-1:1",
            {"datasets": ["a", {"dataset": "b", "subset": {"protocol": "open-set-1:1"}}]},
        ),
        ("--variation phone", {"variation": "phone"}),
        (
            "--variation pose=1,blur=0.5 --variation noise=2",
            {"variation": {"pose": 1, "blur": 0.5, "noise": 2}},
        ),
        (
            "--condition blur,noise --condition pose=1,bend=1",
            {"conditions": ["blur", "noise", {"pose": 1, "bend": 1}]},
        ),
        ("--sizes 1,20 --size 300", {"sizes": [1, 20, 300]}),
        ("--term 'Ours, alone.' --term a=b", {"terms": ["Ours, alone.", "a=b"]}),
        (
            """--inner subset.share=0.5 --inner '{"subset": {"identities": 2}}'""",
            {"inner": {"subset": {"share": 0.5, "identities": 2}}},
        ),
        ("--steps 7 --shake", {"steps": 7, "shake": True}),
        ("--steps auto", {"steps": "auto"}),
    ],
)
def test_what_is_typed_becomes_the_fields(line, fields):
    assert parse(line) == fields


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--steps 1 --steps=2", "--steps is given twice"),
        ("--variation phone --variation kiosk", "one name"),
        ("--variation phone --variation blur=1", "one name"),
        ("--variation blur=1 --variation blur=2", "blur is given twice"),
        ("--variation blur=1,blur=2", "blur is given twice"),
        ("""--variation '{"blur": 1, "blur": 2}'""", "blur is given twice"),
        ("--shake --no-shake", "contradict"),
        ("--sizes 1,many", "not a list of numbers"),
    ],
)
def test_nothing_typed_is_dropped(capsys, line, cause):
    with pytest.raises(SystemExit):
        parse(line)
    assert cause in capsys.readouterr().err
