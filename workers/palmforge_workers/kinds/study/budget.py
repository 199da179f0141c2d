"""How a study spends its time, given what this machine was seen to do."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from palmforge_workers.kinds.study.arms import SAMPLES

GENERATOR_SHARE = 1 / 4
SIZE_RATIO = 4
LEAST_STEPS = 20
_LEAST_IDENTITIES = 16
# Of the standard schedule: the least that is worth a point on the curve, and the most that still pays.
_USABLE, _LONGEST = 1 / 5, 4
_USABLE_GENERATOR = 1 / 2
_MARGIN = 1.3
_VIEWS_AN_IMAGE = 6
# Exporting a model takes about as long as getting to the first step.
_STARTS_A_TRAINING = 2


class Speed(NamedTuple):
    """Of a training, in seconds."""

    start: float
    step: float

    @property
    def overhead(self) -> float:
        return _STARTS_A_TRAINING * self.start


class Plan(NamedTuple):
    steps: int
    """Of every recogniser."""
    sizes: list[int]
    """Numbers of synthetic identities, the largest first."""


class Haste(NamedTuple):
    """A training that is too short to judge by."""

    what: Literal["generator", "recognisers"]
    steps: int
    usable: int | None = None
    minutes: int | None = None
    """A budget that would do on this machine. Neither is known under the `debug` preset."""


def trial_seconds(budget: float) -> float:
    return min(max(budget / 100, 1.5), 15)


def generator_steps(budget: float, speed: Speed, standard: int) -> int:
    affordable = int((GENERATOR_SHARE * budget - speed.overhead) / max(speed.step, 1e-6))
    return min(standard, max(affordable, LEAST_STEPS))


def generator_haste(steps: int, speed: Speed, standard: int) -> Haste | None:
    usable = math.ceil(_USABLE_GENERATOR * standard)
    minutes = _minutes((speed.overhead + usable * speed.step) / GENERATOR_SHARE)
    return Haste("generator", steps, usable, minutes) if steps < usable else None


@dataclass(frozen=True)
class Costs:
    """Of the recognisers and their data."""

    speed: Speed
    scoring: float
    """Seconds for one evaluation."""
    identity: float
    """Seconds for one synthetic identity."""
    standard_steps: int
    batch_size: int

    def plan(self, seconds: float) -> Plan:
        """A short time goes to fewer sizes rather than to models that have learnt nothing."""
        for sizes in (3, 2, 1):
            fixed = self._seconds(sizes, 0)
            steps = (seconds - fixed) / max(self._seconds(sizes, 1) - fixed, 1e-6)
            if steps >= self._usable:
                break
        steps = _rounded(min(max(steps, LEAST_STEPS), _LONGEST * self.standard_steps))
        largest = max(self._identities(steps), _LEAST_IDENTITIES)
        wanted = (_rounded(largest / SIZE_RATIO**rank) for rank in range(sizes))
        return Plan(steps, [size for size in wanted if size >= _LEAST_IDENTITIES])

    def haste(self, steps: int) -> Haste | None:
        minutes = _minutes(self._seconds(1, self._usable) / (1 - GENERATOR_SHARE))
        return Haste("recognisers", steps, self._usable, minutes) if steps < self._usable else None

    @property
    def _usable(self) -> int:
        return _rounded(_USABLE * self.standard_steps)

    def _identities(self, steps: float) -> float:
        return steps * self.batch_size / (SAMPLES * _VIEWS_AN_IMAGE)

    def _seconds(self, sizes: int, steps: int) -> float:
        arm = self.speed.overhead + steps * self.speed.step + self.scoring
        return (sizes + 2) * arm + self._identities(steps) * self.identity


def _minutes(seconds: float) -> int:
    """With room for the trials, and for a machine that is not always as quick."""
    return math.ceil(_MARGIN * seconds / 60)


def _rounded(count: float) -> int:
    """Down, to two significant digits."""
    unit = 10 ** max(len(str(int(count))) - 2, 0)
    return int(count) // unit * unit
