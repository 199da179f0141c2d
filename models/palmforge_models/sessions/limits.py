"""A model folder that holds a file of limits is confined: its graphs never run in the caller's process."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from palmforge_models.errors import OverLimitError

LIMITS = ".limits.json"
MOST_IMAGE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Limits:
    memory_bytes: int = 2 * 2**30
    seconds: float = 2
    """CPU time for each image, on average."""
    output_bytes: int = MOST_IMAGE_BYTES
    """For each image, so that a graph cannot fill its caller's memory instead of its own."""

    def confine(self, folder: Path) -> None:
        (folder / LIMITS).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def of(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / LIMITS).read_bytes()))

    def over_memory(self) -> OverLimitError:
        most = f"{self.memory_bytes >> 20:,} MiB"
        return OverLimitError(f"The model needs more memory than a registered model may take: {most}.")

    def over_time(self) -> OverLimitError:
        most = f"{self.seconds:g} s of one core for each image"
        return OverLimitError(f"The model needs more time than a registered model may take: {most}.")


def is_confined(folder: Path) -> bool:
    return (folder / LIMITS).exists()
