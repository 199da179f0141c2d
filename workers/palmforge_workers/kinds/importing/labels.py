"""Which files of a source are photos, and whose palm each one shows."""

import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from palmforge.specs.importing import FolderRule
from palmforge_models.errors import InputError
from palmforge_models.photos import Refused
from palmforge_models.photos.formats import SUFFIXES
from palmforge_workers.kinds.importing.sources import MAX_FILES, Entry, tidy_path
from palmforge_workers.kinds.importing.table import HANDS, Row, bad_line, read_rows

MAX_TABLE_BYTES = 64 * 2**20
_TABLE = re.compile(r"(^|/)labels[^/]*\.(csv|tsv|csv\.txt)$", re.IGNORECASE)
_WORKBOOK = re.compile(r"(^|/)labels\.(xlsx?|ods|numbers)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Photo:
    """`path` leaves out any wrapping folders. An empty `label` means unlabelled."""

    entry: Entry
    path: str
    label: str = ""
    subject: str = ""
    hand: str = ""
    session: str = ""


@dataclass(frozen=True)
class Inventory:
    """`photos` are in the source's order. `missing` are rows of labels.csv that name no photo."""

    photos: list[Photo]
    missing: list[Row]
    ignored: int


def take_inventory(entries: list[Entry], rule: FolderRule) -> Inventory:
    images = [entry for entry in entries if _suffix(entry) in SUFFIXES]
    if not images:
        kinds = Counter(_suffix(entry) or "no extension" for entry in entries).most_common(5)
        found = ", ".join(f"{count} × {suffix[:20]}" for suffix, count in kinds) or "no files"
        raise InputError(f"The source holds no photos (JPEG, PNG, BMP, TIFF, WebP or HEIC). It has {found}.")
    table = _find_table(entries)
    used = [*images, table] if table else images
    wrapper = posixpath.commonpath([posixpath.dirname(entry.path) for entry in used])
    photos = [Photo(entry, entry.path[len(wrapper) :].lstrip("/")) for entry in images]
    photos, missing = _label_by_table(photos, table) if table else (_label_by_folders(photos, rule), [])
    return Inventory(photos, missing, len(entries) - len(used))


def _suffix(entry: Entry) -> str:
    return posixpath.splitext(entry.path)[1].lower()


def _find_table(entries: list[Entry]) -> Entry | None:
    tables = [entry for entry in entries if _TABLE.search(entry.path)]
    tables = [entry for entry in tables if posixpath.basename(entry.path).lower() == "labels.csv"] or tables
    if len(tables) > 1:
        raise InputError(
            f"The source has two labels files, {tables[0].path!r} and {tables[1].path!r}. Keep one."
        )
    if not tables and (workbook := next((entry for entry in entries if _WORKBOOK.search(entry.path)), None)):
        raise InputError(
            f'{workbook.path!r} is a workbook. Save it as labels.csv, in the format "CSV UTF-8".'
        )
    return tables[0] if tables else None


def _label_by_folders(photos: list[Photo], rule: FolderRule) -> list[Photo]:
    labelled, examples = [], dict[str, tuple[list[str], str]]()
    for photo in photos:
        folders = photo.path.split("/")[:-1]
        if rule in ("first", "last", "all"):  # Asked for by name, a lone folder is a label, not a wrapper.
            folders = folders or photo.entry.path.split("/")[-2:-1]
        hand = _take_hand(folders)
        if rule == "auto" and folders:
            others, example = examples.setdefault(folders[0], (folders, photo.path))
            if others != folders:
                raise InputError(
                    f"It is unclear whether {example!r} and {photo.path!r} show one palm. "
                    "Add a labels.csv, or set `folders` to the right level: first, last, all or none."
                )
        chosen = {"last": folders[-1:], "all": folders, "none": []}.get(rule, folders[:1])
        labelled.append(replace(photo, label="/".join(chosen), hand=hand))
    return labelled


def _take_hand(folders: list[str]) -> str:
    """Remove a level named left or right, and return it."""
    for index, name in enumerate(folders):
        if name.casefold() in ("left", "right") or (index > 0 and name.casefold() in HANDS):
            return HANDS[folders.pop(index).casefold()]
    return ""


def _label_by_table(photos: list[Photo], table: Entry) -> tuple[list[Photo], list[Row]]:
    if table.size > MAX_TABLE_BYTES:
        raise InputError(f"labels.csv is over {MAX_TABLE_BYTES >> 20} MiB.")
    try:
        data = table.read()
    except Refused as refusal:
        raise InputError(f"labels.csv: {refusal}") from refusal
    index, rows, missing = _PathIndex([photo.path for photo in photos]), dict[str, Row](), []
    for count, row in enumerate(read_rows(data), 1):
        if count > MAX_FILES:
            raise InputError(f"labels.csv has over {MAX_FILES:,} rows.")
        if (path := index.find(row)) is None:
            missing.append(row)
        elif replace(earlier := rows.setdefault(path, row), line=row.line, path=row.path) != row:
            raise bad_line(row.line, f"and line {earlier.line} say different things of {path!r}")
    if not rows:
        named = f"It names {missing[0].path!r}" if missing else "It has no rows"
        raise InputError(f"labels.csv names none of the photos. {named}; a photo is at {photos[0].path!r}.")
    for photo in photos if missing else ():
        if photo.path not in rows and re.search("%[89a-f][0-9a-f]", photo.path):
            raise InputError(
                f"The name {photo.path!r} is not UTF-8, so labels.csv cannot be matched to it. "
                "Make the archive again with UTF-8 names, or as a tar."
            )
    rows = _reconcile(rows)
    return [
        Photo(photo.entry, photo.path, found.identity, found.subject, found.hand, found.session)
        if (found := rows.get(photo.path))
        else photo
        for photo in photos
    ], missing


def _reconcile(rows: dict[str, Row]) -> dict[str, Row]:
    """Fill in a subject or hand that an identity's other rows give, and refuse rows that disagree."""
    by_identity, spellings = defaultdict(list), dict[str, Row]()
    for path, row in rows.items():
        if row.identity:
            by_identity[row.identity].append(path)
            if (other := spellings.setdefault(row.identity.casefold(), row)).identity != row.identity:
                clash = f"has the identity {row.identity!r}, and line {other.line} has {other.identity!r}"
                raise bad_line(row.line, f"{clash}. Spell one palm alike, and two palms apart")
    filled = dict(rows)
    for identity, paths in by_identity.items():
        subjects = {rows[path].subject: rows[path].line for path in paths if rows[path].subject}
        hands = {rows[path].hand for path in paths} - {""}
        if len(subjects) > 1:
            first, second, *_ = subjects.values()
            raise bad_line(second, f"and line {first} give the identity {identity!r} to two subjects")
        for path in paths:
            row = rows[path]
            if len(hands) > 1 and not row.hand:
                raise bad_line(row.line, f"has no hand, and the identity {identity!r} has both")
            filled[path] = replace(
                row, subject=next(iter(subjects), ""), hand=row.hand or next(iter(hands), "")
            )
    return filled


class _PathIndex:
    """Finds the photo that a row means, though the row has other letter case, or more or fewer folders."""

    def __init__(self, paths: list[str]) -> None:
        self._exact = set(paths)
        self._by_name = defaultdict[tuple[str, ...], list[str]](list)
        for path in sorted(self._exact):
            parts = path.casefold().split("/")
            self._by_name[parts[-1],].append(path)
            if len(parts) > 1:  # Many sets repeat the same few file names in every folder.
                self._by_name[parts[-2], parts[-1]].append(path)

    def find(self, row: Row) -> str | None:
        wanted = tidy_path(row.path).lstrip("/")
        if wanted in self._exact:
            return wanted
        parts = tuple(wanted.casefold().split("/"))
        matches = [
            path
            for path in self._by_name.get(parts[-2:]) or self._by_name.get(parts[-1:], [])
            if all(a == b for a, b in zip(reversed(parts), path.casefold().split("/")[::-1], strict=False))
        ]
        matches = [path for path in matches if path.casefold() == wanted.casefold()] or matches
        if len(matches) > 1:
            raise bad_line(row.line, f"names {row.path!r}, which could be {matches[0]!r} or {matches[1]!r}")
        return matches[0] if matches else None
