"""Results as text for people."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whatever a file or dataset was named."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    if isinstance(value, dict):
        return f"({', '.join(f'{key} {plain(item)}' for key, item in value.items() if item is not None)})"
    return "" if value is None else printable(str(value))


def outline(record: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    """A line for each field that holds something."""
    for key, value in record.items():
        if value in (None, [], {}):
            continue
        if isinstance(value, dict):
            yield f"{indent}{plain(key)}:"
            yield from outline(value, indent + "  ")
        elif isinstance(value, list) and not isinstance(value[0], int | float):
            yield f"{indent}{plain(key)}:"
            yield from (f"{indent}  - {plain(item)}" for item in value)
        else:
            yield f"{indent}{plain(key)}: {plain(value)}"


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    cells = [[heading.upper() for heading in headings], *([plain(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
