"""Parameters that many routes share."""

from typing import Annotated

from fastapi import Depends, Header, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from palmforge.resources import Job
from palmforge.specs.base import Id
from palmforge_service.problems import problems
from palmforge_workers.operations.project import Operations

SUBMIT_PROBLEMS = problems(400, 409, 429, 507)


async def _operations(request: Request) -> Operations:
    return Operations(request.app.state.backend, request.state.project)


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


Paging = Annotated[PageQuery, Query()]


def located(job: Job, request: Request, response: Response) -> Job:
    request.state.job_id = job.id
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job
