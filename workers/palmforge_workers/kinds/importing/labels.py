"""Which files of a source are photos, and where their labels come from."""

import posixpath
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from palmforge.specs.importing import NO_TABLE, ImportSpec
from palmforge_models.errors import InputError
from palmforge_models.photos.formats import SUFFIXES
from palmforge_workers.kinds.importing.by_path import label_by_path
from palmforge_workers.kinds.importing.by_table import label_by_table
from palmforge_workers.kinds.importing.photo import Photo
from palmforge_workers.kinds.importing.sources import Entry, tidy_path
from palmforge_workers.kinds.importing.table import Row, read_rows

MAX_TABLE_BYTES = 64 * 2**20
MAX_PEEKS = 50
_WORKBOOKS, _CLOSED = (".xlsx", ".xlsm"), (".xls", ".ods", ".numbers", ".parquet")
_TABLES = (".csv", ".tsv", ".tab", ".csv.txt", *_WORKBOOKS, *_CLOSED)
_MAYBE_TABLES = (".txt", ".json", ".jsonl", ".lst", ".list")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_SHARD = re.compile(r"(^|/)data/ds[\w-]+-train-\d{6}\.tar$")


@dataclass(frozen=True)
class Inventory:
    """`photos` are in the source's order. `missing` are the table's rows that name no photo."""

    photos: list[Photo]
    origin: str
    missing: list[Row]
    ignored: list[str]


def take_inventory(entries: list[Entry], spec: ImportSpec, uploaded: Entry | None = None) -> Inventory:
    images = [entry for entry in entries if _suffix(entry) in SUFFIXES]
    _require_photos(entries, images)
    table = uploaded or _choose_table(entries, images, spec)
    used = [*images, table] if table and not uploaded else images
    wrapper = posixpath.commonpath({posixpath.dirname(entry.path) for entry in used})
    photos = [Photo(entry, _unwrapped(entry, wrapper)) for entry in images]
    others = (entry for entry in entries if _suffix(entry) not in SUFFIXES and entry is not table)
    ignored = sorted(_unwrapped(entry, wrapper) for entry in others)
    if not table:
        return Inventory(*label_by_path(photos, spec), [], ignored)
    name = _unwrapped(table, wrapper)
    try:
        photos, missing = label_by_table(photos, _read_table(table))
    except InputError as error:
        aside = "" if spec.table or uploaded else " If it holds no labels, set `table` to none."
        raise InputError(f"The table {name!r} cannot be used. {error}{aside}") from error
    return Inventory(photos, f"the table {name}", missing, ignored)


def uploaded_table(path: Path) -> Entry:
    """An upload has no name, so it is given the one that its content calls for."""
    if not path.is_file():
        raise InputError("`labels` is a folder. It must be one table, as CSV or .xlsx.")
    name = "uploaded.xlsx" if zipfile.is_zipfile(path) else "uploaded.csv"
    return Entry(name, path.stat().st_size, lambda: [path.read_bytes()])


def _suffix(entry: Entry) -> str:
    return posixpath.splitext(entry.path)[1].lower()


def _unwrapped(entry: Entry, wrapper: str) -> str:
    return entry.path.removeprefix(f"{wrapper}/")


def _require_photos(entries: list[Entry], images: list[Entry]) -> None:
    """A source's few loose pictures must not pass for the photos that it holds in another form."""
    if any(_SHARD.search(entry.path) for entry in entries):
        raise InputError(
            "The source is a Palmforge dataset, which needs no import. "
            "Give its folder, or its id, wherever a dataset is asked for."
        )
    archives = [entry for entry in entries if _suffix(entry) in _ARCHIVES]
    if archives and sum(entry.size for entry in archives) >= 4 * sum(entry.size for entry in images):
        raise InputError(f"The source is mostly archives, such as {archives[0].path!r}. Unpack them first.")
    if not images:
        kinds = Counter(_suffix(entry) or "no extension" for entry in entries).most_common(5)
        found = ", ".join(f"{count} × {suffix[:20]}" for suffix, count in kinds) or "no files"
        raise InputError(f"The source holds no photos (JPEG, PNG, BMP, TIFF, WebP or HEIC). It has {found}.")


def _choose_table(entries: list[Entry], images: list[Entry], spec: ImportSpec) -> Entry | None:
    """A table is passed over only at the user's word."""
    tables = [entry for entry in entries if entry.path.lower().endswith(_TABLES)]
    if spec.table == NO_TABLE:
        return None
    if spec.table:
        ending = f"/{tidy_path(spec.table)}".casefold()
        named = [entry for entry in entries if f"/{entry.path}".casefold().endswith(ending)]
        if not named:
            others = ", ".join(repr(entry.path) for entry in tables[:5]) or "none"
            raise InputError(f"The source has no table {spec.table!r}. It has {others}.")
        depth = min(entry.path.count("/") for entry in named)
        tables = [entry for entry in named if entry.path.count("/") == depth]
    else:
        known, names = set(tables), {posixpath.basename(entry.path).casefold() for entry in images}
        texts = (entry for entry in entries if _suffix(entry) in _MAYBE_TABLES and entry not in known)
        tables += [entry for entry in islice(texts, MAX_PEEKS) if _lists_photos(entry, names)]
    if len(tables) > 1:
        raise InputError(
            f"The source has several tables, such as {tables[0].path!r} and {tables[1].path!r}. "
            "Set `table` to the one that holds the labels, or to none."
        )
    if tables and spec.labels_by_path:
        raise InputError(
            f"The table {tables[0].path!r} would go unused. Leave out `folders`, `pattern` and `per_palm`, "
            "or set `table` to none."
        )
    return tables[0] if tables else None


def _lists_photos(entry: Entry, names: set[str]) -> bool:
    """Whether a text file is a list of the photos, and no notice that mentions one or two."""
    try:
        start = entry.read()[:4096] if entry.size <= MAX_TABLE_BYTES else b""
    except InputError:
        return False
    # Only ASCII matters here, and without its zero bytes UTF-16 reads as that.
    text = start.replace(b"\0", b"").decode("latin-1").casefold()
    words = {word.strip() for word in re.split(r'[\n\r\t,;|"/\\]', text)} | {*re.split(r"[\s/\\]", text)}
    return bool(words & names) and sum(text.count(suffix) for suffix in SUFFIXES) > max(
        1, text.count("\n") / 2
    )


def _read_table(table: Entry) -> list[Row]:
    if _suffix(table) in (*_CLOSED, ".json", ".jsonl"):
        raise InputError("Its format is not read. Save it as CSV or .xlsx.")
    if table.size > MAX_TABLE_BYTES:
        raise InputError(f"It is over {MAX_TABLE_BYTES >> 20} MiB.")
    return read_rows(table.read(), workbook=_suffix(table) in _WORKBOOKS)
