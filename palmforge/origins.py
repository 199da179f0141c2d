"""What readers need from the spec that made a dataset.

A stored spec may be any release's. It is read through these, because today's spec would fill its gaps with
today's defaults.
"""

from typing import Any

from pydantic import BaseModel


class SynthesisOrigin(BaseModel, frozen=True):
    method: str
    seed: int
    shard_size: int
    options: dict[str, Any] = {}

    @property
    def hands(self) -> int:
        """How many identities in a row are one person's."""
        return 2 if self.options.get("both_hands") else 1


class ImportOrigin(BaseModel, frozen=True):
    frame_size: int
