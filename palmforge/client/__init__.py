"""The HTTP client. It is imported at first use, so that embedded commands need no httpx."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from palmforge.client.calls import Client

__all__ = ["Client"]


def __getattr__(name: str) -> Any:
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from palmforge.client.calls import Client

    return Client
