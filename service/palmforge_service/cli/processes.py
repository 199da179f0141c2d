"""`serve`, `worker` and `migrate`, which take their settings from the environment."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from palmforge.settings import load_settings
from palmforge_workers.runtime.kind import QUEUES


def add_serve(parser: ArgumentParser) -> None:
    def run(args: Namespace) -> None:
        from palmforge_service.app import serve

        with suppress(KeyboardInterrupt):  # Uvicorn raises its signal again once it has shut down.
            serve(load_settings(), args.host, args.port)

    parser.add_argument(
        "--host", default="127.0.0.1", help="Beyond loopback, PALMFORGE_API_KEYS must be set."
    )
    parser.add_argument("--port", type=int, default=8000, help="Default: 8000.")
    parser.set_defaults(run=run)


def add_worker(parser: ArgumentParser) -> None:
    def run(args: Namespace) -> None:
        from palmforge_workers.operations.worker import work

        work(load_settings(), args.queues)

    parser.add_argument("queues", nargs="+", choices=QUEUES, metavar="QUEUE", help=", ".join(QUEUES))
    parser.set_defaults(run=run)


def add_migrate(parser: ArgumentParser) -> None:
    def run(args: Namespace) -> None:
        from palmforge_workers.operations.worker import migrate

        migrate(load_settings())
        print("The ledger is up to date.")

    parser.set_defaults(run=run)
