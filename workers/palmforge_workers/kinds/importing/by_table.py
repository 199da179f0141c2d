"""Labels photos from a table's rows."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace

from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.cells import bad_line
from palmforge_workers.kinds.importing.photo import Labels, Photo
from palmforge_workers.kinds.importing.sources import tidy_path
from palmforge_workers.kinds.importing.table import Row


def label_by_table(photos: list[Photo], table: list[Row]) -> tuple[list[Photo], list[Row]]:
    """The photos with their labels, and the rows that name no photo."""
    index, rows, missing = _PathIndex([photo.path for photo in photos]), dict[str, Row](), []
    for row in table:
        if (path := index.find(row)) is None:
            if row.labels.identity or "." in row.path:  # Otherwise a footer, such as a row of totals.
                missing.append(row)
        elif (
            replace((earlier := rows.setdefault(path, row)).labels, columns=row.labels.columns) != row.labels
        ):
            raise bad_line(row.line, f"and line {earlier.line} say different things of {path!r}")
    if not rows:
        named = f"It names {missing[0].path!r}" if missing else "It lists no files"
        raise InputError(f"It names none of the photos. {named}; a photo is at {photos[0].path!r}.")
    for photo in photos if missing else ():
        if photo.path not in rows and re.search("%[89a-f][0-9a-f]", photo.path):
            raise InputError(
                f"It cannot be matched to {photo.path!r}, whose name is not UTF-8. "
                "Make the archive again with UTF-8 names."
            )
    labels = _reconcile(rows)
    return [Photo(photo.entry, photo.path, labels.get(photo.path, photo.labels)) for photo in photos], missing


def _reconcile(rows: dict[str, Row]) -> dict[str, Labels]:
    """Fill in a subject or hand that an identity's other rows give, and refuse rows that disagree."""
    by_identity, spellings = defaultdict[str, dict[str, Row]](dict), dict[str, Row]()
    for path, row in rows.items():
        if identity := row.labels.identity:
            by_identity[identity][path] = row
            if (other := spellings.setdefault(identity.casefold(), row)).labels.identity != identity:
                clash = f"has the identity {identity!r}, and line {other.line} has {other.labels.identity!r}"
                raise bad_line(row.line, f"{clash}. Spell one palm alike, and two palms apart")
    filled = {path: row.labels for path, row in rows.items()}
    for identity, own in by_identity.items():
        subjects = {row.labels.subject: row.line for row in own.values() if row.labels.subject}
        hands = {row.labels.hand for row in own.values()} - {""}
        if len(subjects) > 1:
            first, second, *_ = subjects.values()
            raise bad_line(second, f"and line {first} give the identity {identity!r} to two subjects")
        for path, row in own.items():
            if len(hands) > 1 and not row.labels.hand:
                raise bad_line(row.line, f"has no hand, and the identity {identity!r} has both")
            hand = row.labels.hand or next(iter(hands), "")
            filled[path] = replace(row.labels, subject=next(iter(subjects), ""), hand=hand)
    return filled


class _PathIndex:
    """Finds the photo that a row means, though the row has other letter case, or more or fewer folders."""

    def __init__(self, paths: list[str]) -> None:
        self._exact = set(paths)
        # Written backwards and sorted, paths that end alike stand together.
        self._sorted = sorted((_backwards(path), path) for path in self._exact)

    def find(self, row: Row) -> str | None:
        wanted = tidy_path(row.path).lstrip("/")
        if wanted in self._exact:
            return wanted
        key = _backwards(wanted)
        matches = self._starting(key, whole=True) or self._starting(key, whole=False)
        while not matches and (key := key[: key.rfind("/", 0, -1) + 1]):  # Drops the row's first folder.
            matches = self._starting(key, whole=True)
        if len(matches) > 1:
            raise bad_line(row.line, f"names {row.path!r}, which could be {matches[0]!r} or {matches[1]!r}")
        return matches[0] if matches else None

    def _starting(self, key: str, whole: bool) -> list[str]:
        """Two at most."""
        first = bisect_left(self._sorted, (key, ""))
        nearest = self._sorted[first : first + 2]
        return [path for other, path in nearest if (other == key if whole else other.startswith(key))]


def _backwards(path: str) -> str:
    return path.casefold()[::-1] + "/"
