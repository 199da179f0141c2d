"""A seeded shuffle that is computed, not stored, so any worker can find any shard's samples."""

import hashlib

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
