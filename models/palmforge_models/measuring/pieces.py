"""Finds patches of training palms in synthetic images, wherever in the image they were put.

A copied patch matches one training person far better than the next few, and a patch that only looks like
skin matches many about equally. That lead hardly depends on the camera, and real strangers show its range.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from palmforge_models.errors import InputError
from palmforge_models.measuring.templates import Advance
from palmforge_models.measuring.texture import SIDE, smooth
from palmforge_models.palms import Palms

_SIDE, _PATCH, _COMPONENTS = 64, 16, 112
_CORNERS = np.arange(3, _SIDE - _PATCH, 7)
_EXAMINED_IMAGES, _CONTROL_IMAGES = 120, 60
_SEARCHED_IMAGES, _MOST_SEARCHED = 300, 1000
_RIVALS, _LEAST_PEOPLE = 5, 4
_CHANCES = (5e-3, 2.5e-4)
"""How often a stranger's image passes each bar: the first finds many faint copies, the second a few clear."""
_SLACK = 4
"""How many times as often honest synthetic images may pass, since they are not quite real ones."""
_SIGNIFICANCE = 1e-3


def piece_leakage(
    synthetic: Palms, training: Palms, unseen: Palms | None, advance: Advance
) -> dict[str, Any]:
    """Where `unseen` palms are lacking, training palms play the stranger to the other training people."""
    palm_count = len(np.unique(training.rows["identity"]))
    searched = spread(training, min(max(palm_count, _SEARCHED_IMAGES), _MOST_SEARCHED))
    people, owners = np.unique(searched.rows["person"], return_inverse=True)
    if len(people) < _LEAST_PEOPLE:
        raise InputError(f"The search for pieces needs {_LEAST_PEOPLE} training people, not {len(people)}.")
    examined, gallery = spread(synthetic, _EXAMINED_IMAGES), _maps(searched)
    strangers = _maps(spread(unseen, _CONTROL_IMAGES)) if unseen else gallery[:0]
    stand_ins = np.arange(min(_CONTROL_IMAGES - len(strangers), len(gallery)))

    basis = _basis(gallery)
    maps = np.concatenate([_maps(examined), strangers, gallery[stand_ins]])
    patches = _codes(_windows(maps)[:, _CORNERS][:, :, _CORNERS], basis)
    best = np.full((len(people), len(maps), _CORNERS.size**2), -1, np.float32)
    for image, owner in zip(gallery, owners, strict=True):
        likeness = (_codes(_windows(image), basis) @ patches.T).max(axis=0).reshape(len(maps), -1)
        np.maximum(best[owner], likeness, out=best[owner])
        advance(0)
    best[owners[stand_ins], len(maps) - len(stand_ins) + stand_ins] = -1

    ranked = np.arctanh(np.sort(best, axis=0)[::-1][: min(_RIVALS + 2, len(people) - 1)].clip(-0.999, 0.999))
    lead, second_lead = ranked[0] - ranked[1:-1].mean(axis=0), ranked[1] - ranked[2:].mean(axis=0)
    made, control = slice(len(examined)), slice(len(examined), None)
    # Where even the runner-up leads by more, as with sparse lines, the patches are just less alike in kind.
    scale = max(1, second_lead[made].mean() / max(second_lead[control].mean(), 1e-6))
    bars = [_bar(lead[control], chance / _CORNERS.size**2) for chance in _CHANCES]
    identities = examined.rows["identity"]
    found = [len(np.unique(identities[lead[made].max(axis=1) > scale * bar])) for bar in bars]
    expected = [_SLACK * chance * len(examined) for chance in _CHANCES]
    return {
        "leaks": min(map(_chance_of_at_least, found, expected)) < _SIGNIFICANCE,
        "examined": len(np.unique(identities)),
        "copying": found[0],
        "synthetic_share": float((lead[made].max(axis=1) > scale * bars[0]).mean()),
        "unseen_share": float((lead[control].max(axis=1) > bars[0]).mean()),
        "searched_identities": len(np.unique(searched.rows["identity"])),
    }


def spread(palms: Palms, count: int) -> Palms:
    """Up to `count` images: one of every identity before a second of any."""
    identities = palms.rows["identity"]
    order = identities.argsort(kind="stable")
    rounds = np.arange(len(order)) - np.searchsorted(identities[order], identities[order])
    return palms.select(order[rounds.argsort(kind="stable")[:count]])


def _maps(palms: Palms) -> np.ndarray:
    """Fine texture at an even contrast, which is what survives being repainted and relit."""
    maps = []
    for image in palms.images(SIDE, 1).astype(np.float32):
        small = cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        detail = small - smooth(small, 2)
        maps.append(detail / np.sqrt(smooth(detail * detail, 3) + 0.01))
    return np.stack(maps)


def _windows(maps: np.ndarray) -> np.ndarray:
    return sliding_window_view(maps, (_PATCH, _PATCH), (-2, -1))


def _basis(maps: np.ndarray) -> np.ndarray:
    """Whitens patches, so that a plain stretch of a principal line, which every palm has, counts little."""
    patches = _windows(maps[:_SEARCHED_IMAGES])[:, ::5, ::5].reshape(-1, _PATCH**2)
    powers, axes = np.linalg.eigh(patches.T @ patches / len(patches))
    return (axes[:, -_COMPONENTS:] / np.sqrt(powers[-_COMPONENTS:].clip(1e-6))).astype(np.float32)


def _codes(windows: np.ndarray, basis: np.ndarray) -> np.ndarray:
    codes = windows.reshape(-1, _PATCH**2) @ basis
    return codes / np.linalg.norm(codes, axis=1, keepdims=True).clip(1e-6)


def _bar(leads: np.ndarray, chance: float) -> float:
    """The lead that a stranger's patch passes with this chance, by an exponential fit to their tail."""
    start = np.percentile(leads, 90)
    return float(start + (leads[leads >= start] - start).mean() * math.log(0.1 / chance))


def _chance_of_at_least(count: int, expected: float) -> float:
    """Of a Poisson count."""
    return 1 - sum(math.exp(-expected) * expected**n / math.factorial(n) for n in range(count))
