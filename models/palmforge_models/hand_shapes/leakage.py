"""Are synthetic hands' outlines nearer to the training hands than the outlines of unseen people are?"""

from math import comb

import numpy as np
from pydantic import BaseModel, ConfigDict

from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.light import SIDE
from palmforge_models.hand_shapes.silhouettes import by_owner, shrink, signed_distance, silhouette
from palmforge_models.hands.layout import palm_box

Hands = tuple[np.ndarray, np.ndarray]
"""Normalised frames, (n, size, size, channels) uint8, and an owner for each."""

_FEWEST = 3
_NEAR_SHARE, _FALSE_ALARMS = 0.05, 0.01
_COPY = 1 / 3  # Of the usual distance between strangers.
_BAND = 3  # Pixels either side of an outline that count.


class OutlineLeakage(BaseModel):
    """A distance is to the nearest training outline, averaged over an identity's frames."""

    model_config = ConfigDict(frozen=True)

    synthetic_distance: float
    unseen_distance: float
    too_near: float
    """The share of synthetic identities that are nearer than 95% of unseen people."""
    leaks: bool
    """That share is more than chance explains, or some identity is all but a copy."""


def outline_leakage(synthetic: Hands, training: Hands, unseen: Hands | None = None) -> OutlineLeakage:
    """Without `unseen`, each training owner plays the unseen person against the others."""
    gallery = _outlines(training, "training", _FEWEST)
    known = np.concatenate(gallery)
    if unseen is None:
        owners = np.arange(len(gallery)).repeat([len(own) for own in gallery])
        strangers = [_distance(own, known, owners != owner) for owner, own in enumerate(gallery)]
    else:
        strangers = [_distance(own, known) for own in _outlines(unseen, "unseen", _FEWEST)]
    made = np.array([_distance(own, known) for own in _outlines(synthetic, "synthetic", 1)])

    rank = max(1, round(_NEAR_SHARE * (len(strangers) + 1)))
    near = int((made < sorted(strangers)[rank - 1]).sum())
    usual = float(np.median(strangers))
    return OutlineLeakage(
        synthetic_distance=float(np.median(made)),
        unseen_distance=usual,
        too_near=near / len(made),
        leaks=_chance(near, len(made), rank, len(strangers)) < _FALSE_ALARMS or made.min() < _COPY * usual,
    )


def _outlines(hands: Hands, name: str, fewest: int) -> list[np.ndarray]:
    """For each owner, a row a readable frame."""
    owners = [
        np.array(rows)
        for frames in by_owner(*hands)
        if (rows := [row for frame in frames if (row := _describe(shrink(frame))) is not None])
    ]
    if len(owners) < fewest:
        raise InputError(
            f"Comparing outlines needs at least {fewest} of the {name} hands to stand out from the backdrop, "
            f"and {len(owners)} do."
        )
    return owners


def _describe(image: np.ndarray) -> np.ndarray | None:
    for view in (image, np.ascontiguousarray(image[:, ::-1])):
        if (hand := silhouette(view)) is not None:
            hand[palm_box(SIDE)] = 1
            return signed_distance(hand)[::2, ::2].clip(-_BAND, _BAND).ravel()
    return None


def _distance(own: np.ndarray, known: np.ndarray, allowed: np.ndarray | slice = slice(None)) -> float:
    squares = np.einsum("ij,ij->i", known, known) - 2 * own @ known.T + (own**2).sum(axis=1, keepdims=True)
    return float(np.sqrt(squares[:, allowed].min(axis=1).clip(0) / own.shape[1]).mean())


def _chance(near: int, made: int, rank: int, strangers: int) -> float:
    """That `near` or more of `made` new strangers come before the one of this rank: a precedence test."""
    orders = sum(
        comb(count + rank - 1, count) * comb(made - count + strangers - rank, made - count)
        for count in range(near, made + 1)
    )
    return orders / comb(made + strangers, made)
