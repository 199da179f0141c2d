"""RPG-Palm's filter: a candidate is rejected if its main creases resemble an earlier candidate's.

Exact RLOC over all pairs would take days at 100,000 identities. The first candidates are anchors, and each
later one joins the group of the anchor whose coarse sketch is nearest. A new candidate takes the nearest
sketch of each of its nearest groups, and exact RLOC judges the best of those. Sketches hold small whole
numbers, so their products are exact and no choice depends on batches or threads.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from palmforge_models.drawing.creases import Creases, draw_lines
from palmforge_models.errors import InputError
from palmforge_models.matchers import rloc

MOST_FILTERED = 1_000_000
_ANCHORS, _SEARCHED, _JUDGED = 1024, 64, 12
_LEAST_BATCH, _MOST_BATCH = 256, 4096
_AT_ONCE = 32
"""So many candidates' codes stay in the processor's cache."""
_GROWTH = 2**14
_NEARNESS = np.maximum(0, 5 - np.abs(np.arange(3, 29, 5)[:, None] - np.arange(rloc.CELLS))).astype(np.float32)
_SKETCH_SIZE = len(_NEARNESS) ** 2 * rloc.ORIENTATIONS
_MOST_TRIES_EACH = 10
_SPARE_TRIES = 2000


def main_crease_code(creases: Creases) -> np.ndarray:
    return rloc.encode(draw_lines(creases, 128, fine=False))


def _sketch(code: np.ndarray) -> np.ndarray:
    """How much of each orientation lies near each of a few points."""
    planes = (code == np.arange(rloc.ORIENTATIONS)[:, None, None]).astype(np.float32)
    return np.floor(_NEARNESS @ planes @ _NEARNESS.T / 16).ravel()


class LookalikeIndex:
    """Each candidate takes 1 KB."""

    def __init__(self) -> None:
        self._sketches = np.zeros((0, _SKETCH_SIZE), np.uint8)
        self._halved_norms = np.zeros(0, np.float32)
        self._codes = np.zeros((0, rloc.CELLS, rloc.ORIENTATIONS), np.uint32)
        self._groups = np.zeros(0, np.uint16)
        self.count = 0

    def store(self, codes: Sequence[np.ndarray]) -> np.ndarray:
        """Returns the anchors nearest to each, among those that came before it."""
        numbers = self.count + np.arange(len(codes))
        self.count += len(codes)
        if self.count > len(self._codes):
            for table in (self._sketches, self._halved_norms, self._codes, self._groups):
                table.resize((self.count + _GROWTH, *table.shape[1:]), refcheck=False)  # With no second copy.
        sketches = np.stack(list(map(_sketch, codes)))
        self._sketches[numbers], self._halved_norms[numbers] = sketches, (sketches**2).sum(axis=1) / 2
        self._codes[numbers] = rloc.pack(np.stack(codes))
        closeness = self._closeness(numbers, np.arange(_ANCHORS))
        nearest = _highest(closeness, _SEARCHED)
        self._groups[numbers] = np.where(numbers < _ANCHORS, numbers, nearest[:, 0])
        return nearest

    def add(self, codes: Sequence[np.ndarray]) -> np.ndarray:
        """Store the codes, and return each one's highest similarity to any earlier one."""
        numbers, searched = self.count + np.arange(len(codes)), self.store(codes)
        members = _by_group(self._groups[: self.count])
        found, closeness = searched.flatten(), np.full(searched.size, -np.inf)
        for group, places in zip(members, _by_group(searched.ravel()), strict=True):
            if len(group) and len(places):
                each = self._closeness(numbers[places // _SEARCHED], group)
                best = each.argmax(axis=1)
                found[places], closeness[places] = group[best], each[np.arange(len(best)), best]
        order = _highest(closeness.reshape(searched.shape), _JUDGED)
        nearest = np.take_along_axis(found.reshape(searched.shape), order, axis=1)
        parts = (slice(first, first + _AT_ONCE) for first in range(0, len(numbers), _AT_ONCE))
        scores = [
            rloc.similarity(self._codes[numbers[part], None], self._codes[nearest[part]]) for part in parts
        ]
        return np.where(nearest < numbers[:, None], np.concatenate(scores), 0).max(axis=1)

    def _closeness(self, numbers: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Highest where sketches are nearest, and lowest for `others`, in order, that came no earlier."""
        own, theirs = (self._sketches[each].astype(np.float32) for each in (numbers, others))
        closeness = own @ theirs.T
        closeness -= self._halved_norms[others]
        late = others.searchsorted(numbers[0])
        closeness[:, late:][others[late:] >= numbers[:, None]] = -np.inf
        return closeness


def _highest(rows: np.ndarray, count: int) -> np.ndarray:
    """Their places in each row. Closeness is a multiple of a half, so a fraction of that breaks ties."""
    return (np.arange(rows.shape[1]) / 2**12 - rows.clip(-(2**24))).argsort(axis=1)[:, :count]


def _by_group(groups: np.ndarray) -> list[np.ndarray]:
    """For each anchor, where its number stands."""
    return np.split(groups.argsort(kind="stable"), np.bincount(groups, minlength=_ANCHORS).cumsum()[:-1])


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

    def next_codes(count: int) -> list[np.ndarray]:
        batch = min(count, max(_LEAST_BATCH, index.count // 4), _MOST_BATCH)
        return [main_crease_code(creases(index.count + step)) for step in range(batch)]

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
        scores = index.add(next_codes(wanted - accepted + _SEARCHED))
        numbers = first + np.flatnonzero(scores <= threshold)[: wanted - accepted]
        accepted += len(numbers)
        yield numbers
