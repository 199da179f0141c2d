"""Runs a command so that whatever goes wrong is one line on standard error, and a non-zero exit."""

import logging
import os
import signal
import sys
from argparse import Namespace

from palmforge.errors import PalmforgeError
from palmforge_models.errors import ModelError
from palmforge_service.cli.text import printable


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        cause = f" ({record.exc_info[1]!r})" if record.exc_info else ""
        return printable(f"palmforge: {record.levelname.lower()}: {record.getMessage()}{cause}")


def guarded(args: Namespace) -> int:
    debugging = os.environ.get("PALMFORGE_LOG_LEVEL") == "debug"
    handler = logging.StreamHandler()
    handler.setFormatter(None if debugging else _OneLine())
    # The runner logs a job's failure, which the command then reports itself.
    handler.addFilter(lambda record: debugging or (record.module, record.levelname) != ("runner", "ERROR"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if debugging:
            raise
        message = " ".join([_explain(error), *getattr(error, "__notes__", [])])
        print(f"palmforge: error: {printable(message)}", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def _explain(error: Exception) -> str:
    if isinstance(error, PalmforgeError | ModelError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {error}. PALMFORGE_LOG_LEVEL=debug shows where."
