"""Is one model better than another? Both are scored on the same resamples of the same people."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.measuring.evaluation import Figures, Scores
from palmforge_models.measuring.verification import working_far

LEAST_PEOPLE = 10
NEGLIGIBLE = 0.2
"""A change in errors, as a share of the baseline's, that counts as none."""
Outcome = Literal["better", "worse", "same", "too_few_people"]


@dataclass(frozen=True)
class Comparison:
    """The errors are false rejects at the FAR `far`, or EERs where that is None."""

    outcome: Outcome
    far: str | None
    baseline: float
    candidate: float
    interval: tuple[float, float]
    """95%, of the candidate's errors less the baseline's."""
    people: int

    def sentence(self) -> str:
        measure = f"False rejects at a FAR of {self.far}" if self.far else "Equal errors"
        change = f"{measure} go from {self.baseline:.1%} to {self.candidate:.1%}"
        low, high = (f"{100 * end:+.1f}" for end in self.interval)
        meaning = {
            "better": "That is better.",
            "worse": "That is worse.",
            "same": "That makes no real difference.",
            "too_few_people": f"{self.people:,} people are too few to tell which is better.",
        }
        return f"{change} (a change of {low} to {high} points). {meaning[self.outcome]}"


def compare(baseline: Scores, candidate: Scores, condition: str | None = None) -> Comparison:
    """Two results of `evaluate` on the same test, as they are or under one of their conditions."""
    if baseline["resamples"]["pairing"] != candidate["resamples"]["pairing"]:
        raise InputError("A paired comparison needs two evaluations of the same images, under one protocol.")
    if condition and not (condition in baseline["conditions"] and condition in candidate["conditions"]):
        raise InputError(f"Both evaluations must have the condition {condition!r}.")
    far, people = working_far(list(baseline["tar_at_far"])), baseline["people"]
    (before, befores), (after, afters) = (
        _errors(each["conditions"][condition] if condition else each, far) for each in (baseline, candidate)
    )
    low, high = np.percentile(afters - befores, (2.5, 97.5)).tolist()
    # Resampling cannot draw a difference that nobody showed. Three more errors may well have been missed.
    missed = 3 / baseline["genuine_pairs"]
    low, high = min(low, after - before - missed), max(high, after - before + missed)

    outcome: Outcome = "too_few_people"
    if people >= LEAST_PEOPLE:
        if high < 0 or low > 0:
            outcome = "better" if high < 0 else "worse"
        elif max(-low, high) <= NEGLIGIBLE * before:
            outcome = "same"
    return Comparison(outcome, far, before, after, (round(low, 6), round(high, 6)), people)


def _errors(figures: Figures, far: str | None) -> tuple[float, np.ndarray]:
    if far is None:
        return figures["eer"], np.array(figures["resamples"]["eer"])
    return 1 - figures["tar_at_far"][far], 1 - np.array(figures["resamples"]["tar_at_far"][far])
