"""A training process, as `launch` starts it. Rank 0 starts the other ranks, and speaks for all of them.

It writes a line of JSON an event, and an empty line every second to show that every rank still runs.
"""

import errno
import json
import os
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import NoReturn

from palmforge_models.errors import DeviceError, ModelError, NoSpaceError, OutOfMemoryError
from palmforge_models.machine import die_first, kills_for_memory
from palmforge_models.sessions.local import CUDA_FAILURE, OUT_OF_MEMORY
from palmforge_models.training.config import Run
from palmforge_models.training.launch import LESS_MEMORY, start_process

_PULSE_SECONDS = 1


class Team:
    """This rank's line to whoever started it, and the ranks that it starts."""

    def __init__(self) -> None:
        # Standard output is set aside, so that nothing a library prints is taken for an event.
        self._out, self._speaking = os.fdopen(os.dup(1), "w", encoding="utf-8"), threading.Lock()
        os.dup2(2, 1)
        self.stop = threading.Event()
        self.others: list[subprocess.Popen[bytes]] = []
        for watch in (self._listen, self._pulse):
            threading.Thread(target=watch, daemon=True).start()

    def start_others(self, run: Run, world: int) -> None:
        self.others = [start_process(run, rank, world) for rank in range(1, world)]

    def say(self, line: str) -> None:
        with self._speaking:
            print(line, file=self._out, flush=True)

    def fail(self, **event: str | int) -> NoReturn:
        self.say(json.dumps(event))
        os._exit(1)

    def _listen(self) -> None:
        while os.read(0, 64):
            self.stop.set()
        os._exit(1)

    def _pulse(self) -> None:
        """A dead rank would leave the others waiting for it, until NCCL's timeout."""
        while True:
            self.say("")
            heard = False
            for other in self.others:
                assert other.stdout
                line = other.stdout.readline()
                if line.strip():
                    self.fail(**json.loads(line))
                if not line and other.wait():
                    self.fail(status=other.returncode)
                heard |= bool(line)
            time.sleep(0 if heard else _PULSE_SECONDS)


def _named(error: Exception, killed_for_memory: bool) -> ModelError | None:
    """Torch, safetensors and the exporter each wrap these causes in errors of their own."""
    text = str(error)
    if isinstance(error, ModelError):
        return error
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(text) or "shared memory" in text:
        return OutOfMemoryError(f"Training ran out of {'GPU ' * ('CUDA' in text)}memory. {LESS_MEMORY}")
    if killed_for_memory and "DataLoader worker" in text:
        return OutOfMemoryError(f"Training ran out of memory. {LESS_MEMORY}")
    if any(os.strerror(number) in text for number in (errno.ENOSPC, errno.EDQUOT)):
        return NoSpaceError("The disk is full: training has no space left. Free some, and retry the job.")
    if CUDA_FAILURE.search(text):
        return DeviceError(f"The GPU failed: {text.splitlines()[0]}")
    return None


def main() -> None:
    die_first()
    team, kills = Team(), kills_for_memory()
    try:
        from palmforge_models.training.work import work  # Only now, since torch takes long to load.

        work(
            Run.model_validate_json(Path(sys.argv[3]).read_bytes()), int(sys.argv[1]), int(sys.argv[2]), team
        )
        for other in team.others:
            other.wait()
    except Exception as error:
        if named := _named(error, kills_for_memory() > kills):
            team.fail(code=named.code, error=str(named))
        traceback.print_exc()
        if team.others:  # It may only have noticed another rank's end, whose cause is the one to tell.
            time.sleep(2 * _PULSE_SECONDS)
        team.fail(code="", error=f"{type(error).__name__}: {error}")
    os._exit(0)  # Everything is on disk, and tearing torch down takes half a second.


if __name__ == "__main__":
    main()
