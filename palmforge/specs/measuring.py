"""Specs of evaluations and dataset reports."""

from typing import Literal, Self

from pydantic import Field, model_validator

from palmforge.specs.base import Id, Spec
from palmforge.specs.subsets import Fold, Split, Subset

COMPCODE = "compcode"


class EvaluationSpec(Spec):
    """Verification and identification scores of a recogniser on labelled palms."""

    model: Id = Field(description="A recogniser's id, or `compcode` for the classical matcher.")
    dataset: Id
    subset: Subset | None = None
    protocol: Literal["cross-dataset", Split] = Field(
        "cross-dataset",
        description="`cross-dataset` tests on everyone; the others on their split's test side.",
    )
    fold: Fold | None = Field(None, description="`closed-set`: test on this fold alone, not on all five.")
    shake: bool = Field(False, description="Turn, scale and shift each crop, as a looser cropper would.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.fold is not None and self.protocol != "closed-set":
            raise ValueError("`fold` needs the closed-set protocol")
        if self.subset and self.subset.protocol:
            raise ValueError("Give an evaluation's `protocol` beside `subset`, not inside it")
        return self


class ReportSpec(Spec):
    """How distinct, consistent, varied and realistic a dataset is, and what it leaks."""

    dataset: Id
    model: Id = Field("starter-recognizer", description="The recogniser that judges likeness.")
    reference: Id | None = Field(
        None, description="Real palms, for FID and KID. Leakage needs people whom the generator never saw."
    )
    reference_subset: Subset | None = None
    training_dataset: Id | None = Field(
        None, description="The generator's real training palms, for leakage. By default, from its record."
    )
