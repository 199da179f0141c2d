"""Sorts labelled crops into the palms that they show, to find labels that the pixels contradict.

Each crop is compared with a few others that `sketch` proposes, so the time grows about as their number does.
A low score is weak evidence, since poor photos give one too. It counts only among photos that match well.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from statistics import median

import numpy as np

from palmforge_models.parallel import thread_map
from palmforge_models.photos.likeness import POSSIBLE, SURE, likeness, line_map, sketch
from palmforge_models.photos.quality import detail

MAX_PART = 256  # A label with more photos is examined in parts.
MIN_CLEAR = 0.7  # The share of a label's photos that must match another, for the rest to be judged.
MIN_CROWD, CROWD = 24, 0.28  # So many photos, whose likest pairs score so little, are of different palms.
OF_A_MATCH, AS_SHARP = 0.5, 0.65
TRIES, EXEMPLARS = 8, 3
LEAF, TREES = 4096, 3

Load = Callable[[int], np.ndarray]


@dataclass
class Group:
    """Photos of one label, by their numbers, that show one palm. `unlike` is a photo of the label's main
    palm, if this clearly is another."""

    label: str
    photos: list[int]
    sketch: np.ndarray
    unlike: int | None = None


@dataclass
class Grouping:
    """`crowded` are labels in which no two photos are alike. `twins` show one palm under two labels."""

    groups: list[Group] = field(default_factory=list)
    crowded: list[str] = field(default_factory=list)
    twins: list[tuple[Group, Group]] = field(default_factory=list)


def group_palms(labels: dict[str, list[int]], load: Load, threads: int = 1) -> Grouping:
    """`load` gives a photo's crop, on any thread."""
    found = Grouping()
    parts = [(label, list(part)) for label, photos in labels.items() for part in batched(photos, MAX_PART)]
    for groups, crowded in thread_map(lambda part: _split(*part, load), parts, threads):
        found.groups += groups
        found.crowded += [groups[0].label] * crowded

    def same_palm(pair: tuple[Group, Group]) -> bool:
        scores = []
        for one, other in zip(_exemplars(pair[0]), _exemplars(pair[1]), strict=False):
            scores.append(likeness(line_map(load(one)), line_map(load(other))))
            if scores[0] < POSSIBLE:
                return False
        return median(scores) >= SURE

    if len(labels) > 1:
        pairs = _candidates(found.groups)
        verdicts = thread_map(same_palm, pairs, threads)
        found.twins = [pair for pair, same in zip(pairs, verdicts, strict=True) if same]
    return found


def _split(label: str, photos: list[int], load: Load) -> tuple[list[Group], bool]:
    """One label's groups, and whether it is crowded."""
    maps = [line_map(load(photo)) for photo in photos]
    sketches = _unit(np.array([sketch(lines) for lines in maps]))
    nearness = sketches @ sketches.T
    set_of, scores = {0: [0]}, []
    for known, new in _spanning_tree(nearness):
        scores.append(likeness(maps[known], maps[new]))
        set_of[new] = set_of[known] if scores[-1] >= SURE else []
        set_of[new].append(new)
    main, *rest = sorted((own for index, own in set_of.items() if own[0] == index), key=len, reverse=True)
    clear = sum(len(own) for own in (main, *rest) if len(own) > 1) >= MIN_CLEAR * len(photos)
    # Where even the matches are weak, a true pair may score as strangers do.
    bar = min(POSSIBLE, OF_A_MATCH * median([score for score in scores if score >= SURE] or [1]))
    apart = []
    for own in rest:
        pairs = _likest_pairs(nearness, main, own) if clear else ()
        if any(likeness(maps[one], maps[other]) >= bar for one, other in pairs):
            main = main + own
        else:
            apart.append(own)
    groups = [Group(label, [photos[i] for i in own], sketches[own].mean(axis=0)) for own in (main, *apart)]
    for group in groups[1:] if clear else ():
        # A photo that is much softer than the others is unlike them for that reason alone.
        if detail(load(group.photos[0])) >= AS_SHARP * detail(load(photos[main[0]])):
            group.unlike = photos[main[0]]
    return groups, len(photos) >= MIN_CROWD and median(scores) < CROWD


def _spanning_tree(nearness: np.ndarray) -> Iterator[tuple[int, int]]:
    """Prim's algorithm: each step joins the nearest new photo to one that is already joined."""
    best, source = nearness[0].copy(), np.zeros(len(nearness), int)
    waiting = np.arange(len(nearness)) > 0
    while waiting.any():
        new = int(np.where(waiting, best, -np.inf).argmax())
        yield int(source[new]), new
        waiting[new] = False
        source[nearness[new] > best] = new
        best = np.maximum(best, nearness[new])


def _likest_pairs(nearness: np.ndarray, first: list[int], second: list[int]) -> list[tuple[int, int]]:
    order = np.argsort(-nearness[np.ix_(first, second)], axis=None)[:TRIES]
    return [(first[place // len(second)], second[place % len(second)]) for place in order]


def _exemplars(group: Group) -> Sequence[int]:
    return group.photos[:: max(1, len(group.photos) // EXEMPLARS)][:EXEMPLARS]


def _candidates(groups: list[Group]) -> list[tuple[Group, Group]]:
    """Each group with the likest group of another label."""
    sketches = np.array([group.sketch for group in groups])
    if len(groups) > 8:  # What all palms share says nothing, but a few palms do not show what that is.
        sketches -= sketches.mean(axis=0)
    sketches, labels = _unit(sketches), np.unique([group.label for group in groups], return_inverse=True)[1]
    everyone, rng = np.arange(len(groups)), np.random.default_rng(0)
    best, partner = np.full(len(groups), -np.inf), everyone.copy()
    for _ in range(TREES if len(groups) > LEAF else 1):
        for leaf in _leaves(sketches, everyone, rng):
            nearness = sketches[leaf] @ sketches[leaf].T
            nearness[labels[leaf, None] == labels[leaf]] = -np.inf
            nearer = (top := nearness.max(axis=1)) > best[leaf]
            best[leaf[nearer]], partner[leaf[nearer]] = top[nearer], leaf[nearness.argmax(axis=1)[nearer]]
    pairs = {(min(pair), max(pair)) for pair in enumerate(partner.tolist()) if pair[0] != pair[1]}
    return [(groups[one], groups[other]) for one, other in sorted(pairs)]


def _leaves(sketches: np.ndarray, members: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the members along random directions, until few enough are left to compare all with all."""
    if len(members) <= LEAF:
        yield members
        return
    direction = np.subtract(*sketches[rng.choice(members, 2, replace=False)])
    for half in np.array_split(members[np.argsort(sketches[members] @ direction)], 2):
        yield from _leaves(sketches, half, rng)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
