"""Whether a generator paints its conditions, or one palm whatever it is given."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from palmforge_models.card import GRAPH
from palmforge_models.drawing.filters import blur
from palmforge_models.errors import CollapsedError
from palmforge_models.sessions.base import Feed
from palmforge_models.training.generator.precisions import paint_each

FULL_LENGTH = 1000
"""Runs of fewer steps are trials, and are exported whatever they paint."""
LEAST_SHARE = 0.25
_FLAT = 0.5  # In squared grey levels. It keeps the rounding of a blank image from counting as detail.


def conditioned_share(palms: np.ndarray) -> float:
    """How much of the fine detail differs between (n, y, x, channels) palms given the same noise."""
    greys = palms.mean(axis=-1, dtype=np.float32)
    details = np.stack([grey - blur(grey, len(grey) / 40) for grey in greys])
    return float(details.var(axis=0, ddof=1).mean() / (np.square(details).mean() + _FLAT))


def refuse_collapse(folder: Path, feeds: Sequence[Feed], box: tuple[slice, slice]) -> None:
    """`feeds` hold an identity each, whose palm lies in `box`."""
    alike = [{**feeds[0], "condition": feed["condition"]} for feed in feeds]
    share = conditioned_share(paint_each((folder / GRAPH).read_bytes(), alike)[:, *box])
    if share < LEAST_SHARE:
        raise CollapsedError(
            f"The generator ignores its condition: different identities come out as one palm. {share:.0%} of "
            f"their detail differs, and at least {LEAST_SHARE:.0%} must. "
            "Train again with another seed, a lower learning rate, or more palms."
        )
