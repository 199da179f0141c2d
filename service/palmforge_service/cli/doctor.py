"""`doctor`, which takes its settings from the environment, as a worker does."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from palmforge.errors import SettingsError
from palmforge.settings import load_settings
from palmforge_service.cli.common import show
from palmforge_service.cli.text import printable
from palmforge_workers.runtime.kind import QUEUES


def add_doctor(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--queue",
        action="append",
        choices=QUEUES,
        help="Check only what a worker of this queue needs. It may be repeated.",
    )
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help="Print the findings as JSON.")
    parser.set_defaults(run=_run)


def _run(args: Namespace) -> None:
    from palmforge_workers.operations.doctor import diagnose

    findings = []
    for finding in diagnose(load_settings(), args.queue or QUEUES):
        findings.append(finding)
        if not args.json:
            print(
                printable(f"{'ok' if finding.ok else 'FAILED':7}{finding.name:20}{finding.detail}"),
                flush=True,
            )
    failed = [finding.name for finding in findings if not finding.ok]
    show(args, {"ok": not failed, "checks": [each.model_dump(exclude={"unusable"}) for each in findings]}, [])
    if failed:
        raise SettingsError(f"These checks failed: {', '.join(failed)}.")
