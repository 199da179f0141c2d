"""Tiny images whose pixels are their embedding, for testing what is done with scores."""

import itertools

import numpy as np

from palmforge_models.palms import Palm, pack_palms
from palmforge_models.sheets import encode_image


class Pixels:
    """Sees only the first `pixels` of the 16, so fewer make a worse matcher."""

    size, channels = 4, 1

    def __init__(self, pixels=16):
        self.pixels = pixels

    def describe(self, images):
        centred = images.reshape(len(images), -1)[:, : self.pixels].astype(np.float32) - 128
        return centred / np.linalg.norm(centred, axis=1, keepdims=True)

    def compare(self, first, second):
        return first @ second.T


def centres(count, seed=0):
    return np.random.default_rng(seed).normal(128, 30, (count, 4, 4, 1))


def noisy(folder, centres, samples=6, sessions=0, noise=25):
    """Two palms a person, in shuffled order."""
    rng = np.random.default_rng(len(centres))
    palms = []
    for identity, sample in rng.permutation(list(itertools.product(range(len(centres)), range(samples)))):
        image = (centres[identity] + rng.normal(0, noise, (4, 4, 1))).clip(0, 255).astype(np.uint8)
        session = sample % sessions if sessions else -1
        palms.append(Palm(encode_image(image, "png"), identity, identity // 2, session))
    return pack_palms(palms, folder)
