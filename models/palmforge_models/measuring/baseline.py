"""Summary figures of real palms, which ship with a recogniser for reports that have no reference."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from palmforge_models.measuring.deployment import graph_digest
from palmforge_models.measuring.quality import Summary

BASELINE = "real-palms.json"
_BY_RECOGNIZER = ("identities", "consistency")
_BY_PIXELS = ("variety", "texture")


def write_baseline(folder: Path, report: Mapping[str, Any], source: str) -> None:
    """`report` is by the recogniser in `folder`, on real palms that it never saw. `source` names them."""
    figures = {part: report[part] for part in (*_BY_RECOGNIZER, *_BY_PIXELS)}
    content = {"model_sha256": graph_digest(folder), "source": source, **figures}
    (folder / BASELINE).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def read_baseline(folder: Path, judge: Path) -> Summary:
    """The figures in `folder`. Similarities are left out unless the recogniser in `judge` measured them."""
    figures = json.loads((folder / BASELINE).read_bytes())
    same = figures.pop("model_sha256") == graph_digest(judge)
    return figures if same else figures | dict.fromkeys(_BY_RECOGNIZER)
