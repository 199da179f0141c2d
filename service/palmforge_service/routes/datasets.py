"""Datasets: their records, shards, pictures and reports."""

import time
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from palmforge.manifest import PREVIEW
from palmforge.resources import Dataset, DeletedDataset, IdentityImage, Page, Shard
from palmforge_service import downloads
from palmforge_service.problems import problems
from palmforge_service.routes.common import Ops, Paging, StrictQuery
from palmforge_workers.operations import browsing

router = APIRouter(prefix="/v1/datasets", tags=["datasets"], responses=problems(404))


class SignedQuery(StrictQuery):
    limit: int = Field(1000, ge=1, le=10_000)
    expires_in: int = Field(86_400, ge=1, le=7 * 86_400, description="The URLs' life, in seconds.")

    @property
    def expires(self) -> int:
        return round(time.time()) + self.expires_in


class ShardsQuery(SignedQuery):
    after: str | None = Field(None, pattern=r"^[ -~]*$", description="The name that ended the page before.")


class ImagesQuery(SignedQuery):
    after: int | None = Field(None, ge=0, description="The sample that ended the page before.")


@router.get("")
def list_datasets(query: Paging, ops: Ops) -> Page[Dataset]:
    return ops.datasets(query.limit, query.after)


@router.get("/{dataset_id}")
def get_dataset(dataset_id: str, ops: Ops) -> Dataset:
    return ops.dataset(dataset_id)


@router.delete("/{dataset_id}", responses=problems(409))
def delete_dataset(dataset_id: str, ops: Ops) -> DeletedDataset:
    """Removes its images, and the upload that they came from."""
    return ops.delete_dataset(dataset_id)


@router.get("/{dataset_id}/shards")
def list_shards(
    dataset_id: str, query: Annotated[ShardsQuery, Query()], ops: Ops, request: Request
) -> Page[Shard]:
    expires = query.expires
    shards = [
        Shard(
            **file.model_dump(),
            url=ops.backend.storage.direct_url(file, query.expires_in)
            or request.app.state.access.signed_url(
                request, f"/v1/datasets/{dataset_id}/files/{file.name}", expires
            ),
            expires_at=datetime.fromtimestamp(expires, UTC),
        )
        for file in ops.shards(dataset_id, query.after, query.limit + 1)
    ]
    return Page[Shard].of(shards, query.limit)


@router.head("/{dataset_id}/files/{name:path}", include_in_schema=False)
@router.get("/{dataset_id}/files/{name:path}", response_class=Response, responses=downloads.RESPONSES)
def get_dataset_file(dataset_id: str, name: str, ops: Ops, request: Request) -> Response:
    """`manifest.json`, or any file that it names."""
    return downloads.download(request, ops.stored_dataset_file(dataset_id, name))


@router.get("/{dataset_id}/preview", response_class=Response, responses=downloads.RESPONSES)
def get_dataset_preview(dataset_id: str, ops: Ops, request: Request) -> Response:
    """The contact sheet of a synthetic dataset."""
    browsing.refuse_real(ops.dataset(dataset_id))
    return downloads.download(request, ops.stored_dataset_file(dataset_id, PREVIEW))


@router.get("/{dataset_id}/report", responses=problems(410))
def get_dataset_report(dataset_id: str, ops: Ops) -> dict[str, Any]:
    """What its latest report job found."""
    return ops.report(dataset_id)


@router.get("/{dataset_id}/identities/{identity}")
def list_identity_images(
    dataset_id: str, identity: int, query: Annotated[ImagesQuery, Query()], ops: Ops, request: Request
) -> Page[IdentityImage]:
    """The images of one identity of a synthetic dataset."""
    first = 0 if query.after is None else query.after + 1
    samples = browsing.samples_of(ops.dataset(dataset_id), identity)[first : first + query.limit + 1]
    sign, path = request.app.state.access.signed_url, f"/v1/datasets/{dataset_id}/identities/{identity}"
    images = [IdentityImage(sample=n, url=sign(request, f"{path}/{n}", query.expires)) for n in samples]
    return Page[IdentityImage].of(images, query.limit)


@router.get(
    "/{dataset_id}/identities/{identity}/{sample}",
    response_class=Response,
    responses={
        200: {"description": "The image.", "content": {"image/jpeg": {}, "image/png": {}}},
        **problems(410),
    },
)
def get_identity_image(dataset_id: str, identity: int, sample: int, ops: Ops) -> Response:
    dataset = ops.dataset(dataset_id)
    image = browsing.read_image(ops, dataset, identity, sample)
    return Response(image, media_type=downloads.MEDIA_TYPES[f".{dataset.image_format}"])
