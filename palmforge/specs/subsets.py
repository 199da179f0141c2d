"""Naming a part of a dataset."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from palmforge.specs.base import WHOLE, DatasetKey, Spec

Split = Literal["open-set-1:1", "open-set-1:3", "closed-set"]
Fold = Annotated[int, Field(ge=0, le=4), WHOLE]
Count = Annotated[int, Field(ge=1, le=100_000_000), WHOLE]


class Subset(Spec):
    """A part of a dataset. Every field that is given narrows it."""

    protocol: Split | None = Field(None, description="One side of this evaluation protocol's split.")
    part: Literal["train", "test"] = Field("train", description="Which side of the split.")
    fold: Fold | None = Field(None, description="The fold that `closed-set` tests on.")
    share: float | None = Field(None, gt=0, le=1, description="This share of the people.")
    identities: Count | None = Field(None, description="The identities numbered below this.")
    samples_per_identity: Count | None = Field(None, description="Each identity's first samples.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.protocol == "closed-set") != (self.fold is not None):
            raise ValueError("`fold` and the closed-set protocol go together")
        if self.part == "test" and self.protocol is None:
            raise ValueError("`part` needs a `protocol`")
        return self


class DatasetPart(Spec):
    dataset: DatasetKey
    subset: Subset | None = None
