"""Held-out people, and verification pairs among them."""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from palmforge.errors import InvalidRequestError

_DRAWS_A_PAIR = 50


class Pair(NamedTuple):
    """Two row numbers."""

    first: int
    second: int
    genuine: bool


def hold_out(rows: np.ndarray, identities: int, rng: random.Random) -> np.ndarray:
    """Which rows to keep out of training: at least that many identities, with both palms of each person."""
    everyone = np.unique(rows["identity"]).tolist()
    held = np.isin(rows["identity"], rng.sample(everyone, min(identities, len(everyone))))
    held_people = rows["person"][held & (rows["person"] >= 0)]
    held |= np.isin(rows["identity"], rows["identity"][np.isin(rows["person"], held_people)])
    if held.all():
        raise InvalidRequestError(
            f"Holding out {identities:,} of {len(everyone):,} identities, and the other palms of those "
            "people, leaves none to train on."
        )
    return held


def draw_pairs(rows: np.ndarray, most: int, rng: random.Random) -> list[Pair]:
    """Distinct pairs, genuine and impostor in turn, so that any stretch of the list is balanced.

    `rows` is sorted by identity. Genuine pairs span two sessions if any palm was captured twice.
    """
    identity, session = rows["identity"].tolist(), rows["session"].tolist()
    starts = np.unique(rows["identity"], return_index=True)[1].tolist()
    groups = [range(*ends) for ends in zip(starts, [*starts[1:], len(rows)], strict=True)]
    repeated = [group for group in groups if len(group) > 1]
    revisited = [group for group in repeated if len({session[row] for row in group} - {-1}) > 1]
    if len(groups) < 2 or not repeated:
        raise InvalidRequestError(
            "Verification pairs need two held-out identities, and two images of one of them."
        )

    def is_genuine(first: int, second: int) -> bool:
        return not revisited or -1 != session[first] != session[second] != -1

    genuine = _distinct(lambda: rng.sample(rng.choice(revisited or repeated), 2), is_genuine, most // 2)
    impostor = _distinct(
        lambda: [rng.choice(group) for group in rng.sample(groups, 2)], lambda *_: True, len(genuine)
    )
    return [
        Pair(first, second, identity[first] == identity[second])
        for both in zip(genuine, impostor, strict=False)
        for first, second in both
    ]


def _distinct(
    draw: Callable[[], list[int]], accept: Callable[[int, int], bool], count: int
) -> list[tuple[int, int]]:
    """`count` pairs, or fewer where there are not that many."""
    found: dict[tuple[int, int], None] = {}
    fruitless = 0
    while len(found) < count and fruitless < _DRAWS_A_PAIR * (len(found) + 20):
        first, second = sorted(draw())
        if (first, second) in found or not accept(first, second):
            fruitless += 1
        else:
            found[first, second] = None
    return list(found)
