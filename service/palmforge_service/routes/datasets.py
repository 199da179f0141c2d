"""Datasets: their records, shards, pictures and reports."""

import time
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from palmforge.manifest import PREVIEW
from palmforge.resources import Dataset, DeletedDataset, IdentityImage, Link, Page, Shard
from palmforge.specs.base import Id
from palmforge_service import downloads
from palmforge_service.problems import problems
from palmforge_service.routes.common import NamedQuery, Ops, StrictQuery
from palmforge_service.routes.jobs import add_submit_route
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations import browsing, handouts

router = APIRouter(prefix="/v1/datasets", tags=["datasets"], responses=problems(404, 409))
add_submit_route(router, "", KINDS["dataset-registration"])


class DatasetsQuery(NamedQuery):
    registered_from: Id | None = Field(None, description="Only copies of the folder with this id.")


class LinkQuery(StrictQuery):
    expires_in: int = Field(86_400, ge=1, le=7 * 86_400, description="The URLs' life, in seconds.")

    @property
    def expires(self) -> int:
        return round(time.time()) + self.expires_in


class SignedQuery(LinkQuery):
    limit: int = Field(1000, ge=1, le=10_000)


class ShardsQuery(SignedQuery):
    after: str | None = Field(None, pattern=r"^[ -~]*$", description="The name that ended the page before.")


class ImagesQuery(SignedQuery):
    after: int | None = Field(None, ge=0, description="The sample that ended the page before.")


@router.get("")
def list_datasets(query: Annotated[DatasetsQuery, Query()], ops: Ops) -> Page[Dataset]:
    return ops.datasets(**dict(query))


@router.get("/{dataset_id}")
def get_dataset(dataset_id: str, ops: Ops) -> Dataset:
    return ops.dataset(dataset_id)


@router.delete("/{dataset_id}", responses=problems(409))
def delete_dataset(dataset_id: str, ops: Ops) -> DeletedDataset:
    """Removes its images, and the uploads that hold them. The answer names what still holds a trace."""
    return ops.delete_dataset(dataset_id)


@router.get("/{dataset_id}/shards")
def list_shards(
    dataset_id: str, query: Annotated[ShardsQuery, Query()], ops: Ops, request: Request
) -> Page[Shard]:
    expires, dataset_id = query.expires, ops.dataset(dataset_id).id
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
    return downloads.download(request, handouts.dataset_file(ops, dataset_id, name))


@router.head("/{dataset_id}/archive", include_in_schema=False)
@router.get("/{dataset_id}/archive", response_class=Response, responses=downloads.RESPONSES)
def get_dataset_archive(dataset_id: str, ops: Ops, request: Request) -> Response:
    """The dataset's whole folder, as one tar."""
    archive = handouts.dataset_archive(ops, dataset_id)
    response = downloads.download(request, archive)
    response.headers["Content-Disposition"] = f'attachment; filename="{archive.name}"'
    return response


@router.get("/{dataset_id}/archive/link", responses=problems(410))
def get_dataset_archive_link(
    dataset_id: str, query: Annotated[LinkQuery, Query()], ops: Ops, request: Request
) -> Link:
    """A URL of the archive that needs no key."""
    expires, dataset_id = query.expires, ops.dataset(dataset_id).id
    return Link(
        url=request.app.state.access.signed_url(request, f"/v1/datasets/{dataset_id}/archive", expires),
        bytes=handouts.dataset_archive(ops, dataset_id).bytes,
        expires_at=datetime.fromtimestamp(expires, UTC),
    )


@router.get("/{dataset_id}/preview", response_class=Response, responses=downloads.RESPONSES)
def get_dataset_preview(dataset_id: str, ops: Ops, request: Request) -> Response:
    """The contact sheet of a synthetic dataset."""
    return downloads.download(request, handouts.dataset_file(ops, dataset_id, PREVIEW))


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
    dataset = ops.dataset(dataset_id)
    samples = browsing.samples_of(dataset, identity)[first : first + query.limit + 1]
    sign, path = request.app.state.access.signed_url, f"/v1/datasets/{dataset.id}/identities/{identity}"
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
