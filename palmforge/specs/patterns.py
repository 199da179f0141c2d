"""Patterns that read labels out of a photo's path, such as `{subject}_{session}_{hand}_*.jpg`."""

import re
import unicodedata

_TOKEN = re.compile(r"(\*|\{[^{}]*\})")
_FIELD = re.compile(r"\{([a-z][a-z0-9_]*)(?::([1-9]\d?))?\}")
_ALIASES = {"palm": "identity", "label": "identity", "id": "identity", "person": "subject", "side": "hand"}


class PathPattern:
    """Fits the end of a path, in any letter case. Raises `ValueError` for a text that is no pattern."""

    def __init__(self, text: str) -> None:
        self.fields: list[str] = []
        levels = unicodedata.normalize("NFC", text).replace("\\", "/").strip("/").split("/")
        self._levels = [self._compile(level) for level in levels]

    def read(self, path: str) -> dict[str, str] | None:
        """The fields' values, or None if the path does not fit."""
        names, values = path.split("/")[-len(self._levels) :], dict[str, str]()
        if len(names) < len(self._levels):
            return None
        for level, name in zip(self._levels, names, strict=True):
            if not (match := level.fullmatch(name)):
                return None
            values |= match.groupdict()
        return values

    def _compile(self, level: str) -> re.Pattern[str]:
        # Each run is a part of any length and the fixed parts after it.
        runs, fixed = [""], True
        for token in filter(None, _TOKEN.split(level)):
            expression, stretches = self._part(token)
            if stretches and not fixed:
                raise ValueError(f"Nothing shows where {token} starts. Give a width, as in {{subject:3}}")
            runs[-1:] = [runs[-1], expression] if stretches else [runs[-1] + expression]
            fixed = not stretches
        # A run takes its first fit and is never tried again, so no pattern can take long.
        return re.compile("".join(f"(?>{run})" for run in runs[:-1]) + runs[-1], re.IGNORECASE | re.DOTALL)

    def _part(self, token: str) -> tuple[str, bool]:
        """A regular expression, and whether its length is free."""
        if token == "*":
            return ".*?", True
        if "{" not in token and "}" not in token:
            return re.escape(token), False
        if not (field := _FIELD.fullmatch(token.lower())):
            raise ValueError(f"{token!r} is no field. Write one as {{subject}}, or {{subject:3}} for a width")
        name, width = _ALIASES.get(field[1], field[1]), field[2]
        if name in self.fields:
            raise ValueError(f"{{{name}}} occurs twice. Write * for one of them")
        self.fields.append(name)
        if name == "hand":
            return "(?P<hand>left|right|l|r)", False
        return (f"(?P<{name}>.{{{width}}})", False) if width else (f"(?P<{name}>.+?)", True)
