"""The rule for folders that a command writes into: nothing of the user's is overwritten."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from palmforge.errors import ConflictError

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


def require_empty(out: Path, allowed: Collection[str] = ()) -> None:
    """Refuse anything but a new folder, or one with only the `allowed` names and a file manager's litter."""
    if not out.exists():
        return
    if not out.is_dir():
        raise ConflictError(f"{out} is a file. Name a new or empty folder.")
    if others := sorted({path.name for path in out.iterdir()} - _LITTER - set(allowed)):
        raise ConflictError(f"{out} is not empty: it holds {others[0]}. Name a new or empty folder.")


def refuse_another_spec(
    out: Path,
    holds: str,
    found: Mapping[str, Any],
    wanted: Mapping[str, Any],
    asked: Mapping[str, Any],
    earlier: bool = False,
) -> None:
    """An earlier release had fewer fields and other defaults, so of its spec only what was `asked` counts."""
    earlier = earlier or bool(wanted.keys() - found.keys())
    for field, value in wanted.items():
        if isinstance(value, dict) and isinstance(found.get(field), dict):
            refuse_another_spec(out, holds, found[field], value, asked.get(field) or {}, earlier)
        elif found.get(field) != value and (field in asked or not earlier):
            raise ConflictError(
                f"{out} already holds {holds} whose {field} is {found.get(field)!r}, not {value!r}. "
                "Name a new or empty folder."
            )


@contextmanager
def staged(out: Path, last: str) -> Iterator[Path]:
    """A hidden folder whose contents become `out`, `last` at the end, or are removed after a failure."""
    exists = out.exists()
    require_empty(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    # An existing folder may be a mount point, which cannot be replaced, so it is filled from inside.
    with TemporaryDirectory(prefix=".export-", dir=out if exists else out.parent) as hidden:
        stage = Path(hidden, "stage")
        stage.mkdir()
        yield stage
        if exists:
            for entry in sorted(stage.iterdir(), key=lambda entry: entry.name == last):
                entry.rename(out / entry.name)
        else:
            stage.rename(out)
