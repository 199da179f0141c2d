"""The `palmforge` command. Only the chosen command's module is imported, so that it starts at once."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

# Each command's module, whose `add_<command>` declares its arguments and its `run`.
COMMANDS = {
    "generate": ("generate", "Make a labelled dataset of synthetic palms"),
    "import": ("work", "Make a dataset from photos of hands or palm crops"),
    "train": ("work", "Train a generator or a recogniser"),
    "evaluate": ("work", "Score a recogniser on labelled palms"),
    "report": ("work", "Measure how distinct, varied and realistic a dataset is"),
    "download": ("copies", "Copy a dataset to a folder"),
    "export": ("copies", "Write a dataset folder as ImageFolder or RecordIO"),
    "jobs": ("records", "List, follow, cancel or retry jobs"),
    "datasets": ("records", "List, show or delete datasets"),
    "models": ("records", "List, show, download, register or delete models"),
    "serve": ("processes", "Run the HTTP API and the web page"),
    "worker": ("processes", "Run a worker for a cluster"),
    "migrate": ("processes", "Create the ledger, or bring it up to date"),
}
_INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"palmforge: error: {message} (see {self.prog} --help)\n")


def add_connection(parser: argparse.ArgumentParser) -> None:
    """These stand before or after any word of a command, so none may set a default over another."""
    group = parser.add_argument_group("connection and output", argument_default=argparse.SUPPRESS)
    group.add_argument(
        "--server", metavar="URL", help="Use this gateway. Default: $PALMFORGE_SERVER, or none."
    )
    group.add_argument(
        "--api-key", metavar="KEY", help="Default: $PALMFORGE_API_KEY, which `ps` does not show."
    )
    group.add_argument("--json", action="store_true", help="Print the result as JSON, and nothing else.")


def build_parser(words: Sequence[str]) -> Parser:
    parser = Parser(prog="palmforge", description="Synthetic palmprint datasets, and models made from them.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    add_connection(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name in words:
            getattr(import_module(f"{__name__}.{module}"), f"add_{name}")(command)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        parser = build_parser(words)
        defaults = argparse.Namespace(
            server=os.environ.get("PALMFORGE_SERVER") or None, api_key=None, json=False
        )
        args = parser.parse_args(words, defaults)
        if args.version:
            print("palmforge", import_module("palmforge").__version__)
        elif "run" not in args:
            parser.print_help()
        else:
            return import_module(f"{__name__}.failures").guarded(args)
    except KeyboardInterrupt as interrupt:
        print(" ".join(["palmforge: interrupted.", *getattr(interrupt, "__notes__", [])]), file=sys.stderr)
        return _INTERRUPTED
    return 0
