"""Proves a device by running real work on it, and comparing the results with the CPU's.

The work runs in a process of its own, so that a driver can crash or hang, and no GPU memory stays taken.
"""

import subprocess
import sys
from typing import Literal

from pydantic import BaseModel

from palmforge_models.sessions.base import Device
from palmforge_models.sessions.local import gpu_visible

Part = Literal["inference", "training"]
REPLACE_IT = "Look for Xid errors in `dmesg`, and update the driver or replace the GPU."
_SECONDS = 600


class Finding(BaseModel):
    name: str
    ok: bool
    detail: str
    """Of a failure: the cause, and then the fix."""
    unusable: bool = False
    """The GPU fails in a way that `auto` notices by itself."""


def expects_gpu(device: Device) -> bool:
    return device == "cuda" or (device == "auto" and gpu_visible())


def examine(part: Part, device: Literal["cpu", "cuda"]) -> list[Finding]:
    command = [sys.executable, "-P", "-m", __name__, part, device]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        return [Finding(name=part, ok=False, detail=f"It hung for {_SECONDS} seconds. {REPLACE_IT}")]
    lines = done.stdout.splitlines()
    findings = [Finding.model_validate_json(line) for line in lines if line.startswith(b'{"name"')]
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        fix = REPLACE_IT if device == "cuda" else "Install Palmforge again, in a new environment."
        detail = f"It crashed with status {done.returncode}. {last_words} {fix}"
        findings.append(Finding(name=part, ok=False, detail=detail))
    return findings
