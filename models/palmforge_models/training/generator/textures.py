"""What generator training takes from real palms besides weights: donors, backgrounds and contrast."""

import cv2
import numpy as np

from palmforge_models.card import ModelCard
from palmforge_models.donors import Donors
from palmforge_models.drawing.filters import blur
from palmforge_models.drawing.skin import smooth_noise, white_noise
from palmforge_models.methods import METHODS
from palmforge_models.methods.base import Method, palm_region
from palmforge_models.palms import Palms
from palmforge_models.seeds import Rng, stream

_MOST_DONORS, _CAPTURES, _MOST_BACKGROUNDS = 1009, 6, 1000
_CALIBRATION_IMAGES = 24


def to_grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.shape[-1] == 3 else image[..., 0]


def real_condition(card: ModelCard, grey: np.ndarray) -> np.ndarray:
    assert card.method and card.recipe
    return METHODS[card.method].extract(grey, card.recipe, palm_region(card.size, card.region))


def drawn_method(card: ModelCard, donors: Donors, seed: int = 0) -> Method:
    assert card.method
    kind = METHODS[card.method]
    return kind(card, donors, kind.Options(), seed)


def _grey(card: ModelCard, palms: Palms, number: int) -> np.ndarray:
    return to_grey(palms.image(number, card.size, card.channels))


def calibrate_contrast(card: ModelCard, palms: Palms) -> float:
    """The contrast at which drawn conditions are as dense as real ones."""
    assert card.recipe
    box = palm_region(card.size, card.region)
    numbers = stream("calibration").integers(len(palms), size=8 * _CALIBRATION_IMAGES)
    real = np.stack([real_condition(card, _grey(card, palms, number))[box] for number in numbers])

    def gap(contrast: float) -> float:
        method = drawn_method(card.model_copy(update={"contrast": contrast}), Donors())
        rows = method.plan(_CALIBRATION_IMAGES, lambda done: None)
        drawn = np.stack([method.palm_condition(row, stream("calibration", n)) for n, row in enumerate(rows)])
        return abs(method.density(drawn, method.recipe) - method.density(real, method.recipe))

    return min((1.0, 1.2, 1.5), key=gap)


def _align(grey: np.ndarray, reference: np.ndarray) -> np.ndarray | None:
    """The affine map that lays a capture's creases over the reference's, if they can be matched."""
    first, second = (blur(image, 1.5) - blur(image, 6) for image in np.float32([reference, grey]))  # type: ignore[arg-type, attr-defined]
    (x, y), _ = cv2.phaseCorrelate(first, second)
    try:
        likeness, matrix = cv2.findTransformECC(first, second, np.array([[1, 0, x], [0, 1, y]], np.float32))
    except cv2.error:
        return None
    return matrix if likeness > 0.5 else None


def _donor_palm(card: ModelCard, palms: Palms, numbers: np.ndarray) -> np.ndarray:
    """Conditions of one palm's captures, aligned to the first, and repeated if there are few."""
    box = palm_region(card.size, card.region)
    greys = [_grey(card, palms, number) for number in numbers[:_CAPTURES]]
    captures = [real_condition(card, greys[0])[box]]
    for grey in greys[1:]:
        if (matrix := _align(grey[box], greys[0][box])) is not None:
            texture = real_condition(card, grey)[box]
            flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
            moved = cv2.warpAffine(
                texture, matrix, texture.shape[:2], flags=flags, borderMode=cv2.BORDER_REFLECT
            )
            captures.append(moved.reshape(texture.shape))
    return np.stack([captures[place % len(captures)] for place in range(_CAPTURES)])


def choose_donors(identities: np.ndarray, rng: Rng) -> np.ndarray:
    """The labelled identity behind each donor."""
    return rng.permutation(np.unique(identities[identities >= 0]))[:_MOST_DONORS]


def collect_donor_palms(card: ModelCard, palms: Palms) -> np.ndarray:
    rng, identities = stream("donors"), palms.rows["identity"]
    chosen = choose_donors(identities, rng)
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
