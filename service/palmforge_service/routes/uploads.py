"""Uploads: archives that an import or a model's registration then reads."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from palmforge.errors import InvalidRequestError, naming_a_full_disk
from palmforge.resources import Page, Upload
from palmforge_service.problems import problems
from palmforge_service.routes.common import IdempotencyKey, Ops, Paging

router = APIRouter(prefix="/v1/uploads", tags=["uploads"], responses=problems(404, 409))
_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


@router.post("", status_code=201, responses=problems(507), openapi_extra={"requestBody": _BODY})
async def create_upload(
    ops: Ops, request: Request, response: Response, idempotency_key: IdempotencyKey = None
) -> Upload:
    """The body is the zip or tar itself, not a form. A table of labels is sent as `text/csv`."""
    media_type = request.headers.get("content-type", "").lower()
    table = media_type.startswith("text/csv")
    if media_type.startswith("multipart/"):
        raise InvalidRequestError(
            "Send the archive itself as the body, not a form: curl -X POST -T photos.zip."
        )
    digest = hashlib.sha256()
    with naming_a_full_disk(), TemporaryDirectory(dir=request.app.state.scratch) as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            async for chunk in request.stream():
                digest.update(chunk)
                await run_in_threadpool(file.write, chunk)
        upload = await run_in_threadpool(ops.add_upload, path, digest.hexdigest(), idempotency_key, table)
    response.headers["Location"] = f"/v1/uploads/{upload.id}"
    return upload


@router.get("")
def list_uploads(query: Paging, ops: Ops) -> Page[Upload]:
    return ops.uploads(query.limit, query.after)


@router.get("/{upload_id}")
def get_upload(upload_id: str, ops: Ops) -> Upload:
    return ops.upload(upload_id)


@router.delete("/{upload_id}", status_code=204)
def delete_upload(upload_id: str, ops: Ops) -> None:
    ops.delete_upload(upload_id)
