"""Runs every starter model as a job would."""

from collections.abc import Iterator

import numpy as np

from palmforge_models.card import read_card
from palmforge_models.checkup import Finding
from palmforge_models.checkup.comparison import compare
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.sessions import Device
from palmforge_models.starters import STARTERS
from palmforge_models.synthesis import Synthesizer

_PAIRS = [(0, 0), (0, 1), (1, 0)]


def findings(device: Device) -> Iterator[Finding]:
    for name, folder in STARTERS.items():
        card = read_card(folder)
        if card.method:
            tested, trusted = (Synthesizer(card.method, folder, {}, 0, each) for each in (device, "cpu"))
            plan = trusted.plan(2)
            found, expected = (np.stack(list(each.images(plan, _PAIRS))) for each in (tested, trusted))
            yield compare(name, "its images", device, found, expected)
        else:
            shape = (2, card.size, card.size, card.channels)
            images = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
            found, expected = (Embedder(folder, each).describe(images) for each in (device, "cpu"))
            yield compare(name, "its embeddings", device, found, expected)
