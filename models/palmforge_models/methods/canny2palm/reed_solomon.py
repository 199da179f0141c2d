"""Which donor gives which block, by a Reed–Solomon code.

An identity is a polynomial p modulo a prime number of donors, and block i comes from donor p(i). Two
polynomials of degree at most d agree on at most d blocks. Identities are numbered by rising degree, so a job
shares no more blocks than its size forces.

Every polynomial is `a * shape + b` for one monic `shape` without a constant term, and its nine donors all
differ exactly when the shape's do. So the few usable shapes are listed, and the rest is arithmetic.
"""

import itertools
import math
from functools import cache

import numpy as np

from palmforge_models.seeds import stream

BLOCKS = 9
MOST_SHARED = 3


def usable_donors(donors: int) -> int:
    """The largest prime that is at most `donors`, or 0 if it cannot fill nine blocks."""
    primes = (n for n in range(donors, BLOCKS, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    return next(primes, 0)


@cache
def _shapes(prime: int, degree: int) -> np.ndarray:
    """The values on the nine blocks of each usable shape of this degree."""
    powers = np.arange(BLOCKS) ** np.arange(1, degree + 1)[:, None]
    lower = np.array(list(itertools.product(range(prime), repeat=degree - 1)), np.int64)
    values = (lower @ powers[:-1] + powers[-1]) % prime
    return values[np.diff(np.sort(values), axis=1).all(axis=1)]


def capacity(donors: int, most_shared: int, enough: float = math.inf) -> int:
    """How many identities the donors support. Counting stops once there are `enough`."""
    prime, total = usable_donors(donors), 0
    for degree in range(1, most_shared + 1):
        if prime and total < enough:
            total += len(_shapes(prime, degree)) * prime * (prime - 1)
    return total


def assign(donors: int, numbers: np.ndarray, seed: int) -> np.ndarray:
    """The nine donors of each numbered identity. The numbers must be below the capacity."""
    prime = usable_donors(donors)
    words = np.empty((len(numbers), BLOCKS), np.int64)
    rest, degree = np.asarray(numbers, np.int64), 0
    while (rest >= 0).any():
        degree += 1
        shapes = _shapes(prime, degree)
        count = len(shapes) * prime * (prime - 1)
        here = (rest >= 0) & (rest < count)
        # Neighbouring numbers differ in b alone. Scrambling a by b spreads a small job over all donors.
        place, b = np.divmod(rest[here], prime)
        shape, a = np.divmod(place, prime - 1)
        a = 1 + (a + stream("slopes", seed).integers(prime - 1, size=prime)[b]) % (prime - 1)
        words[here] = (a[:, None] * shapes[shape] + b[:, None]) % prime
        rest = rest - count
    return stream("donor order", seed).permutation(donors)[words]
