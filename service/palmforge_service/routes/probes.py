"""Probes and metrics. They need no key, and show nothing of any project."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from palmforge.errors import UnavailableError
from palmforge_service.problems import problems

router = APIRouter(tags=["operations"], responses=problems(403, 413))


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz", responses=problems(503))
def readyz(request: Request) -> dict[str, str]:
    """The ledger and the storage answer. Without the broker it still takes requests, as `degraded`."""
    backend = request.app.state.backend
    needed = _failures(backend.ledger.database.check, backend.storage.check)
    wanted = _failures(backend.broker.check) if backend.broker else []
    if needed:
        raise UnavailableError(" ".join(needed + wanted))
    return {"status": "degraded", "detail": wanted[0]} if wanted else {"status": "ok"}


def _failures(*checks: Callable[[], None]) -> list[str]:
    failures = []
    for check in checks:
        try:
            check()
        except UnavailableError as error:
            failures.append(str(error))
    return failures


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)
