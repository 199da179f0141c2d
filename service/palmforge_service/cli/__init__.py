"""The `palmforge` command. Only the chosen command's module is imported, so that it starts at once."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile
from typing import Any, NamedTuple, NoReturn


class Command(NamedTuple):
    """The `add_<command>` of its module declares its arguments and its `run`."""

    module: str
    summary: str


class JobCommand(NamedTuple):
    """Submits one job and follows it. Its flags are the fields of `spec`, a class of `palmforge.specs`."""

    kind: str
    spec: str
    summary: str
    argument: str | None = None
    """The field that is given with no flag. For `upload`, that is a path."""


# Two words make a command under the first.
COMMANDS: dict[str, Command | JobCommand] = {
    "study": Command("study", "Find out whether synthetic data helps you, and get a recogniser"),
    "generate": Command("generate", "Make a labelled dataset of synthetic palms"),
    "import": JobCommand("import", "importing.ImportSpec", "Make a dataset from your photos", "upload"),
    "crops": Command("copies", "Write a dataset's palms as a page, to look at on this machine"),
    "train generator": JobCommand(
        "generator-training", "training.GeneratorTrainingSpec", "Train a generator"
    ),
    "train recognizer": JobCommand(
        "recognizer-training", "training.RecognizerTrainingSpec", "Train a recogniser"
    ),
    "evaluate": JobCommand("evaluation", "measuring.EvaluationSpec", "Score a recogniser on labelled palms"),
    "report": JobCommand("report", "measuring.ReportSpec", "Judge a dataset", "dataset"),
    "download": Command("copies", "Copy a dataset to a folder"),
    "export": Command("copies", "Write a dataset as ImageFolder or RecordIO"),
    "jobs": Command("records", "List, follow, cancel or retry jobs"),
    "datasets": Command("records", "List, show, register or delete datasets"),
    "models": Command("records", "List, show, download, register or delete models"),
    "uploads": Command("records", "List, show or delete uploads"),
    "serve": Command("processes", "Run the HTTP API and the web page"),
    "worker": Command("processes", "Run a worker for a cluster"),
    "doctor": Command("doctor", "Prove that this machine's device, models and stores work, and time them"),
    "migrate": Command("processes", "Create the ledger, or bring it up to date"),
}
_INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self.set_defaults(parser=self)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"palmforge: error: {message} (see {self.prog} --help)\n")

    def refuse_idle_flags(self, words: Sequence[str]) -> None:
        """argparse would keep the last of a repeated flag, and drop one that only an outer command takes."""
        seen = set()
        for word in takewhile(lambda word: word != "--", words):
            flag = word.partition("=")[0]
            if not flag.startswith("--") or " " in flag:
                continue
            if (action := self._option_string_actions.get(flag)) is None:
                self.error(f"{flag} does not apply to this command")
            if action in seen and isinstance(action, argparse._StoreAction):
                self.error(f"{flag} is given twice, and takes one value")
            seen.add(action)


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
    groups = {"": commands}
    for line, row in COMMANDS.items():
        group, _, name = line.rpartition(" ")
        if group not in groups:
            names = (each.split()[-1] for each in COMMANDS if each.startswith(f"{group} "))
            outer = commands.add_parser(group, help=f"{group.capitalize()} a {' or a '.join(names)}")
            groups[group] = outer.add_subparsers(title="commands", metavar="COMMAND", required=True)
        command = groups[group].add_parser(name, help=row.summary, description=f"{row.summary}.")
        if name in words and isinstance(row, JobCommand):
            import_module(f"{__name__}.work").add_job(command, row)
        elif name in words and isinstance(row, Command):
            getattr(import_module(f"{__name__}.{row.module}"), f"add_{name}")(command)
    return parser


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        parser = build_parser(words)
        defaults = argparse.Namespace(
            server=os.environ.get("PALMFORGE_SERVER") or None, api_key=None, json=False
        )
        args = parser.parse_args(words, defaults)
        args.parser.refuse_idle_flags(words)
        if args.api_key and not args.server:
            args.parser.error("--api-key needs --server")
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
