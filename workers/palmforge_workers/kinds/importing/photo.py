"""A photo in a source, and what is said of it."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache

from palmforge_workers.kinds.importing.sources import Entry

_HAND = re.compile(r"(?:(?:hand|palm)s?[\W_]*)?(?:(left|l)|right|r)(?:[\W_]*(?:hand|palm)s?)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Labels:
    """An empty `identity` means unlabelled. `columns` holds whatever else the user says of a photo."""

    identity: str = ""
    subject: str = ""
    hand: str = ""
    session: str = ""
    columns: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Photo:
    """`path` leaves out any wrapping folders."""

    entry: Entry
    path: str
    labels: Labels = field(default_factory=Labels)


@lru_cache(maxsize=256)
def hand_named(text: str) -> str:
    """`left` or `right` for such words as `L` and `Right Hand`, and otherwise nothing."""
    if match := _HAND.fullmatch(unicodedata.normalize("NFKC", text).removesuffix(".")):
        return "left" if match[1] else "right"
    return ""
