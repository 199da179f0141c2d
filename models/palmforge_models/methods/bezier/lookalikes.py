"""RPG-Palm's filter: a candidate is rejected if its main creases resemble an earlier candidate's.

Exact RLOC over all pairs would take days at 100,000 identities. Candidates are dealt into lanes, one matrix
product of coarse sketches finds the nearest earlier candidate in each lane, and exact RLOC judges those.
Sketches hold small whole numbers, so the products are exact and no choice depends on batches or threads.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from palmforge_models.drawing.creases import Creases, draw_lines
from palmforge_models.errors import InputError
from palmforge_models.matchers import rloc

MOST_FILTERED = 1_000_000
_LANES = 16
_BATCH = 16 * _LANES
_GROWTH = 1024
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
    """Candidate `n` is stored in lane `n % lanes`, at depth `n // lanes`. Each takes 1 KB."""

    def __init__(self) -> None:
        self._sketches = np.zeros((0, _LANES, _SKETCH_SIZE), np.uint8)
        self._halved_norms = np.zeros((0, _LANES), np.float32)
        self._codes = np.zeros((0, _LANES, rloc.CELLS, rloc.ORIENTATIONS), np.uint32)
        self.count = 0

    def store(self, codes: np.ndarray) -> np.ndarray:
        """Returns their sketches."""
        places = divmod(self.count + np.arange(len(codes)), _LANES)
        self.count += len(codes)
        if self.count > len(self._codes) * _LANES:
            for table in (self._sketches, self._halved_norms, self._codes):  # In place, with no second copy.
                table.resize((self.count // _LANES + _GROWTH, *table.shape[1:]), refcheck=False)
        sketches = _sketch(codes)
        self._sketches[places], self._halved_norms[places] = sketches, (sketches**2).sum(axis=1) / 2
        self._codes[places] = rloc.pack(codes)
        return sketches

    def add(self, codes: np.ndarray) -> np.ndarray:
        """Store the codes, and return each one's highest similarity to any earlier one."""
        numbers, first_depth = self.count + np.arange(len(codes)), self.count // _LANES
        sketches = self.store(codes)
        depth = -(-self.count // _LANES)
        nearest = np.empty((len(codes), _LANES), np.int64)
        for lane in range(_LANES):
            # Less |sketch|²/2, the largest product is the smallest distance.
            closeness = sketches @ self._sketches[:depth, lane].astype(np.float32).T
            closeness -= self._halved_norms[:depth, lane].copy()
            newest = np.arange(first_depth, depth) * _LANES + lane
            closeness[:, first_depth:][newest >= numbers[:, None]] = -np.inf
            nearest[:, lane] = closeness.argmax(axis=1) * _LANES + lane
        own, others = (self._codes[divmod(each, _LANES)] for each in (numbers[:, None], nearest))
        return np.where(nearest < numbers[:, None], rloc.similarity(own, others), 0).max(axis=1)


def distinct_candidates(
    creases: Callable[[int], Creases], wanted: int, threshold: float, passed: Sequence[int] | np.ndarray = ()
) -> Iterator[np.ndarray]:
    """In pieces, the numbers of the first `wanted` candidates that look like no earlier one.

    Those that `passed` in an earlier run are drawn again for the index, but neither judged nor given.
    """
    if threshold >= 1:
        yield np.arange(len(passed), wanted)
        return
    index, accepted = LookalikeIndex(), len(passed)
    judged = int(passed[-1]) + 1 if accepted else 0

    def next_codes(count: int) -> np.ndarray:
        return np.stack([main_crease_code(creases(index.count + step)) for step in range(min(_BATCH, count))])

    while index.count < judged:
        index.store(next_codes(judged - index.count))
        yield np.arange(0)
    while accepted < wanted:
        if index.count > accepted * _MOST_TRIES_EACH + _SPARE_TRIES:
            raise InputError(
                f"An rloc_threshold of {threshold} rejects nearly every drawing: {accepted:,} of "
                f"{index.count:,} passed, and {wanted:,} are needed. Raise it, or ask for fewer identities."
            )
        first = index.count
        scores = index.add(next_codes(wanted - accepted + _LANES))
        numbers = first + np.flatnonzero(scores <= threshold)[: wanted - accepted]
        accepted += len(numbers)
        yield numbers
