"""Random streams named by what they are for, so that no result depends on the order of work."""

import hashlib

import numpy as np

Rng = np.random.Generator


def _digest(parts: tuple[object, ...]) -> bytes:
    return hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=16).digest()


def stream(*parts: object) -> Rng:
    """The same parts always give the same numbers; any other parts give unrelated ones."""
    return np.random.default_rng(int.from_bytes(_digest(parts)))


def key(*parts: object) -> str:
    """A short, stable name for the parts."""
    return _digest(parts)[:10].hex()
