"""The body of an import job."""

from typing import Annotated, Literal

from pydantic import Field

from palmforge.specs.base import WHOLE, Id, Name, Spec

Side = Annotated[int, Field(ge=32, le=1024), WHOLE]
Term = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f\x7f]+$")]
Collection = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f/]+$")]
FolderRule = Literal["auto", "first", "last", "all", "none"]


class ImportSpec(Spec):
    upload: Id = Field(description="A zip or tar of photos, from `POST /v1/uploads`.")
    kind: Literal["hand", "roi"] = Field(description="Photos of whole hands, or ready palm crops.")
    size: Side = Field(128, description="Side of the stored palm region, in pixels.")
    frame_size: Side = Field(256, description="Side of the stored whole-hand frame, for `hand`.")
    folders: FolderRule = Field(
        "auto",
        description="With no labels.csv, which of a photo's folders name its identity. "
        "`auto` takes the one level that there is, and refuses to guess among several.",
    )
    name: Name | None = None
    terms: list[Term] = Field([], max_length=20, description="Terms of use, which its models inherit.")
    collection: Collection | None = Field(
        None, description="Imports of one collection share their labels. By default, a new one."
    )
