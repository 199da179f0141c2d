"""The one way to run an ONNX graph: in this process, or, for a stranger's, in one that can be killed."""

from functools import lru_cache
from pathlib import Path

from palmforge_models.sessions.base import Device, Port, Session
from palmforge_models.sessions.limits import Limits, is_confined
from palmforge_models.sessions.local import open_local

__all__ = ["Device", "Limits", "Port", "Session", "is_confined", "open_session"]

_open_warm = lru_cache(maxsize=4)(open_local)


def open_session(model: Path | bytes, device: Device = "cpu", threads: int = 1) -> Session:
    """Load a graph. `cuda` raises rather than run on the CPU; `auto` takes CUDA where it works.

    Give a model's graph by its path, since its folder says whether it is confined. The last few files stay
    loaded. Bytes are for graphs that Palmforge itself builds.
    """
    if isinstance(model, bytes):
        return open_local(model, device, threads)
    if is_confined(model.parent):
        from palmforge_models.sessions.confined import open_confined

        return open_confined(model, device)
    return _open_warm(model.read_bytes(), device, threads)
