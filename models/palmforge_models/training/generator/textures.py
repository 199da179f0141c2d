"""What generator training takes from real palms besides weights: donors, backgrounds and contrast."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from palmforge_models.capture.fields import GRID, warp
from palmforge_models.capture.fitting import align_captures
from palmforge_models.card import ModelCard, Region
from palmforge_models.donors import Donors
from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import smooth_noise, white_noise
from palmforge_models.learnt_palms import SESSIONS
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import Materials, palm_region
from palmforge_models.methods.conditioned import ConditionedMethod
from palmforge_models.palms import Palms
from palmforge_models.seeds import stream

_MOST_DONORS, _TRIED_CAPTURES, _MOST_BACKGROUNDS = 1009, 3, 1000
_CALIBRATION_IMAGES = 24


def to_grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.shape[-1] == 3 else image[..., 0]


def _kind(card: ModelCard) -> type[ConditionedMethod[Any]]:
    kind = METHODS[card.method or ""]
    assert issubclass(kind, ConditionedMethod)
    return kind


def real_condition(card: ModelCard, grey: np.ndarray, region: Region | None = None) -> np.ndarray:
    assert card.recipe
    return _kind(card).extract(grey, card.recipe, palm_region(len(grey), region or card.region))


def drawn_method(card: ModelCard) -> ConditionedMethod[Any]:
    """The method with no learnt palms, which exist only once training ends."""
    kind = _kind(card)
    return kind(Materials(card), kind.Options(), 0)


def _grey(card: ModelCard, palms: Palms, number: int) -> np.ndarray:
    return to_grey(palms.image(number, card.size, card.channels))


def calibrate_contrast(card: ModelCard, palms: Palms) -> float:
    """The contrast at which drawn conditions are as dense as real ones."""
    assert card.recipe
    box = palm_region(card.size, card.region)
    numbers = stream("calibration").integers(len(palms), size=8 * _CALIBRATION_IMAGES).tolist()
    real = np.stack([real_condition(card, _grey(card, palms, number))[box] for number in numbers])

    def gap(contrast: float) -> float:
        method = drawn_method(card.model_copy(update={"contrast": contrast}))
        rows = method.whole_plan(_CALIBRATION_IMAGES)
        drawn = np.stack([method.palm_condition(row, stream("calibration", n)) for n, row in enumerate(rows)])
        return abs(method.density(drawn, method.recipe) - method.density(real, method.recipe))

    return min((1.0, 1.2, 1.5), key=gap)


def _donor_palm(card: ModelCard, palms: Palms, numbers: np.ndarray) -> np.ndarray:
    """The conditions of two captures of one palm, aligned. One serves twice if no other matches it."""
    box = palm_region(card.size, card.region)
    greys = [_grey(card, palms, number)[box] for number in numbers[:_TRIED_CAPTURES]]
    moves = list(align_captures([grey[..., None] for grey in greys]).items())
    chosen = (moves[session % len(moves)] for session in range(SESSIONS))
    aligned = (warp(greys[number], GRID + move, len(greys[0]), sharp=True) for number, move in chosen)
    return np.stack([real_condition(card, grey, "roi") for grey in aligned])


def collect_donor_palms(card: ModelCard, palms: Palms) -> np.ndarray:
    rng, identities = stream("donors"), palms.rows["identity"]
    chosen = rng.permutation(np.unique(identities[identities >= 0]))[:_MOST_DONORS]
    donors = [_donor_palm(card, palms, rng.permutation(np.flatnonzero(identities == one))) for one in chosen]
    return np.array(donors, np.uint8)


def _outline(card: ModelCard, palms: Palms, number: int) -> np.ndarray:
    """A hand's shape without its prints: a generator would paint any crease left here straight back."""
    grey, rng = _grey(card, palms, number), stream("outline", number)
    grain = 2.5 * blur(white_noise(rng, card.size), 0.8) + 1.2 * smooth_noise(rng, card.size, card.size // 4)
    smooth = cv2.medianBlur(grey, card.size // 32 - 1)
    plain = (smooth * (1 + grain / 128)).clip(0, 255).astype(np.uint8)
    box = palm_region(card.size, card.region)
    plain[box] = grey[box]  # Conditions are scaled by their palm region, which is then blanked.
    condition = real_condition(card, plain)
    condition[box] = 0
    return condition


def collect_backgrounds(card: ModelCard, palms: Palms) -> Donors:
    """The outlines of whole hands. An unlabelled photo counts as a person of its own."""
    owners = np.where(palms.rows["identity"] >= 0, palms.rows["identity"], -1 - np.arange(len(palms)))
    numbers = np.argsort(owners, kind="stable")[::-1][:_MOST_BACKGROUNDS]
    backgrounds = np.stack([_outline(card, palms, number) for number in numbers])
    return Donors(
        backgrounds=backgrounds, background_people=np.unique(owners[numbers], return_inverse=True)[1]
    )


def collect_donors(card: ModelCard, palms: Palms) -> Donors:
    outlines = collect_backgrounds(card, palms) if card.region == "hand" else Donors()
    return replace(outlines, palms=collect_donor_palms(card, palms))
