"""Starts a real gateway or worker that also knows the scripted kind of job."""

import signal
import sys
from contextlib import suppress

from palmforge.settings import load_settings
from palmforge_workers.kinds import KINDS
from tests.support.scripted import KIND

if __name__ == "__main__":
    KINDS[KIND.name] = KIND
    if sys.argv[1] == "serve":
        from palmforge_service.app import serve

        signal.signal(signal.SIGTERM, signal.default_int_handler)  # As the command does.
        with suppress(KeyboardInterrupt):
            serve(load_settings(), port=int(sys.argv[2]))
    else:
        from palmforge_workers.operations.worker import work

        work(load_settings(), sys.argv[2:])
