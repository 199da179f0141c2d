"""The rule for folders that a command writes into: nothing of the user's is overwritten."""

from collections.abc import Collection
from pathlib import Path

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
