"""Models: the starters, those that jobs trained, and those trained elsewhere."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from palmforge.resources import Model, Page
from palmforge_service import downloads
from palmforge_service.problems import problems
from palmforge_service.routes.common import NamedQuery, Ops
from palmforge_service.routes.jobs import add_submit_route
from palmforge_workers.kinds import KINDS
from palmforge_workers.operations import handouts

router = APIRouter(prefix="/v1/models", tags=["models"], responses=problems(404, 409))
add_submit_route(router, "", KINDS["model-registration"])


@router.get("")
def list_models(query: Annotated[NamedQuery, Query()], ops: Ops) -> Page[Model]:
    return ops.models(**dict(query))


@router.get("/{model_id}")
def get_model(model_id: str, ops: Ops) -> Model:
    return ops.model(model_id)


@router.get("/{model_id}/files/{name}", response_class=Response, responses=downloads.RESPONSES)
def get_model_file(model_id: str, name: str, ops: Ops, request: Request) -> Response:
    """One of the model's `files`. Textures of real palms are never among them."""
    return downloads.download(request, handouts.model_file(ops, model_id, name))


@router.delete("/{model_id}", status_code=204, responses=problems(409))
def delete_model(model_id: str, ops: Ops) -> None:
    ops.delete_model(model_id)
