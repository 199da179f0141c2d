"""How a study spends its time, given what this machine was seen to do."""

from typing import NamedTuple

from palmforge_workers.kinds.study.arms import SAMPLES

GENERATOR_SHARE = 1 / 4
SIZE_RATIO = 4
LEAST_STEPS = 20
_LEAST_IDENTITIES = 16
# Of the standard schedule: the least that is worth a point on the curve, and the most that still pays.
_USABLE, _LONGEST = 1 / 5, 4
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


def trial_seconds(budget: float) -> float:
    return min(max(budget / 100, 1.5), 15)


def generator_steps(budget: float, speed: Speed, standard: int) -> int:
    affordable = int((GENERATOR_SHARE * budget - speed.overhead) / max(speed.step, 1e-6))
    return min(standard, max(affordable, LEAST_STEPS))


def plan(seconds: float, speed: Speed, scoring: float, identity: float, standard: int, batch: int) -> Plan:
    """`scoring` is the seconds of one evaluation, and `identity` those of making one synthetic identity.

    A short time goes to fewer sizes rather than to models that have learnt nothing.
    """
    identities_a_step = batch / (SAMPLES * _VIEWS_AN_IMAGE)
    for sizes in (3, 2, 1):
        arms = sizes + 2
        for_steps = seconds - arms * (speed.overhead + scoring)
        steps = for_steps / (arms * speed.step + identities_a_step * identity)
        if steps >= _USABLE * standard:
            break
    steps = _rounded(min(max(steps, LEAST_STEPS), _LONGEST * standard))
    largest = max(steps * identities_a_step, _LEAST_IDENTITIES)
    wanted = (_rounded(largest / SIZE_RATIO**rank) for rank in range(sizes))
    return Plan(steps, [size for size in wanted if size >= _LEAST_IDENTITIES])


def _rounded(count: float) -> int:
    """Down, to two significant digits."""
    unit = 10 ** max(len(str(int(count))) - 2, 0)
    return int(count) // unit * unit
