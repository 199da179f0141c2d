"""Scores a matcher on labelled palms."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any, TypedDict

import numpy as np

from palmforge_models.capture.camera import Camera
from palmforge_models.errors import InputError
from palmforge_models.matchers import Matcher
from palmforge_models.measuring import verification
from palmforge_models.measuring.pairing import Pairing, pair_up
from palmforge_models.measuring.scoring import Scorer
from palmforge_models.measuring.tally import Pairs, Tally, to_bins
from palmforge_models.measuring.templates import Templates, describe_all
from palmforge_models.measuring.verification import FARS, LEAST_FALSE_ACCEPTS, Roc, interval
from palmforge_models.palms import Palms

WORST_PAIRS = 10
_PAIRS_AN_IMAGE = 10_000  # About as much work, for the progress bar.


class Resamples(TypedDict):
    """Each figure in each resample of the people, for `comparison.compare`."""

    pairing: str
    eer: list[float]
    tar_at_far: dict[str, list[float]]


class Figures(TypedDict):
    """What is measured under each condition. `tar` and `far` are at the plain images' operating point."""

    eer: float
    top1: float | None
    tar_at_far: dict[str, float]
    thresholds: dict[str, float]
    tar: float
    far: float
    intervals: dict[str, Any]
    resamples: Resamples


class Scores(Figures):
    """docs/evaluation.md describes each. It is all plain JSON."""

    operating_point: dict[str, Any]
    conditions: dict[str, Figures]
    by: dict[str, dict[str, Any]]
    worst_pairs: dict[str, list[dict[str, Any]]]
    roc: dict[str, list[float]]
    genuine_pairs: int
    impostor_pairs: int
    images: int
    identities: int
    people: int
    across_sessions: bool
    notes: list[str]


def evaluate(
    matcher: Matcher,
    palms: Palms,
    pairing: Pairing | None = None,
    *,
    shake: bool = False,
    conditions: Mapping[str, Camera] | None = None,
    columns: Mapping[str, Sequence[str]] | None = None,
    name: Callable[[int], Any] = int,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Scores:
    """`columns` hold a value for each image, and `name` names an image, by its number, among the worst."""
    pairing, conditions = pairing or pair_up(palms), conditions or {}
    tested = palms.select(pairing.images)
    columns = {column: [values[n] for n in pairing.images] for column, values in (columns or {}).items()}
    if len(np.unique(pairing.identities)) < 2 or not any(block.genuine.any() for block in pairing.blocks()):
        raise InputError("An evaluation needs at least two identities, and two images of one of them.")

    pairs = sum(len(rows) * len(others) for rows, others in pairing.tiles())
    each_run = len(tested) * _PAIRS_AN_IMAGE + pairs + len(pairing.enrolled) * len(pairing.probes())
    done, total = 0, each_run * (1 + len(conditions)) + pairs * bool(columns)

    def advance(pairs: int) -> None:
        nonlocal done
        done += pairs
        on_progress(done // _PAIRS_AN_IMAGE, total // _PAIRS_AN_IMAGE)

    def templates(camera: Camera | None) -> closing[Templates]:
        batches = describe_all(matcher, tested, lambda count: advance(count * _PAIRS_AN_IMAGE), shake, camera)
        return closing(Templates(batches, palms.folder))

    with templates(None) as plain:
        scorer = Scorer(matcher, plain, pairing, advance)
        genuine, impostor = scorer.tally()
        roc = Roc(genuine.histogram, impostor.histogram)
        far = verification.working_far(verification.supported_fars(len(impostor)))
        threshold = roc.threshold_at(FARS[far] if far else roc.eer())
        figures = _figures(scorer, genuine, impostor, threshold)
        by = scorer.by_column(columns, threshold) if columns else {}
    under = {}
    for condition, camera in conditions.items():
        with templates(camera) as captured:
            scorer = Scorer(matcher, captured, pairing, advance)
            under[condition] = _figures(scorer, *scorer.tally(), threshold)

    grid = np.geomspace(min(1, LEAST_FALSE_ACCEPTS / max(len(impostor), 1)), 1, 60)
    identities, people = int(pairing.identities.max()) + 1, int(pairing.people.max()) + 1
    return {
        **figures,
        "operating_point": {"far": far, "threshold": threshold},
        "conditions": under,
        "by": by,
        "worst_pairs": {
            "genuine": _worst(genuine.pairs(), pairing, name),
            "impostor": _worst(impostor.pairs(), pairing, name),
        },
        "roc": {"far": grid.tolist(), "tar": roc.tar_at(grid).round(6).tolist()},
        "genuine_pairs": len(genuine),
        "impostor_pairs": len(impostor),
        "images": len(tested),
        "identities": identities,
        "people": people,
        "across_sessions": pairing.across_sessions,
        "notes": pairing.notes + _notes(figures, len(impostor), identities, people),
    }


def _figures(scorer: Scorer, genuine: Tally, impostor: Tally, threshold: float) -> Figures:
    if not len(impostor):
        raise InputError("No two different palms can be compared across the sessions.")
    pairing = scorer.pairing
    people = int(pairing.people.max()) + 1
    roc, names = Roc(genuine.histogram, impostor.histogram), verification.supported_fars(len(impostor))
    fars = np.array([FARS[name] for name in names])
    curves = verification.resample(genuine.pairs(), impostor.pairs(), pairing.people)
    eers, *tars = np.array([[curve.eer(), *curve.tar_at(fars)] for curve in curves]).round(6).T.tolist()
    tar_at_far = dict(zip(names, roc.tar_at(fars).tolist(), strict=True))
    resampled = dict(zip(names, tars, strict=True))
    top1, top1_interval = _identification(scorer, people)
    accepted = slice(int(to_bins(np.array(threshold))), None)
    return {
        "eer": roc.eer(),
        "top1": top1,
        "tar_at_far": tar_at_far,
        "thresholds": {name: roc.threshold_at(FARS[name]) for name in names},
        "tar": float(genuine.histogram[accepted].sum() / len(genuine)),
        "far": float(impostor.histogram[accepted].sum() / len(impostor)),
        "intervals": {
            "eer": interval(roc.eer(), eers, people),
            "top1": top1_interval,
            "tar_at_far": {name: interval(tar_at_far[name], resampled[name], people) for name in names},
        },
        "resamples": {"pairing": pairing.fingerprint(), "eer": eers, "tar_at_far": resampled},
    }


def _identification(scorer: Scorer, people: int) -> tuple[float | None, list[float] | None]:
    probes = scorer.pairing.probes()
    if not len(probes):
        return None, None
    hits, owners = scorer.identify(probes), scorer.pairing.people[probes]
    tried, found = np.bincount(owners, minlength=people), np.bincount(owners, hits, people)
    resampled = [drawn @ found / max(drawn @ tried, 1) for drawn in verification.person_weights(people)]
    return float(hits.mean()), interval(float(hits.mean()), resampled, people)


def _worst(pairs: Pairs, pairing: Pairing, name: Callable[[int], Any]) -> list[dict[str, Any]]:
    """The hardest pairs of images, one for a pair of palms, so that one bad label does not fill the list."""
    images = np.c_[pairs.first, pairs.second]
    firsts = np.unique(np.sort(pairing.identities[images]), axis=0, return_index=True)[1]
    return [
        {
            "score": float(pairs.scores[place]),
            "images": [name(n) for n in pairing.images[images[place]].tolist()],
        }
        for place in np.sort(firsts)[:WORST_PAIRS]
    ]


def _notes(figures: Figures, impostor_pairs: int, identities: int, people: int) -> list[str]:
    notes = []
    if missing := [name for name in FARS if name not in figures["tar_at_far"]]:
        needed = round(LEAST_FALSE_ACCEPTS / FARS[missing[0]])
        palms = math.ceil(identities * math.sqrt(needed / impostor_pairs))
        notes.append(
            f"There is no TAR at a FAR of {missing[0]} or below. It takes {needed:,} impostor pairs, or "
            f"about {palms:,} palms like these, and there are {impostor_pairs:,}."
        )
    if figures["eer"] == 0:
        notes.append(
            f"No error was seen, but {people:,} people can show only that the EER is under "
            f"{verification.unseen_share(people):.1%}."
        )
    return notes
