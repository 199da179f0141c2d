"""ROC, EER and TAR at FAR, with intervals from resampling people."""

from dataclasses import dataclass

import numpy as np

from palmforge_models.seeds import stream

FARS = {f"1e-{power}": 10.0**-power for power in (3, 4, 5, 6)}
LEAST_FALSE_ACCEPTS = 10
RESAMPLES = 200
_TAIL_SHARE = 4e-3
_BULK_PAIRS = 50_000


@dataclass(frozen=True)
class Pairs:
    scores: np.ndarray
    people: np.ndarray
    """The two people of each pair, dense from 0: (pairs, 2)."""


class Roc:
    """The curve at each distinct genuine score, from high to low. A pair is accepted at or above a score."""

    def __init__(self, genuine: np.ndarray, impostor_ascending: np.ndarray) -> None:
        self.thresholds, self._steps = np.unique(-genuine, return_inverse=True)
        self._at_least = len(impostor_ascending) - np.searchsorted(impostor_ascending, -self.thresholds)
        self.far = self._at_least / len(impostor_ascending)
        self.tar = np.bincount(self._steps).cumsum() / len(genuine)

    def reweigh(self, genuine: np.ndarray, impostor_ascending: np.ndarray) -> None:
        """Count each pair by its weight instead of once."""
        accepted = np.r_[0, impostor_ascending[::-1].cumsum()]
        self.far = accepted[self._at_least] / max(accepted[-1], 1)
        self.tar = np.bincount(self._steps, genuine).cumsum() / max(genuine.sum(), 1)

    def tar_at(self, far: float | np.ndarray) -> np.ndarray:
        return np.r_[0, self.tar][np.searchsorted(self.far, far * (1 + 1e-9), side="right")]

    def eer(self) -> float:
        """The lowest rate that both kinds of error can be held to."""
        return float(np.maximum(self.far, 1 - self.tar).min())


def supported_fars(impostor_pairs: int) -> dict[str, float]:
    return {name: far for name, far in FARS.items() if round(far * impostor_pairs, 6) >= LEAST_FALSE_ACCEPTS}


def person_weights(people: int) -> np.ndarray:
    """How often each person is drawn in each resample: (resamples, people)."""
    return stream("resample").multinomial(people, np.full(people, 1 / people), RESAMPLES)


def interval(values: np.ndarray | list[float]) -> list[float]:
    return np.percentile(values, (2.5, 97.5)).round(6).tolist()


def verify(genuine: Pairs, impostor: Pairs, people: int) -> dict[str, object]:
    """Exact figures, their 95% intervals, and the curve down to the lowest supported FAR."""
    fars, count = supported_fars(len(impostor.scores)), len(impostor.scores)
    ascending = np.sort(impostor.scores)
    roc = Roc(genuine.scores, ascending)
    grid = np.geomspace(min(1, LEAST_FALSE_ACCEPTS / count), 1, 60)
    resampled = _resample(
        genuine, impostor, people, ascending[int(count * (1 - _TAIL_SHARE))], list(fars.values())
    )
    return {
        "eer": roc.eer(),
        "tar_at_far": {name: float(roc.tar_at(far)) for name, far in fars.items()},
        "intervals": {
            "eer": interval(resampled[:, 0]),
            "tar_at_far": {name: interval(resampled[:, 1 + place]) for place, name in enumerate(fars)},
        },
        "roc": {"far": grid.tolist(), "tar": roc.tar_at(grid).round(6).tolist()},
        "genuine_pairs": len(genuine.scores),
        "impostor_pairs": count,
    }


def _resample(
    genuine: Pairs, impostor: Pairs, people: int, tail_from: float, fars: list[float]
) -> np.ndarray:
    """EER and TARs of each resample. The highest impostors all count, and a sample stands for the rest."""
    in_tail = impostor.scores > tail_from
    stride = -(-len(impostor.scores) // _BULK_PAIRS)
    bulk = stream("bulk").choice(len(in_tail), len(in_tail) // stride, replace=stride > 1)
    kept = np.r_[np.flatnonzero(in_tail), bulk[~in_tail[bulk]]]
    kept = kept[impostor.scores[kept].argsort()]
    base, (first, second) = np.where(in_tail[kept], 1.0, stride), impostor.people[kept].T
    roc, results = Roc(genuine.scores, impostor.scores[kept]), []
    for weights in person_weights(people):
        # One person's left and right palm are an impostor pair that is drawn once with them.
        pair_weights = weights[first] * np.where(first == second, 1, weights[second])
        roc.reweigh(weights[genuine.people[:, 0]], base * pair_weights)
        results.append([roc.eer(), *roc.tar_at(np.array(fars))])
    return np.array(results)
