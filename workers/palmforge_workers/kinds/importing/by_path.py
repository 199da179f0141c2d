"""Labels photos by where they are and what they are called: `folders`, `pattern` and `per_palm`."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace

from palmforge.specs.importing import FolderRule, ImportSpec
from palmforge.specs.patterns import PathPattern
from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.photo import Labels, Photo, hand_named

WAYS_TO_LABEL = (
    "Say which photos show which palm: with a `pattern` for the paths, such as {subject}_{hand}_*.jpg; "
    "with `per_palm`, if every so many files are one palm; with `folders`; or with a labels table."
)
MAX_UNFIT = 0.1  # The share of photos that a pattern may leave unlabelled.
_SESSION = re.compile(r"(?:session|sess|visit)[\W_]*(\d+)", re.IGNORECASE)


def label_by_path(photos: list[Photo], spec: ImportSpec) -> tuple[list[Photo], str]:
    """The photos with their labels, and where those came from."""
    if spec.pattern:
        labels, origins = _by_pattern(photos, spec.pattern), [f"the pattern {spec.pattern}"]
    elif spec.per_palm and spec.folders == "auto":
        labels, origins = [_as_session(photo) for photo in photos], []
    else:
        labels = _by_folders(photos, spec.folders)
        origins = ["the folders' names"] if any(each.identity for each in labels) else []
    if spec.per_palm:
        labels = _by_count(photos, labels, spec.per_palm, across_folders=spec.folders == "none")
        origins.append(f"every {spec.per_palm} files as one palm")
    labelled = [Photo(photo.entry, photo.path, each) for photo, each in zip(photos, labels, strict=True)]
    return labelled, ", and ".join(origins) or "nowhere: every photo is unlabelled"


def _by_folders(photos: list[Photo], rule: FolderRule) -> list[Labels]:
    labels, examples = [], dict[str, tuple[list[str], str]]()
    for photo in photos:
        folders = photo.path.split("/")[:-1]
        if rule in ("first", "last", "all"):  # Asked for by name, a lone folder is a label, not a wrapper.
            folders = folders or photo.entry.path.split("/")[-2:-1]
        hand = _take_hand(folders)
        session = "" if rule in ("first", "all") else _take_session(folders)
        if rule == "auto" and folders:
            others, example = examples.setdefault(folders[0], (folders, photo.path))
            if others != folders:
                raise InputError(
                    f"It is unclear whether {example!r} and {photo.path!r} show one palm. Set `folders` to "
                    "the right level (first, last, all or none), give a `pattern`, or add a labels table."
                )
        chosen = {"last": folders[-1:], "all": folders, "none": []}.get(rule, folders[:1])
        labels.append(Labels("/".join(chosen), hand=hand, session=session))
    sorted_photo = next((photo for photo in photos if "/" in photo.path), None)
    if sorted_photo and rule != "none" and not any(each.identity for each in labels):
        raise InputError(
            f"The folders of {sorted_photo.path!r} and the others name hands or sessions, not palms. "
            f"{WAYS_TO_LABEL} To import them unlabelled, set `folders` to none."
        )
    return labels


def _take_hand(folders: list[str]) -> str:
    """Remove a level that names a hand, and return the hand. A first level `L` may be somebody's initial."""
    for index, name in enumerate(folders):
        if hand_named(name) and (index > 0 or len(name) > 1):
            return hand_named(folders.pop(index))
    return ""


def _take_session(folders: list[str]) -> str:
    for name in folders:
        if match := _SESSION.fullmatch(name):
            folders.remove(name)
            return match[1]
    return ""


def _as_session(photo: Photo) -> Labels:
    folders = photo.path.split("/")[:-1]
    hand = _take_hand(folders)
    return Labels(hand=hand, session="/".join(filter(None, [_take_session(folders), *folders])))


def _by_pattern(photos: list[Photo], text: str) -> list[Labels]:
    pattern = PathPattern(text)
    found = [pattern.read(photo.entry.path) for photo in photos]
    unfit = [photo.path for photo, values in zip(photos, found, strict=True) if values is None]
    if len(unfit) > MAX_UNFIT * len(photos):
        raise InputError(
            f"The pattern {text} does not fit {len(unfit):,} of the {len(photos):,} photos, "
            f"such as {unfit[0]!r}."
        )
    labels = []
    for photo, values in zip(photos, found, strict=True):
        values, folders = values or {}, photo.path.split("/")[:-1]
        subject = values.pop("subject", "")
        identity = values.pop("identity", subject)
        hand = hand_named(values.pop("hand", "")) or _take_hand(folders)
        labels.append(
            Labels(identity, subject, hand, values.pop("session", "") or _take_session(folders), values)
        )
    return labels


def _by_count(photos: list[Photo], labels: list[Labels], count: int, across_folders: bool) -> list[Labels]:
    """Number the palms of each run of photos that share their folder and their other labels."""
    runs = defaultdict[tuple[str, ...], list[int]](list)
    for index in sorted(range(len(photos)), key=lambda index: _in_number_order(photos[index].path)):
        folder, known = "" if across_folders else posixpath.dirname(photos[index].path), labels[index]
        runs[folder, known.identity, known.hand, known.session].append(index)
    numbered = list(labels)
    for run in runs.values():
        if len(run) % count:  # One missing file would shift every later label.
            raise InputError(
                f"The {len(run):,} photos from {photos[run[0]].path!r} to {photos[run[-1]].path!r} "
                f"do not divide into palms of {count} (`per_palm`)."
            )
        for place, index in enumerate(run):
            identity = f"{labels[index].identity}/{place // count + 1:05d}".lstrip("/")
            numbered[index] = replace(labels[index], identity=identity)
    return numbered


def _in_number_order(path: str) -> list[int | str]:
    """2.jpg comes before 10.jpg."""
    return [int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+)", path.casefold()))]
