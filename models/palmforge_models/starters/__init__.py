"""The models that ship in the package. `scripts/make_starters.py` makes them again."""

from pathlib import Path

STARTERS: dict[str, Path] = {
    f"starter-{name}": Path(__file__).parent / name
    for name in ("diffusion", "canny2palm", "rpg", "recognizer")
}
