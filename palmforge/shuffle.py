"""A seeded shuffle that is computed, not stored, so any worker can find any shard's samples."""

import hashlib
from collections.abc import Iterator
from itertools import groupby

WINDOW = 256
_MASK = 2**64 - 1
_ROUNDS = 6


class Shuffle:
    """A permutation of `range(size)`: a Feistel network, walked until it lands in range.

    Stored datasets are browsed through it, so its output is part of the dataset format.
    """

    def __init__(self, size: int, seed: int) -> None:
        self._size = size
        self._bits = max(1, ((size - 1).bit_length() + 1) // 2)
        digests = (hashlib.sha256(f"shuffle {seed} {turn}".encode()).digest() for turn in range(_ROUNDS))
        self._keys = [int.from_bytes(digest[:8]) for digest in digests]

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, position: int) -> int:
        """The item that stands at a position."""
        return self._walk(position, self._keys)

    def position(self, item: int) -> int:
        """Where an item stands."""
        return self._walk(item, self._keys[::-1])

    def _walk(self, value: int, keys: list[int]) -> int:
        if not 0 <= value < self._size:
            raise IndexError(value)
        bits = self._bits
        while True:
            left, right = divmod(value, 1 << bits)
            for key in keys:
                mixed = (right + key) * 0x9E3779B97F4A7C15 & _MASK
                mixed = (mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9 & _MASK
                left, right = right, left ^ mixed >> 64 - bits
            # The halves end swapped, which makes the reversed keys the inverse.
            value = right << bits | left
            if value < self._size:
                return value


class SampleOrder:
    """The order of a synthetic dataset's samples: window after window of identities, each shuffled.

    An identity is painted once for all its samples, so they must lie near each other. A dataset with more
    identities starts with the same whole windows. With no `window`, all identities are shuffled together.
    """

    def __init__(self, identities: int, samples_each: int, seed: int, window: int | None = WINDOW) -> None:
        self._size, self._each, self._seed = identities * samples_each, samples_each, seed
        self.span = (window or identities) * samples_each
        """The samples in a whole window."""

    def pairs(self, positions: range) -> Iterator[tuple[int, int]]:
        """The (identity, sample) at each position."""
        for start, run in groupby(positions, self._start):
            shuffle = self._shuffle(start)
            yield from (divmod(start + shuffle[position - start], self._each) for position in run)

    def position(self, identity: int, sample: int) -> int:
        start = self._start(item := identity * self._each + sample)
        return start + self._shuffle(start).position(item - start)

    def _start(self, number: int) -> int:
        return number - number % self.span

    def _shuffle(self, start: int) -> Shuffle:
        return Shuffle(min(self.span, self._size - start), self._seed + start)
