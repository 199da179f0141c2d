"""What every request passes through: access, the limit on its body, a log line and a metric."""

import logging
import time

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from palmforge.errors import NotFoundError, PalmforgeError, TooLargeError
from palmforge.settings import Settings
from palmforge_service.access import Access
from palmforge_service.metrics import Metrics
from palmforge_service.problems import problem, problem_of

log = logging.getLogger(__name__)
_METHODS = {"GET", "HEAD", "POST", "DELETE"}


class Guard:
    """Plain ASGI, so that a caller is known before any of its body is read."""

    def __init__(self, app: ASGIApp, settings: Settings, access: Access, metrics: Metrics) -> None:
        self._app, self._settings, self._access, self._metrics = app, settings, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.perf_counter(), 0

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-content-type-options", b"nosniff")]
            await send(message)

        try:
            await self._app(scope, await self._admit(Request(scope), receive), noting)
        except ClientDisconnect:
            status = 499
        except Exception as error:
            if status:  # Too late for an answer: dropping the connection shows that the body is not whole.
                raise
            if isinstance(error, PalmforgeError):
                response = problem_of(error)
            else:
                log.exception("A request failed.")
                response = problem(500, "internal_error", "The gateway failed. Its log has the cause.")
            await response(scope, receive, noting)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    async def _admit(self, request: Request, receive: Receive) -> Receive:
        self._access.refuse_foreign(request)
        path, settings = request.scope["path"], self._settings
        if "\0" in path:  # PostgreSQL cannot even look for it.
            raise NotFoundError("No name holds a NUL character.")
        if path.startswith("/v1/"):
            request.state.project = await self._access.project_of(request)
        left = settings.max_upload_bytes if path == "/v1/uploads" else settings.max_body_bytes
        refusal = f"The body is over the limit of {left:,} bytes."
        if int(request.headers.get("content-length", 0)) > left:
            raise TooLargeError(refusal)

        async def limited() -> Message:
            nonlocal left
            message = await receive()
            left -= len(message.get("body", b""))
            if left < 0:
                raise HTTPException(413, refusal)  # The one type that FastAPI lets out of its body parser.
            return message

        return limited

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's pattern: a URL can hold a signature, and labels must be few."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._metrics.requests.labels(method, route, status).observe(seconds)
        level = logging.DEBUG if method in ("GET", "HEAD") and status < 400 else logging.INFO
        if log.isEnabledFor(level):
            state = scope.get("state", {})
            fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            job_id = state.get("job_id") or scope.get("path_params", {}).get("job_id")
            log.log(level, "request", extra={**fields, "project": state.get("project"), "job_id": job_id})
