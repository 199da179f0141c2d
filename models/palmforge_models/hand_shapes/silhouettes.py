"""Which pixels of a normalised frame are hand. The layout says where to find skin, and where backdrop."""

from collections.abc import Iterator

import cv2
import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.hand_shapes.light import SIDE
from palmforge_models.hands.layout import palm_box
from palmforge_models.palms import resize
from palmforge_models.seeds import stream

_MOST_OWNERS, _FRAMES_AN_OWNER = 200, 4
# Centres, as x and y, of patches that a hand seldom reaches.
_BACKDROP = ((0.04, 0.04), (0.14, 0.1), (0.04, 0.22), (0.06, 0.38), (0.96, 0.04), (0.97, 0.6), (0.97, 0.9))
_LIGHTNESS = 0.5  # Against hue, which shading changes less.
_FURTHEST_SKIN = 30


def by_owner(frames: np.ndarray, owners: np.ndarray) -> Iterator[np.ndarray]:
    """A few frames each of a bounded number of owners. A frame with a negative owner has one of its own."""
    frames, owners = np.asarray(frames), np.asarray(owners)
    square = frames.ndim == 4 and frames.shape[1] == frames.shape[2]
    if frames.dtype != np.uint8 or not square or frames.shape[3] not in (1, 3):
        raise InputError(
            f"Frames must be uint8, shaped (n, size, size, 1 or 3); these are {frames.dtype}, {frames.shape}."
        )
    if owners.shape != frames.shape[:1]:
        raise InputError(f"There are {len(frames)} frames but {owners.size} owners.")
    owners, rng = np.where(owners >= 0, owners, -1 - np.arange(len(owners))), stream("hand owners")
    for owner in rng.permutation(np.unique(owners))[:_MOST_OWNERS]:
        yield frames[rng.permutation(np.flatnonzero(owners == owner))[:_FRAMES_AN_OWNER]]


def shrink(frame: np.ndarray) -> np.ndarray:
    """RGB, at the size of silhouettes."""
    small = resize(np.ascontiguousarray(frame), SIDE)
    return small if small.shape[2] == 3 else small.repeat(3, axis=2)


def silhouette(image: np.ndarray) -> np.ndarray | None:
    """1 on the left hand in a shrunk frame and 0 elsewhere, or None if it does not stand out."""
    box = palm_box(SIDE)
    palm = np.median(image[box][::2, ::2].reshape(-1, 3), axis=0)
    smooth = cv2.blur(image, (5, 5))
    patches = np.array([smooth[int(y * SIDE), int(x * SIDE)] for x, y in _BACKDROP])
    skins = palm * np.array([[0.6], [0.8], [1.0], [1.1]])
    unlike_skin = _nearest(_lab(patches[None]), _lab(skins[None])) > _FURTHEST_SKIN / 4
    if unlike_skin.sum() >= len(patches) - 2:  # A leaning hand may cover a patch or two.
        patches = patches[unlike_skin]
    # Without hue, a shadow on the backdrop cannot be told from skin.
    backdrops = np.concatenate([patches, patches * 0.6]) if np.ptp(palm) > 12 else patches
    pixels = _lab(image)
    to_skin, to_backdrop = (_nearest(pixels, _lab(each[None])) for each in (skins, backdrops))
    skin = (to_skin < np.minimum(to_backdrop, _FURTHEST_SKIN)).reshape(SIDE, SIDE).astype(np.uint8)
    found = cv2.morphologyEx(skin, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(found, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return None
    hand = cv2.fillPoly(np.zeros_like(found), [max(contours, key=cv2.contourArea)], 1)
    palm_cover, mirrored_cover = hand[box].mean(), hand[:, ::-1][box].mean()
    plausible = palm_cover > max(0.85, mirrored_cover) and 0.25 < hand.mean() < 0.65
    return hand if plausible else None


def signed_distance(hand: np.ndarray) -> np.ndarray:
    """Pixels from the outline, negative inside the hand."""
    outside, inside = (cv2.distanceTransform(each, cv2.DIST_L2, 5) for each in (1 - hand, hand))
    return np.where(hand, 0.5 - inside, outside - 0.5)


def _lab(image: np.ndarray) -> np.ndarray:
    lab = cv2.cvtColor(image.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2Lab).reshape(-1, 3)
    return (lab - np.array([0, 128, 128], np.float32)) * np.array([_LIGHTNESS / 2.55, 1, 1], np.float32)


def _nearest(pixels: np.ndarray, colours: np.ndarray) -> np.ndarray:
    squares = ((colours**2).sum(axis=1)[:, None] - 2 * colours @ pixels.T).min(axis=0)
    return np.sqrt(np.maximum(squares + np.einsum("ij,ij->i", pixels, pixels), 0))
