"""Parameters that many routes share."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from palmforge.errors import InvalidRequestError
from palmforge.resources import Job
from palmforge.specs.base import Id, Name
from palmforge_service.problems import problems
from palmforge_workers.operations.project import Operations

SUBMIT_PROBLEMS = problems(400, 409, 429, 507)


_SIGNATURE = {"project", "expires", "signature"}


async def _operations(request: Request) -> Operations:
    if request.scope["query_string"]:
        _refuse_idle_parameters(request)
    if request.method == "POST" and request.scope["route"].body_field:
        with suppress(json.JSONDecodeError, UnicodeDecodeError):  # FastAPI has the words for these.
            json.loads(
                await request.body(), object_pairs_hook=lambda pairs: _refuse_repeats(k for k, _ in pairs)
            )
    return Operations(request.app.state.backend, request.state.project)


def _refuse_idle_parameters(request: Request) -> None:
    """A route that has a query model refuses unknown ones itself."""
    names = [name for name, _ in request.query_params.multi_items()]
    _refuse_repeats(names)
    unknown = set(names) - (_SIGNATURE if "signature" in names else set())
    if unknown and not request.scope["route"].dependant.query_params:
        raise InvalidRequestError(f"{min(unknown)}: Unknown parameter. This route takes none.")


def _refuse_repeats(names: Iterable[str]) -> None:
    """Only the last of them would count."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InvalidRequestError(f"{name}: It is given {count} times. Give it once.")


Ops = Annotated[Operations, Depends(_operations)]
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, pattern=r"^[ -~]*$", description="A repeat of the request gets the first answer."),
]


class StrictQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PageQuery(StrictQuery):
    limit: int = Field(20, ge=1, le=100)
    after: Id | None = Field(None, description="The id that ended the page before.")


class NamedQuery(PageQuery):
    name: Name | None = Field(None, description="Only those of this name.")


Paging = Annotated[PageQuery, Query()]


def located(job: Job, request: Request, response: Response) -> Job:
    request.state.job_id = job.id
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job
