"""The ways to look for a hand in a photo, cheapest and likeliest first."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from palmforge_models.hands.keypoints import LIKELY, WRIST, Hand, HandFinder
from palmforge_models.hands.warping import Pyramid, square_at
from palmforge_models.photos.pixels import to_grey

# The detector misses a hand that fills the picture, so it is also shown the photo with a margin around it.
ZOOMS = (1.0, 1.6, 2.5)
FAINT = 0.05  # The landmark network judges far better than the detector, so it is given faint hints too.
UPS = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])
TILE_STEP, OVERLAP = 2.5, 0.3
FINEST_TILE = 800  # In pixels. In a tile of this size, the detector sees the smallest palm that is accepted.
ROOM_FOR_CLUTTER = 240  # In pixels. A smaller photo has no room for much but the hand.
FLAT = 8  # A tile whose grey levels span less than this is empty.
# The detector misses many grey hands, and hardly any once grey is mapped to skin tones.
SKIN_TONES = np.rint(255 * np.linspace(0, 1, 256)[:, None, None] ** [0.75, 1.08, 1.3]).astype(np.uint8)


class Round(NamedTuple):
    """Where hands may be, and the forms of the photo on which each is then measured, best first."""

    hints: Iterable[Hand]
    measured: Sequence[Pyramid]


def rounds(finder: HandFinder, photo: Pyramid) -> Iterator[Round]:
    """A search may end after any round. Within one it may not, since one look often sees one of two hands."""

    def detect(shown: Pyramid, squares: Iterable[np.ndarray], least: float = LIKELY) -> Iterator[Hand]:
        return (hand for square in squares for hand in finder.find(shown, square, least))

    image, plain = photo.levels[0], [photo]
    first = photo if image.ndim == 3 else Pyramid(_tinted(image))
    for zooms in (ZOOMS[:2], ZOOMS[2:]):
        yield Round(detect(first, map(photo.whole, zooms)), plain)

    # Skin tones also mend a strong colour cast.
    tinted = Pyramid(_tinted(image)) if image.ndim == 3 else first
    on_black = Pyramid(tinted.levels[0], fill=[0, 0, 0])
    for shown, zoom in itertools.product([on_black] if tinted is first else [tinted, on_black], ZOOMS):
        yield Round(detect(shown, [photo.whole(zoom)]), plain)

    # A close-up, whose fingers are out of the picture.
    stretched = Pyramid(first.levels[0], stretch=True)
    surrounded = [stretched, first, Pyramid(first.levels[0], fill=[128, 128, 128])]
    for zoom, up in zip((2.0, 1.5, 2.6, 2.0), UPS, strict=True):
        yield Round(detect(stretched, [photo.whole(zoom, up)], FAINT), surrounded)
    for length in (0.8, 1.05):
        yield Round((_filling(photo, up, length) for up in UPS), surrounded)

    # A hand far away.
    longest = max(image.shape[:2])
    levels = math.ceil(math.log(max(longest / FINEST_TILE, 1), TILE_STEP))
    for side in np.geomspace(longest, FINEST_TILE, levels + 1)[1:]:
        yield Round(detect(first, _tiles(photo, side, UPS[0])), plain)

    # A hand among clutter, which the detector sees from some sides only.
    if longest < ROOM_FOR_CLUTTER:
        return
    for up, shown in itertools.product(UPS, (tinted, photo)):
        yield Round(detect(shown, [photo.whole(1, up)], FAINT), plain)
    for up, shown in zip(UPS, (tinted, photo) * 2, strict=True):
        yield Round(detect(shown, _tiles(photo, 0.6 * longest, up), FAINT), plain)


def _filling(photo: Pyramid, up: np.ndarray, length: float) -> Hand:
    """A guess: a palm `length` times as long as the photo, its knuckles near the edge that `up` faces."""
    size = np.array(photo.levels[0].shape[1::-1])
    points = np.full((21, 2), size / 2 + 0.38 * up * size)
    points[WRIST] -= length * up * size
    return Hand(points, 0.5)


def _tinted(image: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap(to_grey(image), SKIN_TONES)


def _tiles(photo: Pyramid, side: float, up: np.ndarray) -> list[np.ndarray]:
    """Overlapping squares that cover the photo, without those that show nothing."""
    centres = []
    for length in photo.levels[0].shape[1::-1]:
        spare = max(length - side, 0)
        centres.append(
            length / 2 + np.linspace(-spare, spare, math.ceil(spare / side / (1 - OVERLAP)) + 1) / 2
        )
    squares = (square_at(np.array(centre), up, side) for centre in itertools.product(*centres))
    return [square for square in squares if np.ptp(to_grey(photo.view(square, 64))) >= FLAT]
