"""Turns each photo's bytes into its stored images, on every core."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from palmforge.specs.importing import ImportSpec
from palmforge_models.fingerprints import fingerprint
from palmforge_models.hands.alignment import align_hand, hand_finder
from palmforge_models.parallel import thread_map
from palmforge_models.photos import Refused, pixel_digest
from palmforge_models.photos.crops import fit_crop
from palmforge_models.photos.decoding import decode
from palmforge_models.sheets import encode_image
from palmforge_workers.kinds.importing.photo import Photo

MAX_THREADS = 8  # Each may hold a decoded photo of the largest size.
BATCH_PHOTOS, BATCH_BYTES = 32, 2**18  # A crop takes less time than handing it to a thread.


@dataclass(frozen=True, slots=True)
class Prepared:
    """`palm` is a PNG. `frame` is a JPEG, and empty for a ready crop."""

    palm: bytes
    frame: bytes
    digest: str
    fingerprint: str
    hand: str
    grey: bool


Outcome = tuple[Photo, Prepared | Refused]
_Batch = list[tuple[Photo, bytes | Refused]]


def prepare_all(photos: list[Photo], spec: ImportSpec, threads: int) -> Iterator[Outcome]:
    if spec.kind == "hand":
        hand_finder()  # Fetch and load the models once, before the threads all want them.

    def prepare_batch(batch: _Batch) -> list[Outcome]:
        return [(photo, _prepare(photo, data, spec)) for photo, data in batch]

    for outcomes in thread_map(prepare_batch, _read(photos), threads):
        yield from outcomes


def in_colour(encoded: bytes, image_format: str) -> bytes:
    """A grey image with three channels, for a dataset that also has colour ones."""
    return encode_image(
        np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)), image_format
    )


def _read(photos: list[Photo]) -> Iterator[_Batch]:
    batch: _Batch = []
    for photo in photos:
        try:
            batch.append((photo, photo.entry.read()))
        except Refused as refusal:
            batch.append((photo, refusal))
        if len(batch) == BATCH_PHOTOS or sum(photo.entry.size for photo, _ in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    yield batch


def _prepare(photo: Photo, data: bytes | Refused, spec: ImportSpec) -> Prepared | Refused:
    if isinstance(data, Refused):
        return data
    try:
        image = decode(data)
        if spec.kind == "hand":
            aligned = align_hand(image, spec.size, spec.frame_size)
            palm, frame, hand = aligned.palm, encode_image(aligned.frame, "jpg"), str(aligned.hand)
        else:
            palm, frame, hand = (
                fit_crop(image, spec.size, mirror=photo.labels.hand == "right"),
                b"",
                photo.labels.hand,
            )
    except Refused as refusal:
        return Refused(refusal.reason, refusal.message)  # Without the traceback, which holds the pixels.
    return Prepared(
        encode_image(palm, "png"), frame, pixel_digest(image), fingerprint(palm), hand, image.ndim == 2
    )
