"""Recognising a palm crop again after it has been re-saved, resized or mirrored.

A fingerprint is the signs of 256 coarse waves of the crop, as hex digits. Compression moves few of them.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

# Distances. Strangers are 120 ± 8 apart, and a JPEG of quality 75 is about 6 from its source.
SAME_PALM, SAME_PHOTO = 48, 12
_SIDE = 16
_BITS = _SIDE**2
# Waves that are odd across the image change sign in a mirror.
_MIRROR = np.tile(np.array([1, -1], np.float32), _BITS // 2)
_ROWS_AT_ONCE = 1024


def fingerprint(crop: np.ndarray) -> str:
    """Of a uint8 image, grey or RGB."""
    import cv2  # A gateway only compares fingerprints.

    small = np.atleast_3d(cv2.resize(crop, (64, 64), interpolation=cv2.INTER_AREA))
    waves = cv2.dct(small.mean(axis=2, dtype=np.float32))
    # The coarsest are left out: they show the lamp, and are alike in every palm from one camera.
    return np.packbits(waves[2 : 2 + _SIDE, 2 : 2 + _SIDE] > 0).tobytes().hex()


def distances(prints: Sequence[str], among: Sequence[str]) -> np.ndarray:
    """For each of `prints`, the number of signs by which the nearest of `among` differs."""
    ours, least = _signs(prints), np.full(len(prints), _BITS, np.float32)
    for start in range(0, len(among), _ROWS_AT_ONCE):
        theirs = _signs(among[start : start + _ROWS_AT_ONCE])
        for turned in (theirs, theirs * _MIRROR):
            least = np.minimum(least, (_BITS - (ours @ turned.T).max(axis=1)) / 2)
    return least


def stable_number(print_: str) -> int:
    """A random number that most copies of a picture share: a hash of the 24 signs that move least."""
    signs = _signs([print_]).reshape(_SIDE, _SIDE)[:6, :8:2]
    return int.from_bytes(hashlib.blake2b(np.packbits(signs > 0).tobytes(), digest_size=8).digest())


def _signs(prints: Sequence[str]) -> np.ndarray:
    bits = np.unpackbits(np.frombuffer(bytes.fromhex("".join(prints)), np.uint8))
    return bits.reshape(-1, _BITS).astype(np.float32) * 2 - 1
