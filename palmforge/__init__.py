"""Synthetic palmprint datasets. Names are imported at first use, so that importing this costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palmforge.client import Client
    from palmforge.errors import PalmforgeError
    from palmforge.facade import Recognizer, align, generate

__all__ = ["Client", "PalmforgeError", "Recognizer", "align", "generate"]
_HOMES = {"Client": "client", "PalmforgeError": "errors"}
_HOMES |= dict.fromkeys(("Recognizer", "align", "generate"), "facade")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("palmforge")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
