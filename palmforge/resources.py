"""What the API, the client and the command line show: jobs, datasets, models and their parts."""

import secrets
import time
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from palmforge.origins import ImportOrigin, SynthesisOrigin

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")


def new_id(prefix: str) -> str:
    """An id that sorts by the time of its making."""
    return f"{prefix}-{time.time_ns() // 1000:013x}{secrets.token_hex(5)}"


class View(BaseModel):
    """Fields that a later release adds are ignored, so an older client keeps working."""

    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class Page[T](View):
    data: list[T]
    has_more: bool

    @classmethod
    def of(cls, items: list[T], limit: int) -> Page[T]:
        """`items` holds one more than `limit` where there is another page."""
        return cls(data=items[:limit], has_more=len(items) > limit)


class Progress(View):
    total: int
    completed: int
    rate: float | None = Field(None, description="Units a second.")
    eta_seconds: float | None = None
    details: dict[str, Any] = Field({}, description="Depends on the kind: a stage, loss curves, file names.")


class JobError(View):
    code: str
    message: str


class Job(View):
    id: str
    kind: str
    status: Status
    input: dict[str, Any] = Field(description="The spec, with its defaults and seed filled in.")
    progress: Progress
    output: dict[str, Any] | None = Field(None, description="`dataset` or `model` (an id), and scores.")
    error: JobError | None = None
    notice: str | None = Field(None, description="Why an unfinished job is not moving.")
    created_at: datetime
    started_at: datetime | None = None
    completed_at: datetime | None = None

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


class File(View):
    name: str
    bytes: int
    sha256: str


class ShardFile(File):
    samples: int


class Shard(ShardFile):
    url: str = Field(description="Signed. It needs no header and supports Range.")
    expires_at: datetime


class ModelRef(View):
    id: str
    digest: str = Field(description="SHA-256 of the model's ONNX file.")


class DatasetInfo(View):
    """What the job that makes a dataset says about it."""

    name: str | None = None
    synthetic: bool = Field(description="False for imported photos.")
    private: bool = Field(
        False, description="It holds real palms, or pieces of them, and is never shown in a picture."
    )
    region: Literal["roi", "hand"]
    size: int = Field(description="Side of the square images, in pixels.")
    channels: Literal[1, 3]
    image_format: Literal["jpg", "png"]
    identities: int
    samples: int
    unlabelled: int = Field(0, description="Samples with no identity.")
    terms: list[str] = []
    model: ModelRef | None = Field(None, description="The generator that made it.")
    window: int | None = Field(None, description="Identities that are shuffled together. If null, all are.")


class DatasetRecord(DatasetInfo):
    id: str
    job: str
    spec: dict[str, Any] = Field(description="The input of the job that made it.")
    created_at: datetime
    registered_from: str | None = Field(None, description="The id in the folder that it was copied from.")

    @model_validator(mode="after")
    def _settle_privacy(self) -> Self:
        """Release 0.1 recorded none. It set whole hands into real outlines, and could use real donors."""
        if "private" not in self.model_fields_set:
            self.private = self.region == "hand" or self.spec.get("options", {}).get("donors") == "real"
        self.private |= not self.synthetic
        return self

    @property
    def synthesis(self) -> SynthesisOrigin | None:
        return SynthesisOrigin.model_validate(self.spec) if self.synthetic else None

    @property
    def importing(self) -> ImportOrigin | None:
        return None if self.synthetic else ImportOrigin.model_validate(self.spec)


class Dataset(DatasetRecord):
    shards: int
    bytes: int


class DeletedDataset(View):
    id: str
    models_holding_textures: list[str] = Field(
        description="Models that still hold textures of its palms. Delete them to remove those too."
    )
    datasets_holding_pieces: list[str] = Field([], description="Datasets pieced together from its palms.")
    uploads_left: list[str] = Field(
        [], description="Uploads that made no dataset or model, and in which none of its photos was found."
    )


class Link(View):
    url: str = Field(description="Signed. It needs no header and supports Range.")
    bytes: int
    expires_at: datetime


class IdentityImage(View):
    sample: int
    url: str = Field(description="Signed. It needs no header.")


class Model(View):
    id: str
    name: str | None = None
    kind: Literal["generator", "recognizer"]
    starter: bool = Field(False, description="Ships with Palmforge, and cannot be deleted.")
    digest: str = Field(description="SHA-256 of its ONNX file.")
    card: dict[str, Any]
    terms: list[str]
    holds_real_textures: bool
    files: list[File] = Field(description="What can be downloaded.")
    datasets: list[str] = Field([], description="What it was trained on.")
    job: str | None = None
    created_at: datetime | None = None


class Upload(View):
    id: str
    bytes: int
    sha256: str | None
    created_at: datetime


class Problem(View):
    """RFC 9457 problem details."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="A stable name for the cause.")
