"""Synthesis, and its previews."""

from palmforge_workers.kinds.synthesis.admission import admit
from palmforge_workers.kinds.synthesis.kind import finish

__all__ = ["admit", "finish"]
