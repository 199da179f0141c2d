"""Finds the one hand in a photo, more surely and more steadily than a single pass of the models does."""

import itertools
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.hands.attempts import rounds
from palmforge_models.hands.keypoints import KNUCKLES, MIDDLE_KNUCKLE, WRIST, Hand, HandFinder
from palmforge_models.hands.warping import Pyramid, square_at, unit
from palmforge_models.photos import Reason, Refused

# Degrees of turn, side in hand lengths, and mirroring, of the views whose keypoints are averaged.
VIEWS = ((8, 3.0, False), (-8, 3.0, True), (-8, 2.5, False), (8, 2.5, True))
MAX_ROUNDS = 3
SETTLED = 0.08  # In hand lengths: keypoints that moved less than this are not looked at again.
SURE = 0.3  # With less doubt than this, the search ends.
UNSURE = 0.45  # With more, the keypoints or the side of the hand may be wrong.
BYSTANDER = 1 / 3  # A hand under this share of the largest one's length is background.


class _Sighting(NamedTuple):
    """`doubt` grows as the views disagree on where the knuckles are, or on which hand it is."""

    hand: Hand
    doubt: float


def locate_hand(finder: HandFinder, photo: Pyramid) -> Hand:
    """Raises `Refused` if the photo shows no hand, or several."""
    seen: list[_Sighting] = []
    for hints, measured in rounds(finder, photo):
        for hand, shown in itertools.product(hints, measured):
            if not any(known.doubt < SURE and _same(hand, known.hand) for known in seen):
                seen = _distinct([*seen, _settle(finder, shown, hand)])
        if any(sighting.doubt < SURE for sighting in seen):
            break
    if not seen:
        raise Refused(Reason.NO_HAND, "No hand was found.")
    if len(seen) > 1:
        raise Refused(Reason.SEVERAL_HANDS, f"The photo shows {len(seen)} hands; it must show one.")
    return seen[0].hand


def _settle(finder: HandFinder, photo: Pyramid, hand: Hand) -> _Sighting | None:
    """The mean of several looks at a hand, or None if they see none or disagree."""
    for _ in range(MAX_ROUNDS):
        looks: list[Hand] = []
        for count, view in enumerate(VIEWS, 1):
            looks += filter(None, [finder.look(photo, _view_of(hand, *view))])
            if count - len(looks) > len(VIEWS) / 2:
                return None
        points = np.array([look.points for look in looks])
        before, hand = hand, Hand(points.mean(axis=0), fmean(look.right for look in looks))
        if np.linalg.norm(hand.points - before.points, axis=1).mean() < SETTLED * hand.length:
            break
    spread = np.linalg.norm(points - hand.points, axis=2)[:, KNUCKLES].mean() / hand.length
    doubt = 5 * spread + min(hand.right, 1 - hand.right) + 1 - len(looks) / len(VIEWS)
    return _Sighting(hand, doubt) if doubt < UNSURE else None


def _view_of(hand: Hand, degrees: float, side: float, mirrored: bool) -> np.ndarray:
    knuckle = hand.points[MIDDLE_KNUCKLE]
    up = cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2] @ unit(knuckle - hand.points[WRIST])
    return square_at(knuckle, up, side * hand.length, mirrored)


def _same(hand: Hand, other: Hand) -> bool:
    return bool(np.linalg.norm(hand.centre - other.centre) < 0.75 * max(hand.length, other.length))


def _distinct(sightings: Iterable[_Sighting | None]) -> list[_Sighting]:
    """Without second sightings of one hand, and without hands far in the background."""
    kept: list[_Sighting] = []
    for new in sorted(filter(None, sightings), key=lambda sighting: sighting.doubt):
        if not any(_same(new.hand, hand) for hand, _ in kept):
            kept.append(new)
    return [one for one in kept if one.hand.length >= BYSTANDER * max(hand.length for hand, _ in kept)]
