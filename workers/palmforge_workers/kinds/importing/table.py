"""Reads a labels table, as a program, a spreadsheet or a person wrote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.cells import (
    MAX_COLUMNS,
    Record,
    bad_line,
    text_sheets,
    workbook_sheets,
)
from palmforge_workers.kinds.importing.photo import Labels, hand_named
from palmforge_workers.kinds.importing.sources import MAX_FILES

# Each column's headings, best first.
HEADINGS = {
    "path": ("path", "filepath", "imagepath", "filename", "imagename", "file", "image", "photo", "img"),
    "identity": ("identity", "identityid", "palmid", "label", "palm", "class", "classid", "id"),
    "subject": (
        "subject",
        "subjectid",
        "person",
        "personid",
        "participant",
        "participantid",
        "user",
        "userid",
    ),
    "hand": ("hand",),
    "session": ("session", "sessionid"),
}
# These give the hand where they hold left and right. `handedness` does not: it describes the person.
MAYBE_HAND = (
    "side",
    "handside",
    "palmside",
    "whichhand",
    "lr",
    "leftright",
    "laterality",
    "label",
    "class",
    "palm",
)
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "\\n"}
_SPOILT = re.compile(r"\d([.,]\d+)?E\+\d+|#(REF!|VALUE!|NAME\?|DIV/0!|#+)")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    path: str
    labels: Labels


def read_rows(data: bytes, workbook: bool) -> list[Row]:
    sheets = list((workbook_sheets if workbook else text_sheets)(data, _is_heading))
    if not sheets:
        raise InputError(
            "It has no heading row with the columns `path` and `identity`"
            + ("." if workbook else ", separated by commas, semicolons or tabs.")
        )
    rows = [row for heading, records in sheets for row in _rows(heading, _filled(heading, records))]
    if len(rows) > MAX_FILES:
        raise InputError(f"It has over {MAX_FILES:,} rows.")
    return rows


def _key(cell: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", cell).casefold()


def _is_heading(cells: list[str]) -> bool:
    keys = {_key(cell) for cell in cells}
    return bool(keys & {*HEADINGS["path"]} and keys & {*HEADINGS["identity"], *HEADINGS["subject"]})


def _filled(heading: list[str], records: Iterator[Record]) -> list[Record]:
    """The rows that say something, each as wide as the heading."""
    if any(heading[MAX_COLUMNS:]):
        raise InputError(f"It has over {MAX_COLUMNS} columns.")
    width, kept = min(len(heading), MAX_COLUMNS), []
    for line, cells in islice(((n, row) for n, row in records if any(row) and row != heading), MAX_FILES + 1):
        if any(cells[width:]):
            raise bad_line(
                line, "has more cells than the heading. Put a cell that holds a separator in quotes"
            )
        cells = ["" if cell.casefold() in _NO_VALUE else cell for cell in cells[:width]]
        kept.append((line, cells + [""] * (width - len(cells))))
    return kept


def _rows(heading: list[str], records: list[Record]) -> Iterator[Row]:
    roles = _roles(heading, records)
    others = _other_columns(heading, set(roles.values()))
    path_at = roles.pop("path")
    for line, cells in records:
        values = {role: cells[index] for role, index in roles.items()}
        if not cells[path_at]:
            if values["identity"]:
                raise bad_line(line, "has an identity and no path")
            continue
        if (hand := values.get("hand", "")) and not hand_named(hand):
            raise bad_line(line, f"has the hand {hand!r}. Write left or right, or leave it empty")
        for role, value in values.items():
            # A spreadsheet that shortens long numbers gives many people one label.
            if _SPOILT.fullmatch(value):
                raise bad_line(
                    line, f"has the {role} {value!r}, which a spreadsheet spoilt. Format it as text"
                )
        columns = {name: cells[index] for name, index in others.items()}
        yield Row(line, cells[path_at], Labels(**values | {"hand": hand_named(hand)}, columns=columns))


def _roles(heading: list[str], records: list[Record]) -> dict[str, int]:
    """Which column is which. Where a heading can mean two things, the cells below it decide."""
    keys = [_key(cell) for cell in heading]

    def values(key: str) -> list[str]:
        index = keys.index(key)
        return [cells[index] for _, cells in records if cells[index]]

    def holds_hands(key: str) -> bool:
        cells = values(key)
        return 2 * sum(bool(hand_named(cell)) for cell in cells) > len(cells)

    found = {role: [key for key in spellings if key in keys] for role, spellings in HEADINGS.items()}
    hands = [key for key in MAYBE_HAND if key in keys and holds_hands(key)]
    found["hand"] += hands
    found["identity"] = [key for key in found["identity"] if key not in hands]
    if found["identity"] == ["id"] and found["subject"] and len(set(values("id"))) == len(records):
        found["identity"] = []  # It numbers the rows.
    found["identity"] = found["identity"] or found["subject"]
    if not found["identity"]:
        raise InputError(f"Its column `{hands[0]}` holds left and right, and it has no column `identity`.")
    chosen = {role: candidates[0] for role, candidates in found.items() if candidates}
    if twice := next((key for key in chosen.values() if keys.count(key) > 1), None):
        raise InputError(f"It has two columns named `{twice}`.")
    return {role: keys.index(key) for role, key in chosen.items()}


def _other_columns(heading: list[str], taken: set[int]) -> dict[str, int]:
    """The place of each further column, by a plain name of its own."""
    others: dict[str, int] = {}
    for index, cell in enumerate(heading):
        if index not in taken and (name := re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")):
            others[f"{name}_{index + 1}" if name in others else name] = index
    return others
