"""What a sample's `.json` member says about its image."""

import hashlib
from typing import TypedDict


class SampleMeta(TypedDict, total=False):
    """Every sample of one dataset has the same keys. Text that is not known is empty."""

    palm: str
    """Names the palm across datasets."""
    hand: str
    subject: str
    """Equal for the two hands of one person, within a dataset."""

    # Synthetic samples
    flipped: bool
    capture: dict[str, float]

    # Imported photos
    path: str
    label: str
    person: str
    """Names the person across datasets."""
    session: str
    columns: dict[str, str]
    """The other columns of the labels table."""
    digest: str
    """Equal for two photos with the same pixels."""
    fingerprint: str
    """Nearly equal for a photo and its re-saved copy."""


def person_key(meta: SampleMeta) -> str:
    """How records name the person in a real photo. A photo with no label counts as a person of its own."""
    name = f"person/{meta['person'] or meta['digest']}"
    return hashlib.blake2b(name.encode(), digest_size=16).hexdigest()[:20]
