"""The figures of a dataset report that rest on a recogniser's embeddings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from palmforge_models.matchers import Matcher
from palmforge_models.measuring import distances
from palmforge_models.measuring.templates import Advance, describe_all
from palmforge_models.measuring.texture import SIDE, texture
from palmforge_models.palms import Palms

Summary = dict[str, Any]
"""A set's `identities`, `consistency`, `variety` and `texture`, as a report gives them."""
_CLOSEST_PAIRS = 8
_DISTANCE_IMAGES = 3000
_IMAGES_AT_ONCE = 1024
_VARIETY_IDENTITIES = 200
_SAME_PALM = 0.7
"""Two identities are one from this far along the way from real strangers' similarity to one palm's."""


@dataclass(frozen=True)
class Embeddings:
    """Labelled palms with their unit vectors."""

    palms: Palms
    vectors: np.ndarray

    @classmethod
    def of(cls, matcher: Matcher, palms: Palms, advance: Advance) -> Embeddings:
        return cls(palms, np.concatenate(list(describe_all(matcher, palms, advance))))

    def select(self, which: np.ndarray) -> Embeddings:
        return Embeddings(self.palms.select(which), self.vectors[which])

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """The image numbers of each identity."""
        identities = self.palms.rows["identity"]
        order = identities.argsort(kind="stable")
        return np.split(order, np.flatnonzero(np.diff(identities[order])) + 1)

    @cached_property
    def centres(self) -> np.ndarray:
        """Mean vectors. The product of two is the mean similarity between the two identities' images."""
        return np.stack([self.vectors[group].mean(axis=0) for group in self.groups])

    @cached_property
    def earlier_likeness(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Each later identity's nearest earlier one, their similarities, and the mean of all pairs."""
        likeness = self.centres @ self.centres.T
        earlier = np.tri(len(likeness), k=-1, dtype=bool)
        mean = float(likeness.mean(where=earlier, dtype=np.float64))
        likeness[~earlier] = -np.inf
        return likeness.argmax(axis=1)[1:], likeness.max(axis=1)[1:], mean


def summarise(data: Embeddings, real: Summary | None) -> Summary:
    """`real` is the summary of real palms under the same recogniser, as far as there is one."""
    steady = consistency(data)
    one_palm = steady or (real or {}).get("consistency")
    strangers = ((real or {}).get("identities") or {}).get("mean_similarity")
    return {
        "identities": distinctness(data, one_palm["similarity"]["mean"], strangers) if one_palm else None,
        "consistency": steady,
        "variety": variety(data),
        "texture": texture(data.palms),
    }


def _spread(values: np.ndarray) -> dict[str, float]:
    low, high = np.percentile(values, (1, 99))
    return {"mean": float(values.mean()), "p1": float(low), "p99": float(high), "max": float(values.max())}


def consistency(data: Embeddings) -> dict[str, Any] | None:
    """How alike one identity's images are, and how many are nearer to another identity than to their own."""
    grams = (data.vectors[group] @ data.vectors[group].T for group in data.groups)
    scores = np.concatenate([gram[np.triu_indices(len(gram), 1)] for gram in grams])
    if not len(scores):
        return None
    sizes = np.array([len(group) for group in data.groups])
    owners = np.arange(len(sizes)).repeat(sizes)
    judged = np.c_[np.concatenate(data.groups), owners][sizes[owners] > 1]
    strays = 0
    for part in np.array_split(judged, -(-len(judged) // _IMAGES_AT_ONCE)):
        images, owner = part.T
        likeness, own_cells = data.vectors[images] @ data.centres.T, (np.arange(len(part)), owner)
        own = (likeness[own_cells] * sizes[owner] - 1) / (sizes[owner] - 1)  # Less the image itself.
        likeness[own_cells] = -np.inf
        strays += int((likeness.max(axis=1) >= own).sum())
    return {"similarity": _spread(scores), "stray_share": strays / len(judged)}


def variety(data: Embeddings) -> dict[str, float] | None:
    """Standard deviations, in grey levels, over one identity's images."""
    groups = [group for group in data.groups if len(group) > 1][:_VARIETY_IDENTITIES]
    if not groups:
        return None
    brightness, pixels = [], []
    for group in groups:
        images = np.stack([data.palms.image(number, SIDE, 1) for number in group]).astype(np.float32)
        means = images.mean(axis=(1, 2, 3), keepdims=True)
        brightness.append(means.std(ddof=1))
        pixels.append((images - means).std(axis=0, ddof=1).mean())
    return {"brightness": float(np.mean(brightness)), "pixels": float(np.mean(pixels))}


def distinctness(data: Embeddings, one_palm: float, strangers: float | None) -> dict[str, Any]:
    """How many identities match no earlier one, given the similarity within a palm and of real strangers."""
    _, closeness, mean = data.earlier_likeness
    floor = mean if strangers is None else strangers
    threshold = floor + _SAME_PALM * (one_palm - floor)
    return {
        "examined": len(data.groups),
        "distinct": 1 + int((closeness < threshold).sum()),
        "threshold": threshold,
        "mean_similarity": mean,
        "nearest_similarity": _spread(closeness),
    }


def closest_pairs(data: Embeddings) -> list[tuple[list[int], float]]:
    """An image of each of two identities, and their similarity."""
    nearest, closeness, _ = data.earlier_likeness
    return [
        ([int(data.groups[nearest[place]][0]), int(data.groups[place + 1][0])], float(closeness[place]))
        for place in closeness.argsort()[::-1][:_CLOSEST_PAIRS]
    ]


def realism(data: Embeddings, real: Embeddings) -> tuple[dict[str, float], dict[str, float]] | None:
    """FID and KID of the data against half of the real people, and of the other half against the same.

    Every set has equally many images of about equally many palms, since both distances fall as those rise.
    """
    order = np.lexsort((real.palms.rows["identity"], real.palms.rows["person"]))
    count = min(len(data.palms), len(order) // 2, _DISTANCE_IMAGES)
    if count < 2:
        return None
    target = distances.features(real.vectors[order[:count]])
    others = (data.vectors[np.concatenate(data.groups)[:count]], real.vectors[order[-count:]])
    made, held_back = (
        {
            "fid": distances.frechet_distance(each, target),
            "kid": distances.kernel_distance(each, target),
            "images": count,
        }
        for each in map(distances.features, others)
    )
    return made, held_back


def whole_palm_leakage(data: Embeddings, training: Embeddings, unseen: Embeddings | None) -> dict[str, Any]:
    """Each identity's closest match among the generator's training palms, for synthetic and unseen palms.

    With no `unseen` palms, each training palm is matched with the other people's.
    """
    gallery = training.centres
    likeness = (unseen or training).centres @ gallery.T
    if unseen is None:
        people = training.palms.rows["person"][[group[0] for group in training.groups]]
        likeness[people[:, None] == people] = -1
    synthetic, control = (data.centres @ gallery.T).max(axis=1), likeness.max(axis=1)
    # The chance that a synthetic identity is closer than an unseen palm: a half when nothing leaks.
    closer = np.searchsorted(np.sort(control), synthetic).mean() / len(control)
    return {
        "synthetic": _spread(synthetic),
        "unseen": _spread(control),
        "closer_than_unseen": float(closer),
        "training_identities": len(gallery),
    }
