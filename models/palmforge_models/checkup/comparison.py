"""Judging a device's numbers by the CPU's."""

import numpy as np

from palmforge_models.checkup import REPLACE_IT, Finding

# Lower precision moves results by a few hundredths of their spread, and a wrong kernel by about all of it.
_TOLERANCE = 0.25


def compare(name: str, what: str, device: str, found: np.ndarray, expected: np.ndarray) -> Finding:
    error = np.sqrt(np.mean((found.astype(np.float64) - expected) ** 2)) / expected.std()
    other = "another run's" if device == "cpu" else "the CPU's"
    detail = f"On {device}, {what} differ from {other} by {error:.1%} of their spread."
    if error <= _TOLERANCE:
        return Finding(name=name, ok=True, detail=detail)
    return Finding(name=name, ok=False, detail=f"{detail} They are wrong. {REPLACE_IT}")
