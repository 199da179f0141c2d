"""From the arms' scores to a verdict and a recommendation."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from palmforge_models.measuring.comparison import LEAST_PEOPLE, NEGLIGIBLE, Comparison, compare
from palmforge_models.measuring.evaluation import Scores
from palmforge_workers.kinds.study.arms import REAL, SAMPLES, Arm, errors
from palmforge_workers.kinds.study.budget import Haste

STARTER = "starter-recognizer"
Scored = Mapping[Arm, Scores]
_VERDICTS = {
    "better": "helps",
    "worse": "does_not_help",
    "same": "does_not_help",
    "too_few_people": "too_few_people",
}


def best_arm(scored: Scored, condition: str) -> Arm:
    """Of equals, the one that needs the least synthetic data."""

    def rank(arm: Arm) -> tuple[float, ...]:
        scores = scored[arm]
        eer = scores["conditions"][condition]["eer"]
        return errors(scores, condition).share, errors(scores).share, eer, arm.identities, not arm.real

    return min(scored, key=rank)


def findings(
    scored: Scored, condition: str, starter: Scores | None = None, hastes: Sequence[Haste] = ()
) -> dict[str, Any]:
    """The verdict rests on one comparison, chosen beforehand: the best of several would often win by luck."""
    curve = sorted((arm for arm in scored if arm.real), key=lambda arm: arm.identities)
    real, both, best = scored[REAL], scored[curve[-1]], best_arm(scored, condition)
    comparison = compare(real, both, condition)
    verdict = _VERDICTS[comparison.outcome]
    # A hurried generator cannot make its data seem to help, and no time makes up for too few people.
    in_doubt = any(haste.what == "recognisers" or verdict != "helps" for haste in hastes)
    if in_doubt and comparison.people >= LEAST_PEOPLE:
        verdict = "too_little_time"
    enough = _enough(scored, curve[1:], condition) if verdict == "helps" else None
    advice = [_more_time(hastes) if verdict == "too_little_time" else _advice(comparison, enough, curve[1:])]
    rows = [_row(arm.name, arm, scored[arm], condition) for arm in sorted(scored, key=_order)]
    if starter:
        rows.append(_row(STARTER, REAL, starter, condition))
        if compare(scored[best], starter, condition).outcome == "better":
            advice.append(f"`{STARTER}` beats every model trained here: use it, if its terms allow.")
    return {
        "verdict": verdict,
        "recommendation": " ".join(advice),
        "identities": enough,
        "condition": condition,
        "far": comparison.far,
        "comparison": _told(comparison),
        "clean_comparison": _told(compare(real, both)),
        "arms": rows,
        "best": best.name,
        "curve": [{"identities": arm.identities, **_figures(scored[arm], condition)} for arm in curve],
    }


def _enough(scored: Scored, mixed: list[Arm], condition: str) -> int:
    """The smallest size that is shown to help, and is nearly as good as the largest."""
    bar = (1 + NEGLIGIBLE) * errors(scored[mixed[-1]], condition).share
    comparisons = ((arm, compare(scored[REAL], scored[arm], condition)) for arm in mixed)
    return next(
        arm.identities for arm, each in comparisons if each.outcome == "better" and each.candidate <= bar
    )


def _advice(comparison: Comparison, enough: int | None, mixed: list[Arm]) -> str:
    if enough:
        advice = (
            f"Synthetic data helps. Make {enough:,} identities of {SAMPLES} samples, and train on them "
            "together with your real palms."
        )
        if len(mixed) == 1:
            return f"{advice} There was time for this one size only."
        if enough == mixed[-1].identities:
            return f"{advice} That was the largest size tried, and more may help further."
        return f"{advice} {mixed[-1].identities:,} gained little more."
    if comparison.outcome != "too_few_people":
        harm = "makes the recogniser worse" if comparison.outcome == "worse" else "makes no real difference"
        return f"Synthetic data does not help here: it {harm}. Train on your real palms."
    if comparison.baseline == comparison.candidate == 0 and comparison.people >= LEAST_PEOPLE:
        return (
            f"Neither model made an error on the {comparison.people:,} people held back: they are too few "
            "to tell whether synthetic data helps. Test on more, or under a harder `condition`."
        )
    return (
        f"The {comparison.people:,} people held back are too few to tell whether synthetic data helps. "
        "Import more people, or more photos of each, and study again."
    )


def _more_time(hastes: Sequence[Haste]) -> str:
    had = " and ".join(
        f"the {haste.what} had {haste.steps:,} steps"
        + (f" of the {haste.usable:,} needed" if haste.usable else "")
        for haste in hastes
    )
    minutes = max(haste.minutes or 0 for haste in hastes)
    remedy = f"at least {minutes:,} minutes on this machine" if minutes else "the standard preset"
    return (
        f"There was too little time to tell whether synthetic data helps: {had}. Study again with {remedy}."
    )


def _order(arm: Arm) -> tuple[bool, bool, int]:
    return arm != REAL, arm.real, arm.identities


def _told(comparison: Comparison) -> dict[str, Any]:
    return asdict(comparison) | {"sentence": comparison.sentence()}


def _figures(scores: Scores, condition: str | None, prefix: str = "") -> dict[str, Any]:
    found = errors(scores, condition)
    return {f"{prefix}errors": round(found.share, 6), f"{prefix}interval": found.interval}


def _row(name: str, arm: Arm, scores: Scores, condition: str) -> dict[str, Any]:
    return {"name": name, **asdict(arm), **_figures(scores, condition), **_figures(scores, None, "clean_")}
