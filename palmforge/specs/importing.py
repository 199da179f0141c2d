"""The body of an import job."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from palmforge.specs.base import WHOLE, Id, Name, Spec
from palmforge.specs.patterns import PathPattern

Side = Annotated[int, Field(ge=32, le=1024), WHOLE]
Term = Annotated[str, Field(min_length=1, max_length=1000, pattern=r"^[^\x00-\x1f\x7f]+$")]
Collection = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f/]+$")]
FolderRule = Literal["auto", "first", "last", "all", "none"]
NO_TABLE, FRAME_SIZE = "none", 256


class ImportSpec(Spec):
    upload: Id = Field(description="A zip or tar of photos, from `POST /v1/uploads`.")
    kind: Literal["hand", "roi"] = Field(description="Photos of whole hands, or ready palm crops.")
    size: Side = Field(128, description="Side of the stored palm region, in pixels.")
    frame_size: Side = Field(FRAME_SIZE, description="Side of the stored whole-hand frame, for `hand`.")
    folders: FolderRule = Field(
        "auto",
        description="With no labels table, which of a photo's folders name its identity. "
        "`auto` takes the one level that there is, and refuses to guess among several.",
    )
    pattern: Name | None = Field(
        None,
        description="Reads labels from the end of each path, as in `{subject}_{session}_{hand}_*.jpg`. "
        "`{identity}` names a palm; so does `{subject}`, with `{hand}` if there is one.",
    )
    per_palm: Annotated[int, Field(ge=1, le=100_000), WHOLE] | None = Field(
        None, description="In each folder, every this many photos, in the order of their names, are one palm."
    )
    table: Term | None = Field(
        None, description="The path of the labels table, where the source has several, or `none` to use none."
    )
    labels: Id | None = Field(
        None, description="A labels table as an upload of its own, used in place of any in the source."
    )
    trust_labels: bool = Field(
        False, description="The labels are right: do not check them against the pixels."
    )
    name: Name | None = None
    terms: list[Term] = Field([], max_length=20, description="Terms of use, which its models inherit.")
    collection: Collection | None = Field(
        None, description="Imports of one collection share their labels. By default, a new one."
    )

    @property
    def labels_by_path(self) -> bool:
        return bool(self.pattern or self.per_palm or self.folders != "auto")

    @model_validator(mode="after")
    def _every_field_counts(self) -> Self:
        if self.kind == "roi" and self.frame_size != FRAME_SIZE:
            raise ValueError("`frame_size` is for the kind `hand`: a ready crop has no frame")
        if sum((self.table not in (None, NO_TABLE), bool(self.labels), self.labels_by_path)) > 1:
            raise ValueError("Give one of `table`, `labels`, or `folders`, `pattern` and `per_palm`")
        if self.pattern:
            if not {"identity", "subject"} & {*PathPattern(self.pattern).fields} and not self.per_palm:
                raise ValueError("`pattern` needs {identity} or {subject}, or `per_palm` beside it")
            if self.folders != "auto":
                raise ValueError("`pattern` replaces `folders`. Name folders in it, as in {subject}/*.jpg")
        return self
