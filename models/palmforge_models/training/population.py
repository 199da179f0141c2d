"""Measures the population that a generator's card describes."""

import numpy as np

from palmforge_models.capture.fitting import fit_spread
from palmforge_models.hand_shapes.fitting import fit_hands
from palmforge_models.palms import Palms
from palmforge_models.population import Population
from palmforge_models.seeds import Rng, stream
from palmforge_models.training.config import Schedule

_MOST_PALMS, _CAPTURES = 300, 6
_TONES = 11


def palm_crops(palms: Palms, schedule: Schedule) -> Palms:
    """The palm regions alone, where the images are whole hands."""
    crops = palms.select(np.arange(len(palms)))
    crops.rows["crop_to_palm"] |= schedule.region == "hand"
    return crops


def by_palm(palms: Palms) -> list[np.ndarray]:
    """The image numbers of each palm. An unlabelled image is a palm of its own."""
    owners = np.where(palms.rows["identity"] >= 0, palms.rows["identity"], -1 - np.arange(len(palms)))
    order = owners.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)


def across_sessions(numbers: np.ndarray, sessions: np.ndarray, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled, a palm's captures of one session and those of the others. With one session, two halves."""
    order = rng.permutation(len(numbers))
    numbers, same = numbers[order], sessions[order] == sessions[order[0]]
    if same.all():
        return numbers[: (len(numbers) + 1) // 2], numbers[len(numbers) // 2 :]
    return numbers[same], numbers[~same]


def fit_population(palms: Palms, schedule: Schedule) -> Population:
    rng, crops, every = stream("population"), palm_crops(palms, schedule), by_palm(palms)
    groups = [rng.permutation(every[n])[:_CAPTURES] for n in rng.permutation(len(every))[:_MOST_PALMS]]
    colours = np.array([crops.images(8, schedule.channels, group).mean(axis=(0, 1, 2)) for group in groups])
    colours = np.broadcast_to(colours[colours.sum(axis=1).argsort()], (len(colours), 3))
    # Each tone is a mean over neighbours in lightness, which narrows toward the two ends of the range.
    ranks, knots = np.linspace(0, 1, len(colours)), np.linspace(0, 1, _TONES)[:, None]
    reach = 0.005 + 0.2 * knots * (1 - knots) + 0.5 / len(colours)
    weights = np.exp(-(((ranks - knots) / reach) ** 2))
    tones = weights @ colours / weights.sum(axis=1, keepdims=True)

    halves = (across_sessions(group, palms.rows["session"][group], rng) for group in groups if len(group) > 1)
    pairs = [(crops.image(one[0], 128, 1), crops.image(other[0], 128, 1)) for one, other in halves]
    hands = None
    if schedule.region == "hand":
        numbers = np.concatenate([group[:3] for group in groups])
        owners = np.repeat(np.arange(len(groups)), [len(group[:3]) for group in groups])
        hands = fit_hands(palms.images(128, schedule.channels, numbers), owners)
    return Population(tones=tones.round().tolist(), captures=fit_spread(pairs), hands=hands)
