"""Gathers an import's outcomes, then numbers the palms and hands out shuffled samples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

from palmforge.shards import UNLABELLED, Sample
from palmforge.shuffle import Shuffle
from palmforge_models.photos import Reason, Refused
from palmforge_workers.kinds.importing.labels import Photo
from palmforge_workers.kinds.importing.preparing import Prepared, in_colour


@dataclass(frozen=True, slots=True)
class _Kept:
    """An accepted photo: its `.json` member, and where its images lie in the spool."""

    meta: dict[str, str]
    offset: int
    palm_bytes: int
    frame_bytes: int
    grey: bool

    @property
    def rank(self) -> tuple[bool, str]:
        """Of equal photos the lowest is kept, so the result does not depend on an archive's order."""
        return not self.meta["palm"], self.meta["path"]


class Harvest:
    """Images wait in the file `spool`, so memory does not grow with them."""

    def __init__(self, spool: BinaryIO, collection: str) -> None:
        self._spool, self._collection = spool, collection
        self._kept: dict[str, _Kept] = {}
        self._duplicates: list[dict[str, str]] = []
        self._refused: list[dict[str, str]] = []

    def add(self, photo: Photo, outcome: Prepared | Refused) -> None:
        if isinstance(outcome, Refused):
            self._refused.append(refusal_record(photo.path, outcome.reason, outcome.message))
            return
        meta = self._describe(photo, outcome)
        new = _Kept(meta, self._spool.tell(), len(outcome.palm), len(outcome.frame), outcome.grey)
        self._spool.write(outcome.palm + outcome.frame)
        if twin := self._kept.get(outcome.digest):
            new, copy = sorted([twin, new], key=lambda kept: kept.rank)
            self._duplicates.append(copy.meta)
        self._kept[outcome.digest] = new

    def accepted(self) -> list[dict[str, str]]:
        return [kept.meta for kept in self._kept.values()]

    def refused(self) -> list[dict[str, str]]:
        duplicates = [
            refusal_record(
                meta["path"],
                Reason.DUPLICATE,
                f"It has the pixels of {self._kept[meta['digest']].meta['path']}.",
            )
            for meta in self._duplicates
        ]
        return sorted(self._refused + duplicates, key=lambda record: record["path"])

    def palms(self) -> list[str]:
        """A palm's place here is its identity number."""
        return sorted({meta["palm"] for meta in self.accepted()} - {""})

    def channels(self) -> Literal[1, 3]:
        return 1 if all(kept.grey for kept in self._kept.values()) else 3

    def samples(self) -> Iterator[Sample]:
        identities = {palm: number for number, palm in enumerate(self.palms())}
        numbered, counts = [], Counter[str]()
        for kept in sorted(self._kept.values(), key=lambda kept: kept.rank):
            numbered.append((kept, counts[kept.meta["palm"]]))
            counts[kept.meta["palm"]] += 1
        shuffle, channels = Shuffle(len(numbered), seed=0), self.channels()
        for position in range(len(numbered)):
            kept, number = numbered[shuffle[position]]
            self._spool.seek(kept.offset)
            palm, frame = self._spool.read(kept.palm_bytes), self._spool.read(kept.frame_bytes)
            if kept.grey and channels == 3:
                palm, frame = in_colour(palm, "png"), frame and in_colour(frame, "jpg")
            extras = {"frame.jpg": frame} if frame else {}
            yield Sample(
                identities.get(kept.meta["palm"], UNLABELLED), number, palm, "png", kept.meta, extras
            )

    def _describe(self, photo: Photo, prepared: Prepared) -> dict[str, str]:
        # The hand is part of a palm's name, since one folder often holds both hands of a person.
        palm = "/".join(filter(None, (self._collection, photo.label, prepared.hand)))
        person = photo.subject or photo.label
        return {
            "path": photo.path,
            "label": photo.label,
            "palm": palm if photo.label else "",
            "person": f"{self._collection}/{person}" if person else "",
            "hand": prepared.hand,
            "session": photo.session,
            "digest": prepared.digest,
        }


def refusal_record(path: str, reason: Reason, message: str) -> dict[str, str]:
    return {"path": path, "reason": reason.value, "message": message}
