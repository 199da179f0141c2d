"""Starts a real gateway or worker that also knows the scripted kind of job."""

import sys

from palmforge.settings import load_settings
from palmforge_workers.kinds import KINDS
from tests.support.scripted import KIND

KINDS[KIND.name] = KIND  # At import, because a Celery child imports this module and does not run it.

if __name__ == "__main__":
    if sys.argv[1] == "serve":
        from palmforge_service.app import serve

        serve(load_settings(), port=int(sys.argv[2]))
    else:
        from palmforge_workers.worker import work

        work(load_settings(), sys.argv[2:])
