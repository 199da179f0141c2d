"""Specs of evaluations and dataset reports."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from palmforge.specs.base import DatasetKey, ModelKey, Name, Spec
from palmforge.specs.subsets import DatasetPart, Fold, Split, Subset
from palmforge.specs.variation import Condition

COMPCODE = "compcode"
REPORT_LIMITS = {"identities": 5000, "samples_per_identity": 4}
Datasets = Annotated[list[DatasetKey | DatasetPart], Field(max_length=20)]


def _parts(
    one: str | None, several: Sequence[str | DatasetPart], subset: Subset | None = None
) -> list[DatasetPart]:
    """`subset` goes to those that have none of their own."""
    given = [
        DatasetPart(dataset=each) if isinstance(each, str) else each for each in ([one] if one else several)
    ]
    return [DatasetPart(dataset=part.dataset, subset=part.subset or subset) for part in given]


def _require_one_form(spec: Spec, name: str, required: bool = False) -> None:
    one, several = getattr(spec, name), getattr(spec, f"{name}s")
    if (one and several) or (required and not one and not several):
        raise ValueError(f"Give `{name}` or `{name}s`" + (", not both" if one else ""))


def _require_use(name: str, subset: Subset | None, parts: list[DatasetPart]) -> None:
    if subset and all(part.subset for part in parts):
        raise ValueError(f"`{name}` needs a dataset to narrow that has no subset of its own")


def condition_name(condition: Condition) -> str:
    """Its key in an evaluation's output, such as `phone` or `blur=1.5,noise=1`."""
    if isinstance(condition, str):
        return condition
    return ",".join(f"{effect}={strength:g}" for effect, strength in condition if strength)


class EvaluationSpec(Spec):
    """Verification and identification scores of a recogniser on labelled palms."""

    model: ModelKey = Field(description="A recogniser, or `compcode` for the classical matcher.")
    dataset: DatasetKey | None = Field(None, description="The palms to test on.")
    datasets: Datasets = Field([], description="The palms to test on. Several are pooled.")
    probes: Datasets = Field(
        [], description="Compare these with the other datasets, which are enrolled, and not with each other."
    )
    subset: Subset | None = None
    protocol: Literal["cross-dataset", Split] = Field(
        "cross-dataset",
        description="`cross-dataset` tests on everyone; the others on their split's test side.",
    )
    fold: Fold | None = Field(None, description="`closed-set`: test on this fold alone, not on all five.")
    enrol: Literal["all", "random"] = Field(
        "all",
        description="`random` enrols one image of each palm, as the papers do, and probes with the rest.",
    )
    shake: bool = Field(False, description="Turn, scale and shift each crop, as a looser cropper would.")
    conditions: list[Condition] = Field(
        [],
        max_length=16,
        description="Score again under each simulated capture: a preset, an effect or strengths.",
    )
    by: list[Name] = Field(
        [],
        max_length=8,
        description="Also score each value of these label columns, such as `hand` or `session`.",
    )
    calibrate: bool | None = Field(
        None,
        description="Record the thresholds with the model. By default, if they rest on more people.",
    )

    def enrolled_parts(self) -> list[DatasetPart]:
        return _parts(self.dataset, self.datasets, self.subset)

    def probe_parts(self) -> list[DatasetPart]:
        return _parts(None, self.probes, self.subset)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require_one_form(self, "dataset", required=True)
        _require_use("subset", self.subset, _parts(self.dataset, self.datasets) + _parts(None, self.probes))
        closed = self.protocol == "closed-set"
        if self.fold is not None and not closed:
            raise ValueError("`fold` needs the closed-set protocol")
        if closed and self.probes:
            raise ValueError("`probes` cannot go with the closed-set protocol, whose folds are the probes")
        if closed and self.enrol == "random" and self.fold is None:
            raise ValueError("Under the closed-set protocol, enrolling at random needs a `fold`")
        if self.subset and self.subset.protocol:
            raise ValueError("Give an evaluation's `protocol` beside `subset`, not inside it")
        parts = self.enrolled_parts() + self.probe_parts()
        if self.protocol != "cross-dataset" and any(part.subset and part.subset.protocol for part in parts):
            raise ValueError("Give a `protocol` to the evaluation or to its datasets' subsets, not to both")
        names = [condition_name(condition) for condition in self.conditions]
        if "" in names:
            raise ValueError("A condition needs a strength above 0")
        for what, items in (("dataset", parts), ("condition", names), ("column", self.by)):
            if len(set(items)) < len(items):
                raise ValueError(f"A {what} is given twice")
        return self


class ReportSpec(Spec):
    """A verdict on a dataset: how distinct, consistent, varied and realistic it is, and what it leaks."""

    dataset: DatasetKey | None = Field(None, description="The dataset to judge.")
    datasets: Datasets = Field([], description="Several, to judge as one.")
    model: ModelKey = Field("starter-recognizer", description="The recogniser that judges likeness.")
    reference: DatasetKey | None = Field(None, description="Real palms to compare with.")
    references: Datasets = Field(
        [], description="Real palms to compare with. By default, the figures that ship with the starter."
    )
    reference_subset: Subset | None = None
    training_dataset: DatasetKey | None = Field(None, description="The generator's real training palms.")
    training_datasets: Datasets = Field(
        [], description="The generator's real training palms, for leakage. By default, from its record."
    )

    def examined_parts(self) -> list[DatasetPart]:
        return _parts(self.dataset, self.datasets)

    def reference_parts(self) -> list[DatasetPart]:
        return _parts(self.reference, self.references, self.reference_subset)

    def training_parts(self) -> list[DatasetPart]:
        return _parts(self.training_dataset, self.training_datasets)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for name in ("dataset", "reference", "training_dataset"):
            _require_one_form(self, name, required=name == "dataset")
        _require_use("reference_subset", self.reference_subset, _parts(self.reference, self.references))
        for parts in (self.examined_parts(), self.reference_parts(), self.training_parts()):
            if len({part.dataset for part in parts}) < len(parts):
                raise ValueError("A dataset is given twice")
            for name, most in REPORT_LIMITS.items():
                if any((getattr(part.subset, name, None) or 0) > most for part in parts):
                    raise ValueError(f"A report takes `{name}` of at most {most:,}")
        return self
