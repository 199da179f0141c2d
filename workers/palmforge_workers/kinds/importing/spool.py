"""What has become of each photo so far, in one file. It keeps images out of memory, and is the checkpoint."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from palmforge_models.photos import Reason, Refused
from palmforge_workers.kinds.importing.photo import Photo
from palmforge_workers.kinds.importing.preparing import Prepared


@dataclass(frozen=True, slots=True)
class Spooled:
    """A prepared photo, whose images start at `offset`."""

    offset: int
    palm_bytes: int
    frame_bytes: int
    digest: str
    fingerprint: str
    hand: str
    grey: bool


class Spool:
    """A line of JSON for each photo, in the source's order, and then its images."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._lock = file, threading.Lock()

    def replay(self, photos: list[Photo]) -> Iterator[tuple[Photo, Spooled | Refused]]:
        """The outcomes that an earlier attempt left, as far as the source is still the same."""
        end = 0
        for photo in photos:
            if not (line := self._file.readline()) or (record := json.loads(line))[0] != _key(photo):
                break
            if isinstance(outcome := self._outcome(record), Spooled):
                self._file.seek(outcome.offset + outcome.palm_bytes + outcome.frame_bytes)
            end = self._file.tell()
            yield photo, outcome
        self._file.truncate(self._file.seek(end))

    def append(self, photo: Photo, outcome: Prepared | Refused) -> Spooled | Refused:
        if isinstance(outcome, Refused):
            self._file.write(json.dumps([_key(photo), outcome.reason, outcome.message]).encode() + b"\n")
            return outcome
        sizes = len(outcome.palm), len(outcome.frame)
        record = [_key(photo), *sizes, outcome.digest, outcome.fingerprint, outcome.hand, outcome.grey]
        self._file.write(json.dumps(record).encode() + b"\n")
        spooled = self._outcome(record)
        self._file.write(outcome.palm + outcome.frame)
        return spooled

    def images(self, spooled: Spooled) -> tuple[bytes, bytes]:
        """The palm and the frame. From any thread, once every photo is appended."""
        with self._lock:
            self._file.seek(spooled.offset)
            return self._file.read(spooled.palm_bytes), self._file.read(spooled.frame_bytes)

    def _outcome(self, record: list) -> Spooled | Refused:
        if len(record) == 3:
            return Refused(Reason(record[1]), record[2])
        return Spooled(self._file.tell(), *record[1:])


def _key(photo: Photo) -> list[str | int]:
    """What a photo's outcome depends on."""
    return [photo.path, photo.entry.size, photo.labels.hand]
