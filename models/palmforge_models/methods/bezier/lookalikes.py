"""RPG-Palm's filter: a candidate is rejected if its main creases resemble an earlier candidate's.

Exact RLOC over all pairs would take days at 100,000 identities. Candidates are dealt into lanes, one matrix
product of coarse sketches finds the nearest earlier candidate in each lane, and exact RLOC judges those.
Sketches hold small whole numbers, so the products are exact and no choice depends on batches or threads.
"""

from collections.abc import Callable

import numpy as np

from palmforge_models.drawing.creases import Creases, draw_lines
from palmforge_models.errors import InputError
from palmforge_models.matchers import rloc

MOST_FILTERED = 1_000_000
_LANES = 16
_BATCH = 16 * _LANES
_NEARNESS = np.maximum(0, 5 - np.abs(np.arange(3, 29, 5)[:, None] - np.arange(rloc.CELLS))).astype(np.float32)
_SKETCH_SIZE = len(_NEARNESS) ** 2 * rloc.ORIENTATIONS
_MOST_TRIES_EACH = 10
_SPARE_TRIES = 2000


def main_crease_code(creases: Creases) -> np.ndarray:
    return rloc.encode(draw_lines(creases, 128, fine=False))


def _sketch(codes: np.ndarray) -> np.ndarray:
    """How much of each orientation lies near each of a few points."""
    planes = (codes[:, None] == np.arange(rloc.ORIENTATIONS)[:, None, None]).astype(np.float32)
    return (_NEARNESS @ planes @ _NEARNESS.T // 16).reshape(len(codes), -1)


class LookalikeIndex:
    """Candidate `n` is stored in lane `n % lanes`, at depth `n // lanes`."""

    def __init__(self, capacity: int) -> None:
        depth = -(-capacity // _LANES)
        # The extra column holds -|sketch|²/2, which turns the largest product into the smallest distance.
        self._sketches = np.zeros((_LANES, depth, _SKETCH_SIZE + 1), np.float32)
        self._codes = np.zeros((depth * _LANES, rloc.CELLS, rloc.ORIENTATIONS), np.uint32)
        self.count = 0

    def add(self, codes: np.ndarray) -> np.ndarray:
        """Store the codes, and return each one's highest similarity to any earlier one."""
        numbers = self.count + np.arange(len(codes))
        first_depth, self.count = self.count // _LANES, self.count + len(codes)
        depth = -(-self.count // _LANES)
        sketches = _sketch(codes)
        self._sketches[numbers % _LANES, numbers // _LANES] = np.c_[sketches, -(sketches**2).sum(1) / 2]
        self._codes[numbers] = rloc.pack(codes)

        queries = np.c_[sketches, np.ones(len(codes), np.float32)]
        nearest = np.empty((len(codes), _LANES), np.int64)
        for lane in range(_LANES):
            closeness = queries @ self._sketches[lane, :depth].T
            newest = np.arange(first_depth, depth) * _LANES + lane
            closeness[:, first_depth:][newest >= numbers[:, None]] = -np.inf
            nearest[:, lane] = closeness.argmax(axis=1) * _LANES + lane
        scores = rloc.similarity(self._codes[numbers, None], self._codes[nearest])
        return np.where(nearest < numbers[:, None], scores, 0).max(axis=1)


def distinct_candidates(
    creases: Callable[[int], Creases], wanted: int, threshold: float, on_progress: Callable[[int], None]
) -> np.ndarray:
    """The numbers of the first `wanted` candidates that look like no earlier one."""
    if threshold >= 1:
        return np.arange(wanted)
    index = LookalikeIndex(wanted * _MOST_TRIES_EACH + _SPARE_TRIES + _BATCH)
    accepted: list[int] = []
    while len(accepted) < wanted:
        if index.count > len(accepted) * _MOST_TRIES_EACH + _SPARE_TRIES:
            raise InputError(
                f"An rloc_threshold of {threshold} rejects nearly every drawing: {len(accepted):,} of "
                f"{index.count:,} passed, and {wanted:,} are needed. Raise it, or ask for fewer identities."
            )
        numbers = index.count + np.arange(min(_BATCH, wanted - len(accepted) + _LANES))
        scores = index.add(np.stack([main_crease_code(creases(number)) for number in numbers.tolist()]))
        accepted.extend(numbers[scores <= threshold].tolist())
        on_progress(min(len(accepted), wanted))
    return np.array(accepted[:wanted])
