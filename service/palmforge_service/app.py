"""The gateway. With no broker it also runs the tasks."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

import uvicorn
from fastapi import FastAPI

import palmforge
from palmforge.errors import SettingsError
from palmforge.logs import configure_logs
from palmforge.resources import Problem
from palmforge.settings import Settings
from palmforge_service import web
from palmforge_service.access import Access
from palmforge_service.guard import Guard
from palmforge_service.metrics import Metrics
from palmforge_service.problems import answer_with_problems, problems
from palmforge_service.routes import datasets, jobs, models, probes, uploads
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations.worker import require_device
from palmforge_workers.runtime.backend import Backend
from palmforge_workers.runtime.executor import Executor, all_lanes
from palmforge_workers.runtime.kind import QUEUES

log = logging.getLogger(__name__)


class Gateway(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what the guard and the error handlers do, which FastAPI cannot see."""
        schema = super().openapi()
        components = schema["components"]
        components["schemas"]["Problem"] = Problem.model_json_schema(mode="serialization")
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["security"] = [{"key": []}] if path.startswith("/v1/") else []
        return schema


def create_app(settings: Settings, host: str = "127.0.0.1") -> FastAPI:
    """`host` is the address that it will listen on, which decides who may call."""
    queues = () if settings.broker_url else QUEUES
    settings = require_device(settings, queues)
    backend = Backend(settings)
    access, metrics = Access(backend, host), Metrics(backend.ledger)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with closing(backend), Executor(backend, KINDS, all_lanes(queues), queues) as executor:
            app.state.executor, app.state.scratch = executor, executor.workspace.scratch
            yield

    app = Gateway(
        title="Palmforge",
        summary="Synthetic palmprint datasets, and the models that make and use them.",
        version=palmforge.__version__,
        lifespan=lifespan,
        docs_url=None,  # Both pages load scripts from other sites.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend, app.state.access, app.state.metrics = backend, access, metrics
    app.state.executor = None
    for noun in (jobs, datasets, models, uploads):
        app.include_router(noun.router, responses=problems(401, 403, 413, 422, 503))
    app.include_router(probes.router)
    web.mount(app)
    answer_with_problems(app)
    app.add_middleware(Guard, settings=settings, access=access, metrics=metrics)
    return app


def serve(settings: Settings, host: str = "127.0.0.1", port: int = 8000) -> None:
    """Run until SIGTERM, which hands running tasks back."""
    configure_logs(settings)
    app = create_app(settings, host)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise SettingsError(f"Cannot listen on {host}, port {port}: {error}") from None
    log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
    # Uvicorn's access log would hold signed URLs.
    config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=10)
    try:
        uvicorn.Server(config).run([listener])
    finally:
        if app.state.executor:
            app.state.executor.raise_for_device()
