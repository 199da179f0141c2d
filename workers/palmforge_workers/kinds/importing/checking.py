"""Holds an import's labels against its pixels: stops where they are clearly wrong, and lists the strays."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from palmforge_models.errors import InputError
from palmforge_models.photos.grouping import Group, Grouping, group_palms
from palmforge_workers.kinds.importing.by_path import WAYS_TO_LABEL
from palmforge_workers.kinds.importing.harvest import Harvest, Kept

SECOND_PALM = 0.25  # With this share of a label's photos, other palms are more than strays.
FEW_STRAYS, MAX_STRAY_SHARE = 3, 0.1


@dataclass(frozen=True)
class Verdict:
    """`error` is why the import must stop, if it must."""

    summary: str
    strays: list[dict[str, str]]
    error: InputError | None = None


def check_labels(harvest: Harvest, origin: str, threads: int, check: Callable[[], None]) -> Verdict:
    """Also joins the mirrored and plain photos of one palm, which were taken for two hands."""
    kept, labels = harvest.kept(), defaultdict[str, list[int]](list)
    for number, one in enumerate(kept):
        if one.palm:
            labels[one.palm].append(number)
    if not labels:
        return Verdict("There are no labels to check.", [])

    def load(number: int) -> np.ndarray:
        check()
        return harvest.crop(kept[number])

    found = group_palms(labels, load, threads)
    found.twins = [pair for pair in found.twins if not _join_mirrored(pair, kept, labels)]
    sizes = {label: len(photos) for label, photos in labels.items()}
    strays, total = _strays(found, kept), sum(sizes.values())
    problem = _several_palms(found, kept, sizes) or _several_labels(found, kept, sizes)
    if not problem and len(strays) > max(FEW_STRAYS, MAX_STRAY_SHARE * total):
        first = strays[0]
        problem = f"{len(strays):,} of {total:,} photos belie their label, such as {first['path']!r}. "
        problem += first["message"]
    matched = sum(
        len(group.photos) for group in found.groups if len(group.photos) > 1 and group.unlike is None
    )
    summary = f"The pixels confirm the labels of {matched:,} of {total:,} photos, and doubt {len(strays):,}."
    message = (
        f"The labels, from {origin}, do not fit the photos. {problem} {WAYS_TO_LABEL} "
        "If the labels are right, set `trust_labels`."
    )
    return Verdict(summary, strays, InputError(message) if problem else None)


def _join_mirrored(pair: tuple[Group, Group], kept: list[Kept], labels: dict[str, list[int]]) -> bool:
    """A selfie camera mirrors a left hand into a right one. The hand that more photos show is kept."""
    lesser, greater = sorted(pair, key=lambda group: (len(labels[group.label]), group.label))
    one, other = kept[lesser.photos[0]], kept[greater.photos[0]]
    if not one.has_frame or one.photo.labels.identity != other.photo.labels.identity:
        return False
    for number in lesser.photos:
        kept[number].hand = other.hand
    lesser.unlike = None
    return True


def _several_palms(found: Grouping, kept: list[Kept], sizes: dict[str, int]) -> str:
    if found.crowded:
        return f"No two photos of {found.crowded[0]!r} are alike: it holds many palms."
    others = [group for group in found.groups if group.unlike is not None and len(group.photos) > 1]
    counts = Counter[str]()
    for group in others:
        counts[group.label] += len(group.photos)
    mixed = {label for label, count in counts.items() if count >= SECOND_PALM * sizes[label]}
    for group in others:
        if group.label in mixed and group.unlike is not None:
            paths = f"{kept[group.unlike].photo.path!r} and {kept[group.photos[0]].photo.path!r}"
            return f"Several palms share a label ({len(mixed):,} of {len(sizes):,} labels), such as {paths}."
    return ""


def _several_labels(found: Grouping, kept: list[Kept], sizes: dict[str, int]) -> str:
    split = [pair for pair in found.twins if all(len(g.photos) >= max(2, sizes[g.label] / 2) for g in pair)]
    if not split:
        return ""
    one, other = (kept[group.photos[0]] for group in split[0])
    return (
        f"One palm has several labels ({len(split):,} found), such as {one.palm!r} in {one.photo.path!r} "
        f"and {other.palm!r} in {other.photo.path!r}."
    )


def _strays(found: Grouping, kept: list[Kept]) -> list[dict[str, str]]:
    doubts = {
        number: f"It is unlike {kept[group.unlike].photo.path!r}, which has the same label."
        for group in found.groups
        if group.unlike is not None
        for number in group.photos
    }
    for pair in found.twins:
        stray, home = sorted(pair, key=lambda group: (group.unlike is None, len(group.photos)))
        match = kept[home.photos[0]]
        message = f"It shows the palm of {match.photo.path!r}, which has the label {match.palm!r}."
        doubts |= dict.fromkeys(stray.photos, message)
    return [
        {"path": kept[number].photo.path, "label": kept[number].palm, "message": message}
        for number, message in sorted(doubts.items())
    ]
