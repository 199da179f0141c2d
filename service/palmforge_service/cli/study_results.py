"""A study's output as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from palmforge_service.cli.text import outline, table


def describe_study(found: Mapping[str, Any]) -> Iterator[str]:
    measure = f"False rejects at a FAR of {found['far']}" if found["far"] else "Equal errors"
    yield f"{measure}, on {found['people']['held_back']:,} people held back, with 95% intervals:"
    rows = [
        [arm["name"], _rate(arm, ""), _rate(arm, "clean_"), "kept" * (arm["name"] == found["best"])]
        for arm in found["arms"]
    ]
    headings = ["model", f"simulated {found['condition']}", "as photographed", ""]
    yield from (f"  {line}" for line in table(headings, rows))
    yield f"with synthetic data: {found['comparison']['sentence']}"
    yield from outline(
        {key: found[key] for key in ("verdict", "recommendation", "notes", "model", "thresholds")}
    )


def _rate(arm: Mapping[str, Any], prefix: str) -> str:
    low, high = arm[f"{prefix}interval"]
    return f"{arm[f'{prefix}errors']:.1%} ({100 * low:.1f} to {100 * high:.1f})"
