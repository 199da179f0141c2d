"""What a study trains, and how it reads the scores. `benchmarks/study.py` does both in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from palmforge_models.measuring.evaluation import Figures, Scores
from palmforge_models.measuring.verification import working_far

SAMPLES = 4
"""Of each synthetic identity. Further images do more good as new identities."""
Part = dict[str, Any]


@dataclass(frozen=True)
class Arm:
    """One recogniser's data. Arms differ in nothing else: steps, augmentation and seed are the same."""

    real: bool
    identities: int = 0
    """The first so many of the synthetic set."""

    @property
    def name(self) -> str:
        return f"{'both' if self.real else 'synthetic'}-{self.identities}" if self.identities else "real"

    def parts(self, real: Sequence[Part], synthetic: str | None) -> list[Part]:
        """As a training spec's `datasets`."""
        made = [{"dataset": synthetic, "subset": {"identities": self.identities}}] if self.identities else []
        return [*(real if self.real else ()), *made]


REAL = Arm(real=True)


def main_arms(identities: int) -> list[Arm]:
    """Real, synthetic and both."""
    return [REAL, Arm(False, identities), Arm(True, identities)]


class Errors(NamedTuple):
    """False rejects at the FAR `far`, or the EER where the pairs are too few for any FAR."""

    far: str | None
    share: float
    interval: list[float]


def errors(scores: Scores, condition: str | None = None) -> Errors:
    figures: Figures = scores["conditions"][condition] if condition else scores
    far = working_far(list(figures["tar_at_far"]))
    if far is None:
        return Errors(None, figures["eer"], figures["intervals"]["eer"])
    low, high = figures["intervals"]["tar_at_far"][far]
    return Errors(far, 1 - figures["tar_at_far"][far], [round(1 - high, 6), round(1 - low, 6)])
