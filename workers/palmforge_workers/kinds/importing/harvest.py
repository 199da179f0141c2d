"""Gathers an import's outcomes, then numbers the palms and hands out shuffled samples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from palmforge.meta import SampleMeta
from palmforge.shards import UNLABELLED, Sample
from palmforge.shuffle import Shuffle
from palmforge_models.photos import Reason, Refused
from palmforge_workers.kinds.importing.photo import Photo
from palmforge_workers.kinds.importing.preparing import in_colour
from palmforge_workers.kinds.importing.spool import Spool, Spooled


@dataclass(slots=True)
class Kept:
    """An accepted photo."""

    photo: Photo
    spooled: Spooled
    hand: str

    @property
    def palm(self) -> str:
        """Its name within the collection. The hand is part of it, since one folder often holds both."""
        identity = self.photo.labels.identity
        return f"{identity}/{self.hand}" if identity and self.hand else identity

    @property
    def has_frame(self) -> bool:
        return self.spooled.frame_bytes > 0

    @property
    def rank(self) -> tuple[bool, str]:
        """Of equal photos the lowest is kept, so the result does not depend on an archive's order."""
        return not self.palm, self.photo.path


class Harvest:
    def __init__(self, spool: Spool, collection: str) -> None:
        self._spool, self._collection = spool, collection
        self._kept: dict[str, Kept] = {}
        self._duplicates: list[Kept] = []
        self._refused: list[dict[str, str]] = []
        self._columns: dict[str, str] = {}

    def __len__(self) -> int:
        return len(self._kept) + len(self._duplicates) + len(self._refused)

    def add(self, photo: Photo, outcome: Spooled | Refused) -> None:
        if isinstance(outcome, Refused):
            self._refused.append(refusal_record(photo.path, outcome.reason, outcome.message))
            return
        new = Kept(photo, outcome, outcome.hand)
        if twin := self._kept.get(outcome.digest):
            new, copy = sorted([twin, new], key=lambda kept: kept.rank)
            self._duplicates.append(copy)
        self._kept[outcome.digest] = new
        self._columns |= dict.fromkeys(photo.labels.columns, "")

    def kept(self) -> list[Kept]:
        return sorted(self._kept.values(), key=lambda kept: kept.rank)

    def crop(self, kept: Kept) -> np.ndarray:
        """Its palm region, in grey."""
        palm, _ = self._spool.images(kept.spooled)
        return np.asarray(cv2.imdecode(np.frombuffer(palm, np.uint8), cv2.IMREAD_GRAYSCALE))

    def accepted(self) -> list[SampleMeta]:
        return [self._describe(kept) for kept in self._kept.values()]

    def refused(self) -> list[dict[str, str]]:
        duplicates = [
            refusal_record(
                copy.photo.path,
                Reason.DUPLICATE,
                f"It has the pixels of {self._kept[copy.spooled.digest].photo.path}.",
            )
            for copy in self._duplicates
        ]
        return sorted(self._refused + duplicates, key=lambda record: record["path"])

    def palms(self) -> list[str]:
        """A palm's place here is its identity number."""
        return sorted({kept.palm for kept in self._kept.values()} - {""})

    def channels(self) -> Literal[1, 3]:
        return 1 if all(kept.spooled.grey for kept in self._kept.values()) else 3

    def samples(self) -> Iterator[Sample]:
        identities = {palm: number for number, palm in enumerate(self.palms())}
        numbered, counts = [], Counter[str]()
        for kept in self.kept():
            numbered.append((kept, counts[kept.palm]))
            counts[kept.palm] += 1
        shuffle, channels = Shuffle(len(numbered), seed=0), self.channels()
        for position in range(len(numbered)):
            kept, number = numbered[shuffle[position]]
            palm, frame = self._spool.images(kept.spooled)
            if kept.spooled.grey and channels == 3:
                palm, frame = in_colour(palm, "png"), frame and in_colour(frame, "jpg")
            extras = {"frame.jpg": frame} if frame else {}
            yield Sample(
                identities.get(kept.palm, UNLABELLED), number, palm, "png", self._describe(kept), extras
            )

    def _describe(self, kept: Kept) -> SampleMeta:
        """Its `.json` member. Every sample has the same keys."""
        labels = kept.photo.labels
        person = labels.subject or labels.identity
        meta: SampleMeta = {
            "path": kept.photo.path,
            "label": labels.identity,
            "palm": kept.palm and f"{self._collection}/{kept.palm}",
            "person": person and f"{self._collection}/{person}",
            "subject": labels.subject,
            "hand": kept.hand,
            "session": labels.session,
            "digest": kept.spooled.digest,
            "fingerprint": kept.spooled.fingerprint,
        }
        if self._columns:
            meta["columns"] = self._columns | labels.columns
        return meta


def refusal_record(path: str, reason: Reason, message: str) -> dict[str, str]:
    return {"path": path, "reason": reason.value, "message": message}
