"""Reads labels.csv, as a program, a spreadsheet or a person wrote it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from palmforge_models.errors import InputError

HANDS = {"left": "left", "l": "left", "right": "right", "r": "right"}
# Each column's headings, best first.
HEADINGS = {
    "path": ("path", "filepath", "filename", "file", "image", "photo"),
    "identity": ("identity", "identityid", "label"),
    "subject": ("subject", "subjectid", "person", "personid"),
    "hand": ("hand",),
    "session": ("session", "sessionid"),
}
SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 50
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "?", "\\n"}


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    path: str
    identity: str = ""
    subject: str = ""
    hand: str = ""
    session: str = ""


def read_rows(data: bytes) -> Iterator[Row]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise bad_line(
            data.count(b"\n", 0, error.start) + 1, 'is not UTF-8. Save it as "CSV UTF-8"'
        ) from None
    heading, records = _find_heading(text)
    columns = _columns(heading)
    for line, cells in records:
        if not any(cells) or cells == heading:
            continue
        if any(cells[len(heading) :]):
            raise bad_line(
                line, "has more cells than the heading. Put a cell that holds a separator in quotes"
            )
        values = {name: cells[index] for name, index in columns.items() if index < len(cells)}
        if path := values.pop("path", ""):
            yield _row(line, path, values)
        elif values.get("identity"):
            raise bad_line(line, "has an identity and no path")


def bad_line(line: int, problem: str) -> InputError:
    return InputError(f"Line {line} of labels.csv {problem}.")


def _row(line: int, path: str, values: dict[str, str]) -> Row:
    values = {name: value for name, value in values.items() if value and value.casefold() not in _NO_VALUE}
    if hand := values.get("hand"):
        if hand.casefold() not in HANDS:
            raise bad_line(line, f"has the hand {hand!r}. Write left or right, or leave it empty")
        values["hand"] = HANDS[hand.casefold()]
    for name, value in values.items():
        # A spreadsheet that shortens long numbers gives many people one label.
        if re.fullmatch(r"\d[.,]\d+E\+\d+|#(REF!|VALUE!|NAME\?|DIV/0!|#+)", value):
            raise bad_line(line, f"has the {name} {value!r}, which a spreadsheet spoilt. Format it as text")
    return Row(line, path, **values)


def _find_heading(text: str) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The first row that names both needed columns, which also settles the separator, and the rows below."""
    for number, line in zip(range(MAX_TITLE_ROWS), stream := io.StringIO(text, newline=None), strict=False):
        for separator in SEPARATORS:
            _, heading = next(_records(io.StringIO(line[:10_000]), separator, number, strict=False))
            if {"path", "identity"} <= _columns(heading).keys():
                return heading, _records(stream, separator, number + 1)
    raise InputError(
        "labels.csv has no heading row with the columns `path` and `identity`, "
        "separated by commas, semicolons or tabs."
    )


def _records(
    stream: io.StringIO, separator: str, lines_above: int, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    line = lines_above + 1
    try:
        for cells in reader:
            yield line, [_tidy(cell) for cell in cells]
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise bad_line(line, f"cannot be read, most likely for an unclosed quote: {error}") from None


def _columns(heading: list[str]) -> dict[str, int]:
    keys = [re.sub(r"\(.*\)|[\W_]", "", cell).casefold() for cell in heading]
    columns = {}
    for name, spellings in HEADINGS.items():
        if key := next((key for key in spellings if key in keys), None):
            if keys.count(key) > 1:
                raise InputError(f"labels.csv has two columns named `{key}`.")
            columns[name] = keys.index(key)
    return columns


def _tidy(cell: str) -> str:
    """Without outer spaces, the ="007" that keeps zeros in a spreadsheet, or the .0 that pandas adds."""
    cell = unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff\x1a")
    return re.sub(r'^="(.*)"$|^(\d+)\.0$', r"\1\2", cell)
