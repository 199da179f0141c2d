"""Whole-hand frames with their owners: drawn ones, and real ones."""

from functools import cache

import numpy as np

from palmforge_models.hand_shapes.drawing import draw_hand
from palmforge_models.hands.alignment import align_hand
from palmforge_models.photos.decoding import decode
from palmforge_models.seeds import stream
from tests.support.photos import real_photos


def drawn_hand(model, person, gesture=0, size=256, channels=3):
    return draw_hand(model, size, channels, stream("person", person), stream("gesture", person, gesture))


def drawn_hands(model, people, **options):
    return np.stack([drawn_hand(model, person, **options) for person in people]), np.array(people)


@cache
def real_hands(name, first, stop, photos=(0, 1)):
    """Some photos each of a real set's palms, from the `first` palm up to `stop`."""
    palms = {}
    for row in real_photos(name):
        if row.get("side") != "dorsal":
            palms.setdefault(row["identity"], []).append(row["data"])
    chosen = [(own[n], owner) for owner, own in enumerate(palms.values()) for n in photos if n < len(own)]
    chosen = [(data, owner) for data, owner in chosen if first <= owner < stop]
    frames = [align_hand(decode(data)).frame for data, _ in chosen]
    return np.stack(frames), np.array([owner for _, owner in chosen])
