"""ROC, EER, TAR at FAR and thresholds, with intervals from resampling people."""

from collections.abc import Iterator

import numpy as np

from palmforge_models.measuring.tally import Pairs, lowest_score, to_bins
from palmforge_models.seeds import stream

FARS = {f"1e-{power}": 10.0**-power for power in range(2, 9)}
USUAL_FAR = 1e-4
LEAST_FALSE_ACCEPTS = 10
RESAMPLES = 200


class Roc:
    """From two histograms over the same rising steps. A pair is accepted at or above a step."""

    def __init__(self, genuine: np.ndarray, impostor: np.ndarray) -> None:
        self._genuine = genuine
        self._tar, self._far = _share_at_or_above(genuine), _share_at_or_above(impostor)

    def tar_at(self, far: float | np.ndarray) -> np.ndarray:
        return self._tar[self._step_at(far)]

    def eer(self) -> float:
        """The lowest rate that both kinds of error can be held to."""
        return float(np.maximum(self._far, 1 - self._tar).min())

    def threshold_at(self, far: float) -> float:
        """For a tally's histograms: the middle of the thresholds that give this FAR's TAR.

        Where genuine pairs stand clear of strangers, that leaves a margin for new people on both sides.
        """
        step = int(self._step_at(far))
        room = np.flatnonzero(self._genuine[step:])
        return lowest_score(step + (int(room[0]) // 2 if len(room) else 0))

    def _step_at(self, far: float | np.ndarray) -> np.ndarray:
        return np.searchsorted(-self._far, -np.asarray(far) * (1 + 1e-9))


def _share_at_or_above(histogram: np.ndarray) -> np.ndarray:
    """With one more step, which accepts nothing."""
    counts = np.r_[histogram[::-1].cumsum()[::-1], 0]
    return counts / (counts[0] or 1)


def supported_fars(impostor_pairs: int) -> list[str]:
    return [name for name, far in FARS.items() if round(far * impostor_pairs, 6) >= LEAST_FALSE_ACCEPTS]


def working_far(names: list[str]) -> str | None:
    """The strictest of these FARs, down to the usual one."""
    return min((name for name in names if FARS[name] >= USUAL_FAR), key=FARS.__getitem__, default=None)


def person_weights(people: int) -> Iterator[np.ndarray]:
    """How often each person is drawn in each resample. They are the same for every matcher."""
    rng = stream("resample")
    return (np.bincount(rng.integers(people, size=people), minlength=people) for _ in range(RESAMPLES))


def resample(genuine: Pairs, impostor: Pairs, people: np.ndarray) -> Iterator[Roc]:
    """The curve of each resample. `people` says whose each image is, dense from 0."""
    steps = np.unique(np.r_[0, to_bins(genuine.scores)])
    places = [np.searchsorted(steps, to_bins(each.scores), side="right") - 1 for each in (genuine, impostor)]
    count = int(people.max()) + 1
    owners = []
    for each in (genuine, impostor):
        # A pair within one person, such as their two hands, is drawn once with them: its other owner is
        # an extra person whose weight is always 1.
        first, second = people[each.first].astype(np.intp), people[each.second].astype(np.intp)
        owners.append((first, np.where(first == second, count, second)))
    for drawn in person_weights(count):
        weights = np.r_[drawn, 1.0]
        yield Roc(
            *(
                np.bincount(place, each.weights * weights[first] * weights[second], len(steps))
                for each, place, (first, second) in zip((genuine, impostor), places, owners, strict=True)
            )
        )


def unseen_share(people: int) -> float:
    """How many people can be unlike all those tested, with a chance of 5% that none was drawn."""
    return float(1 - 0.05 ** (1 / people))


def interval(rate: float, resampled: np.ndarray | list[float], people: int) -> list[float]:
    """A 95% interval. Resampling cannot draw an error that was never seen, so `unseen_share` widens it."""
    low, high = np.percentile(resampled, (2.5, 97.5))
    unseen = unseen_share(people)
    return np.round([min(low, rate * (1 - unseen)), max(high, rate + (1 - rate) * unseen)], 6).tolist()
