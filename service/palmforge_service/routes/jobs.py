"""Submitting, watching and steering jobs."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from palmforge.errors import InvalidRequestError
from palmforge.manifest import PREVIEW
from palmforge.resources import File, Job, Page, Status
from palmforge.specs.base import Id
from palmforge.specs.synthesis import PreviewSpec
from palmforge_service import downloads
from palmforge_service.problems import problems
from palmforge_service.routes.common import SUBMIT_PROBLEMS, IdempotencyKey, Ops, PageQuery, located
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations.handouts import Handout
from palmforge_workers.runtime.kind import Kind

router = APIRouter(prefix="/v1", tags=["jobs"])
_PREVIEW_SECONDS = 20


class JobsQuery(PageQuery):
    kind: Id | None = None
    status: Status | None = None


# First, because routes are tried in order and this is by far the busiest.
@router.get("/jobs/{job_id}", responses=problems(404))
def get_job(job_id: str, ops: Ops) -> Job:
    return ops.job(job_id)


def add_submit_route(target: APIRouter, path: str, kind: Kind) -> None:
    def submit(
        spec: Any, ops: Ops, request: Request, response: Response, idempotency_key: IdempotencyKey = None
    ) -> Job:
        return located(ops.submit(kind.name, spec, idempotency_key), request, response)

    submit.__annotations__["spec"] = kind.spec
    name = f"submit_{kind.name.replace('-', '_')}"
    target.post(path, status_code=202, name=name, summary=kind.summary, responses=SUBMIT_PROBLEMS)(submit)


for _kind in KINDS.values():
    if _kind.routed:
        add_submit_route(router, f"/jobs/{_kind.name}", _kind)


@router.get("/jobs")
def list_jobs(query: Annotated[JobsQuery, Query()], ops: Ops) -> Page[Job]:
    """Newest first. Previews are listed only with `kind=preview`."""
    return ops.jobs(**dict(query))


@router.post("/jobs/{job_id}/cancel", status_code=202, responses=problems(404, 409))
def cancel_job(job_id: str, ops: Ops, request: Request, response: Response) -> Job:
    return located(ops.cancel(job_id), request, response)


@router.post("/jobs/{job_id}/retry", status_code=202, responses=problems(404, 409, 429))
def retry_job(job_id: str, ops: Ops, request: Request, response: Response) -> Job:
    """Go on from the finished work of a failed or cancelled job."""
    return located(ops.retry(job_id), request, response)


@router.delete("/jobs/{job_id}/work", status_code=204, responses=problems(404, 409))
def delete_job_work(job_id: str, ops: Ops) -> None:
    """Free the shards and checkpoint that a failed or cancelled job keeps for a retry."""
    ops.delete_work(job_id)


@router.get("/jobs/{job_id}/files", responses=problems(404))
def list_job_files(job_id: str, ops: Ops) -> Page[File]:
    return Page[File](data=ops.job_files(job_id), has_more=False)


@router.get("/jobs/{job_id}/files/{name:path}", response_class=Response, responses=downloads.RESPONSES)
def get_job_file(job_id: str, name: str, ops: Ops, request: Request) -> Response:
    return downloads.download(request, Handout.stored(ops.backend.storage, ops.job_file(job_id, name)))


@router.post(
    "/previews",
    status_code=202,
    response_model=Job,
    responses={
        200: {"description": "The contact sheet, an identity a row.", "content": {"image/png": {}}},
        202: {"description": "No worker made it in time. It will be the job's file `preview.png`."},
        **SUBMIT_PROBLEMS,
    },
)
async def preview(
    spec: PreviewSpec, ops: Ops, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> Any:
    """Waits up to 20 seconds for a worker. `Palmforge-Seed` is the seed, which a job can use again."""
    job = await run_in_threadpool(ops.submit, "preview", spec, idempotency_key)
    started = time.monotonic()
    while not job.finished and not job.notice and (waited := time.monotonic() - started) < _PREVIEW_SECONDS:
        await asyncio.sleep(0.02 + waited / 20)
        job = await run_in_threadpool(ops.job, job.id)
    if job.error:
        raise InvalidRequestError(job.error.message, code=job.error.code)
    if job.status == "succeeded":
        sheet = await run_in_threadpool(ops.read_job_file, job.id, PREVIEW)
        response = Response(sheet, media_type="image/png")
    response.headers["Palmforge-Seed"] = str(job.input["seed"])
    located(job, request, response)
    return response if job.status == "succeeded" else job
