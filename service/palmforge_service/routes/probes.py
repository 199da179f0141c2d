"""Probes and metrics. They need no key, and show nothing of any project."""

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
    """The ledger, the storage and the broker, if there is one, all answer."""
    backend, failures = request.app.state.backend, []
    for part in filter(None, (backend.ledger.database, backend.storage, backend.broker)):
        try:
            part.check()
        except UnavailableError as error:
            failures.append(str(error))
    if failures:
        raise UnavailableError(" ".join(failures))
    return {"status": "ok"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    return Response(request.app.state.metrics.render(), media_type=CONTENT_TYPE_LATEST)
