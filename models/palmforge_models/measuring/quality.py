"""The figures of a dataset report."""

from dataclasses import dataclass

import numpy as np

from palmforge_models.matchers import Matcher
from palmforge_models.measuring import distances
from palmforge_models.measuring.evaluation import rank_within
from palmforge_models.measuring.templates import Advance, describe_all
from palmforge_models.palms import Palms
from palmforge_models.seeds import stream

_CLOSEST_PAIRS = 8
_DISTANCE_IMAGES = 3000
_IMAGES_AT_ONCE = 1024
_VARIETY_IDENTITIES = 200


@dataclass(frozen=True)
class Embedded:
    """Palms with their unit embeddings."""

    palms: Palms
    embeddings: np.ndarray

    @classmethod
    def of(cls, matcher: Matcher, palms: Palms, advance: Advance) -> "Embedded":
        return cls(palms, describe_all(matcher, palms, advance))

    def groups(self) -> list[np.ndarray]:
        """The image numbers of each labelled identity."""
        identities = self.palms.rows["identity"]
        order = np.flatnonzero(identities >= 0)
        order = order[identities[order].argsort(kind="stable")]
        return np.split(order, np.flatnonzero(rank_within(identities[order]) == 0))[1:]

    def centres(self) -> np.ndarray:
        """Mean embeddings. The product of two is the mean similarity between the two identities' images."""
        return np.stack([self.embeddings[group].mean(axis=0) for group in self.groups()])


def _spread(values: np.ndarray) -> dict[str, float]:
    low, high = np.percentile(values, (1, 99))
    return {"mean": float(values.mean()), "p1": float(low), "p99": float(high), "max": float(values.max())}


def genuine_scores(data: Embedded) -> np.ndarray:
    grams = (data.embeddings[group] @ data.embeddings[group].T for group in data.groups())
    return np.concatenate([gram[np.triu_indices(len(gram), 1)] for gram in grams])


def consistency(data: Embedded) -> dict[str, object] | None:
    """How alike one identity's images are, and how many are nearer to another identity than to their own."""
    scores, centres = genuine_scores(data), data.centres()
    if not len(scores):
        return None
    groups = data.groups()
    sizes = np.array([len(group) for group in groups])
    owners = np.arange(len(groups)).repeat(sizes)
    judged = np.c_[np.concatenate(groups), owners][sizes[owners] > 1]
    strays = 0
    for part in np.array_split(judged, -(-len(judged) // _IMAGES_AT_ONCE)):
        images, owner = part.T
        likeness, own_cells = data.embeddings[images] @ centres.T, (np.arange(len(part)), owner)
        own = (likeness[own_cells] * sizes[owner] - 1) / (sizes[owner] - 1)  # Less the image itself.
        likeness[own_cells] = -np.inf
        strays += int((likeness.max(axis=1) >= own).sum())
    return {"similarity": _spread(scores), "stray_share": strays / len(judged)}


def variety(data: Embedded) -> dict[str, float] | None:
    """Standard deviations, in grey levels, over one identity's images."""
    groups = [group for group in data.groups() if len(group) > 1][:_VARIETY_IDENTITIES]
    if not groups:
        return None
    brightness, pixels = [], []
    for group in groups:
        images = np.stack([data.palms.image(number, 128, 1) for number in group]).astype(np.float32)
        means = images.mean(axis=(1, 2, 3), keepdims=True)
        brightness.append(means.std(ddof=1))
        pixels.append((images - means).std(axis=0, ddof=1).mean())
    return {"brightness": float(np.mean(brightness)), "pixels": float(np.mean(pixels))}


def distinctness(data: Embedded, threshold: float) -> tuple[dict[str, object], list[tuple[int, int, float]]]:
    """How many identities match no earlier one, and the closest pairs as (group, group, similarity)."""
    centres = data.centres()
    likeness = centres @ centres.T
    likeness[np.triu_indices(len(centres))] = -np.inf
    nearest, closeness = likeness.argmax(axis=1)[1:], likeness.max(axis=1)[1:]
    figures = {
        "examined": len(centres),
        "distinct": 1 + int((closeness < threshold).sum()),
        "threshold": threshold,
        "nearest_similarity": _spread(closeness),
    }
    closest = closeness.argsort()[::-1][:_CLOSEST_PAIRS]
    return figures, [(int(nearest[place]), int(place) + 1, float(closeness[place])) for place in closest]


def realism(data: Embedded, real: Embedded) -> dict[str, float]:
    """FID and KID on equally many images of each set."""
    count = min(len(data.palms), len(real.palms), _DISTANCE_IMAGES)
    first, second = (
        distances.features(stream("realism").permutation(each.embeddings)[:count]) for each in (data, real)
    )
    return {
        "fid": distances.frechet_distance(first, second),
        "kid": distances.kernel_distance(first, second),
        "images": count,
    }


def leakage(data: Embedded, training: Embedded, unseen: Embedded) -> dict[str, object]:
    """Each identity's closest match among the generator's training palms, for synthetic and unseen palms."""
    gallery = training.centres()
    synthetic, control = ((each.centres() @ gallery.T).max(axis=1) for each in (data, unseen))
    # The chance that a synthetic identity is closer than an unseen palm: a half when nothing leaks.
    closer = np.searchsorted(np.sort(control), synthetic).mean() / len(control)
    return {
        "synthetic": _spread(synthetic),
        "unseen": _spread(control),
        "closer_than_unseen": float(closer),
        "training_identities": len(gallery),
    }
