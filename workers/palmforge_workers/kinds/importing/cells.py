"""A table's cells, from a text file or a workbook."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice

from palmforge_models.errors import InputError
from palmforge_workers.kinds.importing.sources import encoding_of

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS, MAX_COLUMNS, MAX_SHEET_ROWS = 50, 200, 2**20
MAX_WORKBOOK_BYTES = 256 * 2**20  # Unpacked.

Record = tuple[int, list[str]]
Sheet = tuple[list[str], Iterator[Record]]  # A heading, and the numbered rows below it.
IsHeading = Callable[[list[str]], bool]


def bad_line(line: int, problem: str) -> InputError:
    return InputError(f"Line {line} {problem}.")


def text_sheets(data: bytes, is_heading: IsHeading) -> Iterator[Sheet]:
    """The heading also settles the separator."""
    text = data.decode(encoding_of(data, "utf_16", "utf_32", "cp1252")).removeprefix("\ufeff")
    for number, line in zip(range(MAX_TITLE_ROWS), stream := io.StringIO(text, newline=None), strict=False):
        for separator in SEPARATORS:
            _, heading = next(_records(io.StringIO(line[:10_000]), separator, number, strict=False))
            if is_heading(heading):
                yield heading, _records(stream, separator, number + 1)
                return


def workbook_sheets(data: bytes, is_heading: IsHeading) -> Iterator[Sheet]:
    """Every sheet that has a heading."""
    for rows in _workbook_rows(data):
        records = iter(rows)
        if heading := next(
            (cells for _, cells in islice(records, MAX_TITLE_ROWS) if is_heading(cells)), None
        ):
            yield heading, records


def _workbook_rows(data: bytes) -> list[list[Record]]:
    import openpyxl

    sheets = []
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_WORKBOOK_BYTES:
            raise ValueError(f"it unpacks to over {MAX_WORKBOOK_BYTES >> 20} MiB")
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs state a sheet's size wrongly, which would cut it short.
            rows = enumerate(islice(sheet.iter_rows(values_only=True), MAX_SHEET_ROWS), 1)
            sheets.append([(line, [_shown(cell) for cell in row[:MAX_COLUMNS]]) for line, row in rows if row])
    except Exception as error:  # What a damaged workbook makes openpyxl raise is not documented.
        raise InputError(f"It is not a readable workbook: {error}. Save it as CSV.") from error
    return sheets


def _shown(value: object) -> str:
    return "" if value is None else _tidy(str(value))


def _records(stream: io.StringIO, separator: str, lines_above: int, strict: bool = True) -> Iterator[Record]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)
    line = lines_above + 1
    try:
        for cells in reader:
            yield line, [_tidy(cell) for cell in cells]
            line = lines_above + reader.line_num + 1
    except csv.Error as error:
        raise bad_line(line, f"cannot be read, most likely for an unclosed quote: {error}") from None


def _tidy(cell: str) -> str:
    """Without outer spaces, the ="007" that keeps zeros in a spreadsheet, or the .0 that pandas adds."""
    cell = unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff\x1a\0")
    if not cell.isascii() and cell.isdecimal():  # Full-width digits, from an East Asian keyboard.
        return unicodedata.normalize("NFKC", cell)
    if cell.endswith(('"', ".0")) and (match := re.fullmatch(r'="(.*)"|(\d+)\.0', cell)):
        return match[1] or match[2] or ""
    return cell
