"""Scores a matcher on labelled palms: across capture sessions where there are several."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.matchers import Matcher
from palmforge_models.measuring.templates import describe_all
from palmforge_models.measuring.verification import Pairs, interval, person_weights, verify
from palmforge_models.palms import Palms

MOST_IMAGES = 14_000
_ROWS_AT_ONCE = 512


def rank_within(groups: np.ndarray) -> np.ndarray:
    """How many earlier entries are in the same group."""
    order = groups.argsort(kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


@dataclass(frozen=True)
class Pairing:
    """Which images are compared. Each pair counts once, from the earlier session or the earlier image."""

    order: np.ndarray
    folds: np.ndarray | None
    test_fold: int | None

    def counts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        chosen = self.order[first] < self.order[second]
        if self.folds is not None:
            folds = self.folds if self.test_fold is None else self.folds == self.test_fold
            chosen &= folds[first] != folds[second]
        return chosen


def evaluate(
    matcher: Matcher,
    palms: Palms,
    *,
    folds: np.ndarray | None = None,
    test_fold: int | None = None,
    shake: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, object]:
    """With `folds` (one an image), each fold, or only `test_fold`, is compared with the other folds."""
    if not 2 <= len(palms) <= MOST_IMAGES:
        raise InputError(f"An evaluation takes 2 to {MOST_IMAGES:,} labelled images, not {len(palms):,}.")
    identities, sessions = palms.rows["identity"], palms.rows["session"]
    names, people = np.unique(palms.rows["person"], return_inverse=True)
    # Sessions count only if some palm was captured in two of them.
    revisited = len(np.unique(np.c_[identities, sessions], axis=0)) > len(np.unique(identities))
    across_sessions = bool(sessions.min() >= 0 and revisited)
    pairing = Pairing(sessions if across_sessions else np.arange(len(palms)), folds, test_fold)
    done = 0

    def advance(count: int) -> None:
        nonlocal done
        done += count
        on_progress(done, len(palms) + int((pairing.order < pairing.order.max()).sum()))

    templates = describe_all(matcher, palms, advance, shake)
    genuine, impostor, ranked = _score(
        matcher, templates, identities, people.astype(np.int16), pairing, advance
    )
    probes, hits = ranked
    if not len(probes) or not len(impostor.scores):
        raise InputError("An evaluation needs at least two identities, and two images of one of them.")
    result = verify(genuine, impostor, len(names))
    weights = person_weights(len(names))[:, people[probes]]
    assert isinstance(result["intervals"], dict)
    result["intervals"]["top1"] = interval(weights @ hits / weights.sum(axis=1).clip(1))
    counts = {"images": len(palms), "identities": len(np.unique(identities)), "people": len(names)}
    return {"top1": float(hits.mean()), **result, **counts, "across_sessions": across_sessions}


def _score(
    matcher: Matcher,
    templates: np.ndarray,
    identities: np.ndarray,
    people: np.ndarray,
    pairing: Pairing,
    advance: Callable[[int], None],
) -> tuple[Pairs, Pairs, tuple[np.ndarray, np.ndarray]]:
    """The genuine pairs, the impostor pairs, and the probes with whether each ranked its own palm first."""
    everyone = np.arange(len(templates))
    # Each identity enrols its earliest image, outside the fold under test.
    held_out = np.zeros(len(everyone), bool)
    if pairing.test_fold is not None:
        held_out[pairing.folds == pairing.test_fold] = True
    earliest = np.lexsort((pairing.order, held_out))
    _, firsts, identities = np.unique(identities[earliest], return_index=True, return_inverse=True)
    identities, enrolled = identities[earliest.argsort()], earliest[firsts]
    probes = everyone[pairing.counts(enrolled[identities], everyone)]
    own, rival = np.zeros(len(everyone), np.float32), np.full(len(everyone), -np.inf, np.float32)

    kept: dict[bool, list[Pairs]] = {True: [], False: []}
    sources = everyone[(pairing.order < pairing.order.max()) | np.isin(everyone, enrolled)]
    targets = everyone[pairing.order > pairing.order.min()]
    target_templates = templates[targets]
    for start in range(0, len(sources), _ROWS_AT_ONCE):
        rows = sources[start : start + _ROWS_AT_ONCE]
        scores = matcher.compare(templates[rows], target_templates)
        counted, same = pairing.counts(rows[:, None], targets), identities[rows, None] == identities[targets]
        for is_genuine, parts in kept.items():
            first, second = np.nonzero(counted & (same == is_genuine))
            parts.append(Pairs(scores[first, second], np.c_[people[rows[first]], people[targets[second]]]))
        gallery = np.isin(rows, enrolled)
        own[targets] += np.where(same[gallery], scores[gallery], 0).sum(axis=0)
        rivals = np.where(same[gallery], -np.inf, scores[gallery]).max(axis=0, initial=-np.inf)
        rival[targets] = np.maximum(rival[targets], rivals)
        advance(len(rows))
    genuine, impostor = (
        Pairs(
            np.concatenate([part.scores for part in parts]), np.concatenate([part.people for part in parts])
        )
        for parts in kept.values()
    )
    return genuine, impostor, (probes, own[probes] > rival[probes])
