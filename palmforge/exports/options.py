"""What an export is asked for, and what it says about itself."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from palmforge.resources import View
from palmforge.specs.base import WHOLE, Seed, Spec
from palmforge.specs.subsets import Subset

Format = Literal["imagefolder", "recordio"]


class ExportOptions(Spec):
    format: Format = Field(description="A folder an identity, or InsightFace's RecordIO.")
    subset: Subset | None = None
    size: Annotated[int, Field(ge=16, le=1024), WHOLE] | None = Field(
        None, description="Side in pixels. By default 112 for `recordio`, and as stored for `imagefolder`."
    )
    holdout: Annotated[int, Field(ge=0), WHOLE] = Field(
        0, description="Identities to keep out of training and draw verification pairs from."
    )
    pairs: Annotated[int, Field(ge=2, le=100_000), WHOLE] = Field(
        6000, description="The most verification pairs. Half are genuine."
    )
    seed: Seed = Field(0, description="Chooses the held-out identities and the pairs.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("pairs", "seed"):
            if not self.holdout and getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"`{name}` needs `holdout`")
        return self


class ExportSummary(View):
    """Stored as `export.json`."""

    format_version: Literal[1] = 1
    format: Format
    dataset: str
    terms: list[str]
    size: int
    identities: int
    images: int
    held_out_identities: int
    held_out_images: int
    pairs: int
    unlabelled_left_out: int
