"""From a report's figures to `good`, `doubtful` or `bad`.

Every limit is a share, or a ratio to real palms' value, so none depends on a recogniser's scale. They leave
room for other cameras and for hard captures: only a fault of the data should pass one.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from palmforge_models.measuring.quality import Summary

Verdict = Literal["good", "doubtful", "bad"]
Finding = tuple[Verdict, str]


def judge(
    data: Summary, real: Summary, leakage: Mapping[str, Any] | None = None, real_pieces: bool = False
) -> tuple[Verdict, list[str]]:
    """The worst finding's verdict, and every finding, the bad ones first."""
    findings = [
        *_leaks(leakage or {}, real_pieces),
        *_texture(data["texture"], real["texture"]),
        *_identities(data, real),
        *_samples(data, real),
    ]
    if not findings:
        passed = ["its texture is that of skin"]
        passed += ["its identities are distinct"] * bool(data["identities"])
        passed += ["each one's samples vary and stay recognisable"] * bool(data["consistency"])
        passed += ["no piece of a training palm was found"] * bool(leakage and leakage["pieces"])
        return "good", [f"Nothing is amiss: {'; '.join(passed)}."]
    findings.sort(key=lambda finding: finding[0] != "bad")
    return findings[0][0], [sentence for _, sentence in findings]


def _leaks(leakage: Mapping[str, Any], real_pieces: bool) -> Iterator[Finding]:
    if real_pieces:
        yield "bad", "It is made from pieces of real palms, so it is as private as they are."
    if (pieces := leakage.get("pieces")) and pieces["leaks"]:
        count = f"{pieces['copying']:,} of {pieces['examined']:,} identities"
        control = f"{pieces['unseen_share']:.0%} of real strangers' images seem to"
        yield "bad", f"It leaks: {count} hold a patch of one training person's palm, where {control}."
    if (outlines := leakage.get("outlines")) and outlines["leaks"]:
        share = f"{outlines['too_near']:.0%} of its hands"
        yield "bad", f"It leaks: {share} are nearer in outline to a training hand than 95% of strangers are."


def _texture(data: Mapping[str, float], real: Mapping[str, float]) -> Iterator[Finding]:
    contrast, coverage, grain = (
        data[name] / max(real[name], 1e-6) for name in ("contrast", "coverage", "grain")
    )
    if contrast < 0.25:
        yield "bad", f"The images are nearly flat: their creases have {contrast:.0%} of real palms' contrast."
        return
    if contrast < 0.5:
        yield "doubtful", f"The images are faint: their creases have {contrast:.0%} of real palms' contrast."
    if contrast > 3:
        yield (
            "doubtful",
            f"The images are harsh: their creases have {contrast:.1f} times real palms' contrast.",
        )
    if coverage < 0.5:
        yield "doubtful", f"They look drawn: between the lines is {coverage:.0%} of real skin's texture."
    if grain > 3:
        yield "doubtful", f"They are speckled: their grain is {grain:.1f} times that of real palms."


def _identities(data: Summary, real: Summary) -> Iterator[Finding]:
    if not (identities := data["identities"]):
        return
    if (share := identities["distinct"] / identities["examined"]) < 0.9:
        count = f"{identities['distinct']:,} of {identities['examined']:,}"
        yield "bad" if share < 0.5 else "doubtful", f"Only {count} identities are distinct."
    if real["identities"] and data["consistency"]:
        between, floor = identities["mean_similarity"], real["identities"]["mean_similarity"]
        within = data["consistency"]["similarity"]["mean"]
        if within > floor and (way := (between - floor) / (within - floor)) > 0.45:
            yield (
                "bad" if way > 0.7 else "doubtful",
                f"Different identities look alike: their similarity is {between:.2f}, against {within:.2f} "
                f"within one identity and {floor:.2f} for real strangers.",
            )


def _samples(data: Summary, real: Summary) -> Iterator[Finding]:
    if not data["consistency"]:
        return
    strays, real_strays = (
        data["consistency"]["stray_share"],
        (real["consistency"] or {}).get("stray_share", 0),
    )
    if strays > max(0.25, 1.5 * real_strays):
        sentence = f"{strays:.0%} of the images are nearer to another identity than to their own."
        yield "bad" if strays > 0.5 else "doubtful", sentence
    if real["variety"] and (share := data["variety"]["pixels"] / max(real["variety"]["pixels"], 1e-6)) < 0.2:
        yield "doubtful", f"An identity's samples hardly vary: {share:.0%} as much as a real palm's photos."
