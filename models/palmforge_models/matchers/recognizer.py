"""Palm login: enrol photos of a palm, and verify another against them."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.hands.alignment import Photo, align_hand, read_photo
from palmforge_models.matchers.embedder import Embedder
from palmforge_models.measuring.deployment import graph_digest, palms_needed, read_calibration
from palmforge_models.measuring.verification import FARS, working_far
from palmforge_models.photos import Reason, Refused
from palmforge_models.photos.crops import fit_crop
from palmforge_models.sessions import Device

Kind = Literal["roi", "hand"]
Hand = Literal["left", "right"]
_LARGEST_SURE_CROP = 128  # No whole hand that is large enough to use fits in a square this small.
_TAG_BYTES = 8
_VALUE = np.dtype("<f4")


@dataclass(frozen=True)
class Decision:
    """True in an `if` only when accepted. `far` is None if the threshold was given."""

    accepted: bool
    score: float
    threshold: float
    far: float | None

    def __bool__(self) -> bool:
        return self.accepted


class Recognizer(Embedder):
    """Decides at the false accept rate `far`, by the thresholds that an evaluation recorded with the model.

    By default that is 1e-4, or the strictest that the evaluation's people were enough for. A `threshold`
    from an evaluation's output may be given instead. `kind` says whether photos show whole hands or are
    ready crops; by default squares of up to 128 px are crops, and all others hands.
    """

    def __init__(
        self,
        folder: Path,
        device: Device = "cpu",
        *,
        far: float | str | None = None,
        threshold: float | None = None,
        kind: Kind | None = None,
    ) -> None:
        super().__init__(folder, device)
        if far is not None and threshold is not None:
            raise InputError("Give `far` or `threshold`, not both.")
        if threshold is not None and not -1 < threshold <= 1:
            raise InputError(f"A threshold is a cosine, above -1 and at most 1, not {threshold}.")
        if kind not in (None, "hand", "roi"):
            raise InputError(f"`kind` is hand or roi, not {kind!r}.")
        self._kind, self._tag = kind, bytes.fromhex(graph_digest(folder))[:_TAG_BYTES]
        self._calibration = read_calibration(folder) if threshold is None else None
        self._far, self._threshold = far, threshold
        if far is not None:
            self._operating_point()

    @property
    def threshold(self) -> float:
        return self._operating_point()[0]

    @property
    def far(self) -> float | None:
        return self._operating_point()[1]

    def enrol(self, photos: Photo | Iterable[Photo], hand: Hand | None = None) -> bytes:
        """The template of one palm, from one photo or several. It is biometric data: store it as such.

        A photo is a path, a file's bytes, a Pillow image or a uint8 array, grey or RGB. One that an import
        would refuse raises `Refused`, with the `reason`. `hand="right"` mirrors a ready crop.
        """
        threshold = self.threshold
        several = isinstance(photos, Iterable) and not isinstance(
            photos, str | bytes | os.PathLike | np.ndarray
        )
        given: list[Photo] = list(photos) if several else [photos]  # type: ignore[arg-type, list-item]
        if not given:
            raise InputError("Enrolment needs at least one photo.")
        embeddings = np.stack([self._embed(photo, hand) for photo in given])
        # A second palm in a template would be let in too, so every photo must be linked to the first.
        linked, matches = np.arange(len(given)) == 0, embeddings @ embeddings.T >= threshold
        for _ in given:
            linked |= matches[linked].any(axis=0)
        if not linked.all():
            raise InputError(f"Photo {linked.argmin() + 1} does not show the palm of photo 1. Take it again.")
        # Not scaled to length 1: a score is then a mean of single photos' scores, which set the thresholds.
        return self._tag + embeddings.mean(axis=0).astype(_VALUE).tobytes()

    def verify(self, template: bytes, photo: Photo, hand: Hand | None = None) -> Decision:
        """Whether the photo shows the enrolled palm. A poor photo raises `Refused`: ask for another."""
        threshold, far = self._operating_point()
        if not isinstance(template, bytes | bytearray | memoryview):
            raise InputError("A template is the bytes that `enrol` returned, and comes before the photo.")
        if bytes(template[:_TAG_BYTES]) != self._tag:
            raise InputError("The template was not made by this model. Enrol the palm again.")
        embedding, values = self._embed(photo, hand), template[_TAG_BYTES:]
        if len(values) != embedding.size * _VALUE.itemsize:
            raise InputError("The template is damaged: it has the wrong length.")
        enrolled = np.frombuffer(values, _VALUE).astype(float)
        if not np.linalg.norm(enrolled) <= 1.001:
            raise InputError("The template is damaged: it is not a mean of embeddings.")
        score = float(enrolled @ embedding)
        return Decision(score >= threshold, score, threshold, far)

    def _operating_point(self) -> tuple[float, float | None]:
        if self._threshold is not None:
            return self._threshold, None
        if self._calibration is None:
            raise InputError(
                "The model has no thresholds yet. Evaluate it on real people whom it has not seen "
                "(`palmforge evaluate --model … --dataset …`), and download it again."
            )
        known = self._calibration.thresholds
        if self._far is None:
            name, wanted = working_far(list(known)), max(FARS.values())
        else:
            wanted = _rate(self._far)
            name = next((name for name in FARS if name in known and FARS[name] <= wanted * (1 + 1e-9)), None)
        if name is None:
            raise InputError(
                f"No threshold is known for a FAR of {wanted:g}: the model was evaluated on "
                f"{self._calibration.identities:,} palms, which support {', '.join(known) or 'no FAR'}. "
                f"Evaluate it on at least {palms_needed(wanted):,} palms, with four photos of each."
            )
        return known[name], FARS[name]

    def _embed(self, photo: Photo, hand: Hand | None) -> np.ndarray:
        image = self._crop(read_photo(photo), hand)
        if (image.ndim == 3) != (self.channels == 3):
            image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY if image.ndim == 3 else cv2.COLOR_GRAY2RGB)
        return self.describe(image.reshape(1, self.size, self.size, self.channels))[0]

    def _crop(self, pixels: np.ndarray, hand: Hand | None) -> np.ndarray:
        if hand not in (None, "left", "right"):
            raise InputError(f"`hand` is left or right, not {hand!r}.")
        height, width = pixels.shape[:2]
        if self._kind == "roi" or (self._kind is None and height == width <= _LARGEST_SURE_CROP):
            if self.card.region == "hand":
                raise InputError("This model recognises whole hands, and was given a palm crop.")
            return fit_crop(pixels, self.size, mirror=hand == "right")
        if hand:
            raise InputError('`hand` is for ready crops (kind="roi"). A whole hand shows which it is.')
        try:
            if self.card.region == "hand":
                return align_hand(pixels, frame_size=self.size).frame
            return align_hand(pixels, self.size).palm
        except Refused as refusal:
            if refusal.reason == Reason.NO_HAND and self._kind is None and height == width:
                raise Refused(refusal.reason, f'{refusal} If it is a ready crop, pass kind="roi".') from None
            raise


def _rate(far: float | str) -> float:
    try:
        rate = float(far)
    except TypeError, ValueError:
        rate = math.nan
    if not 1e-100 < rate < 1:
        raise InputError(f"A FAR is a number between 0 and 1, such as 1e-4, not {far!r}.")
    return rate
