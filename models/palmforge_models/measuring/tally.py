"""Counts any number of scores in fixed memory, and remembers which pairs the hardest belong to."""

from typing import NamedTuple

import numpy as np

from palmforge_models.seeds import stream

BINS = 2**18
KEPT_WHOLE = 5000
_KEPT = np.dtype([("score", "f4"), ("rank", "i4"), ("first", "i4"), ("second", "i4"), ("lot", "f4")])


def to_bins(scores: np.ndarray) -> np.ndarray:
    return ((scores + 1) * np.float32(BINS / 2)).astype(np.int32).clip(0, BINS - 1)


def lowest_score(bin_number: int) -> float:
    return bin_number / (BINS / 2) - 1


class Pairs(NamedTuple):
    """Pairs of images, hardest first. Each stands for `weights` pairs of about its score."""

    scores: np.ndarray
    first: np.ndarray
    second: np.ndarray
    weights: np.ndarray


class Tally:
    """A histogram of every score, and a sample of the pairs for resampling people and naming the worst.

    The hardest pairs are the lowest genuine ones and the highest impostors. The n-th hardest is kept with
    the chance KEPT_WHOLE / n, so every FAR rests on thousands of kept pairs, and a billion pairs keep 66,000.
    """

    def __init__(self, genuine: bool) -> None:
        self._genuine = genuine
        self._by_rank = np.zeros(BINS, np.int64)  # From the hardest bin.
        self._kept = np.empty(0, _KEPT)
        self._rng = stream("tally")

    def __len__(self) -> int:
        return int(self._by_rank.sum())

    @property
    def histogram(self) -> np.ndarray:
        """From the lowest score."""
        return self._by_rank if self._genuine else self._by_rank[::-1]

    def add(self, scores: np.ndarray, chosen: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> None:
        """Count the `chosen` ones of the scores of the images `rows` against the images `columns`."""
        cells = np.flatnonzero(chosen)
        scores = scores.ravel()[cells]
        ranks = to_bins(scores) if self._genuine else BINS - 1 - to_bins(scores)
        self._by_rank += np.bincount(ranks, minlength=BINS)
        # Chances only fall as pairs arrive, so a pair that loses its lot now would lose it at the end too.
        chances = (KEPT_WHOLE / self._by_rank.cumsum().clip(1)).astype(np.float32)
        lots = self._rng.random(len(cells), np.float32)
        won = np.flatnonzero(lots < chances[ranks])
        row, column = np.divmod(cells[won], len(columns))
        new = np.rec.fromarrays([scores[won], ranks[won], rows[row], columns[column], lots[won]], dtype=_KEPT)
        self._kept = np.concatenate([self._kept[self._kept["lot"] < chances[self._kept["rank"]]], new])

    def pairs(self) -> Pairs:
        """The weights add up to the histogram's exact count at every kept score."""
        kept = self._kept[np.argsort(self._kept["score"] * (1 if self._genuine else -1), kind="stable")]
        ranks, steps, sharing = np.unique(kept["rank"], return_inverse=True, return_counts=True)
        stood_for = np.diff(np.r_[0, self._by_rank.cumsum()[ranks[:-1]], len(self)])
        return Pairs(kept["score"], kept["first"], kept["second"], (stood_for / sharing)[steps])
