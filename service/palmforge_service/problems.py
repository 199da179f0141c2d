"""Every error as RFC 9457 problem details, FastAPI's own included."""

import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from palmforge.errors import InvalidRequestError, PalmforgeError, explain
from palmforge.resources import Problem

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}, 503: {"Retry-After": "2"}}
_MEANINGS = {
    400: "The request cannot be read.",
    401: "The API key is missing or wrong.",
    403: "A foreign Host or Origin, a bad or expired signature, or a private dataset.",
    404: "This project has no such thing.",
    409: "It cannot be done in the present state.",
    410: "The stored file is missing or damaged.",
    413: "The body is over its limit.",
    416: "The range lies outside the file.",
    422: "The request is known to fail; `detail` says why.",
    429: "The project has too many unfinished jobs.",
    503: "The ledger, storage or broker does not answer.",
    507: "The disk is full.",
}


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI description of these failures."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def problem(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail[:4000], code=code)
    # `json` escapes a lone surrogate in a user's field name, where pydantic would raise.
    content = json.dumps(dict(body))
    return Response(content, status, {**_HEADERS.get(status, {}), **(headers or {})}, MEDIA_TYPE)


def problem_of(error: PalmforgeError) -> Response:
    return problem(error.status, error.code, str(error))


def _methods_at(request: Request) -> str:
    """Starlette names only the first matching route's."""
    paths, asked = request.app.openapi()["paths"], request.scope["path"]
    matching = (path for path in paths if compile_path(path)[0].match(asked))
    return ", ".join(map(str.upper, paths.get(asked) or paths.get(next(matching, None), ())))


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(PalmforgeError)
    async def ours(_: Request, error: PalmforgeError) -> Response:
        return problem_of(error)

    @app.exception_handler(HTTPException)
    async def starlettes(request: Request, error: HTTPException) -> Response:
        if error.status_code == 405 and (allowed := _methods_at(request)):
            return problem(405, "method_not_allowed", f"This path takes only {allowed}.", {"Allow": allowed})
        code = "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
        return problem(error.status_code, code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        causes = error.errors()
        if isinstance(error.body, bytes):
            detail = "Send the body as JSON, with the header Content-Type: application/json."
        elif causes[0]["type"] == "json_invalid":
            detail = f"The body is not valid JSON: {causes[0]['ctx']['error']}."
        else:
            detail = explain({**cause, "loc": cause["loc"][1:] or cause["loc"]} for cause in causes)
        return problem_of(InvalidRequestError(detail))
