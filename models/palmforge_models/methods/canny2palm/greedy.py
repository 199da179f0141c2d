"""The paper's Algorithm 1: a greedy clique of nine-donor sets, each used in its nine rotations."""

import itertools
from collections.abc import Iterator
from functools import cache

import numpy as np

from palmforge_models.methods.canny2palm.reed_solomon import BLOCKS
from palmforge_models.seeds import stream

MOST_DONORS = 30
_MOST_COMMON = 5


def _clique(donors: int) -> Iterator[tuple[int, ...]]:
    """In lexicographic order, each set that has at most five donors in common with every earlier one."""
    taken: set[tuple[int, ...]] = set()

    def clashes(chosen: tuple[int, ...], donor: int) -> bool:
        return any((*five, donor) in taken for five in itertools.combinations(chosen, _MOST_COMMON))

    def complete(chosen: tuple[int, ...], candidates: list[int]) -> Iterator[tuple[int, ...]]:
        if len(chosen) == BLOCKS:
            taken.update(itertools.combinations(chosen, _MOST_COMMON + 1))
            yield chosen
            return
        for place, donor in enumerate(candidates[: max(0, len(candidates) + len(chosen) + 1 - BLOCKS)]):
            if not clashes(chosen, donor):
                for found in complete((*chosen, donor), candidates[place + 1 :]):
                    yield found
                    if len(chosen) > _MOST_COMMON:
                        return  # Any other completion would share six donors with the one just found.

    return complete((), list(range(donors)))


@cache
def _words(donors: int) -> np.ndarray:
    sets = np.array(list(_clique(donors)), np.int64).reshape(-1, BLOCKS)
    return np.stack([np.roll(sets, -turn, axis=1) for turn in range(BLOCKS)], axis=1).reshape(-1, BLOCKS)


def capacity(donors: int) -> int:
    return len(_words(min(donors, MOST_DONORS)))


def assign(donors: int, numbers: np.ndarray, seed: int) -> np.ndarray:
    """The nine donors of each numbered identity, from at most 30 donors that the seed picks."""
    return stream("donor order", seed).permutation(donors)[_words(min(donors, MOST_DONORS))[numbers]]
