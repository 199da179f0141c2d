"""The body of a study."""

from typing import Literal, Self

from pydantic import Field, model_validator

from palmforge.specs.base import DatasetKey, ModelKey, Name, SeededSpec
from palmforge.specs.measuring import condition_name
from palmforge.specs.variation import Condition

MINUTES = 30


class StudySpec(SeededSpec):
    """Does synthetic data help on these palms, and how much should be made? It keeps the best recogniser."""

    dataset: DatasetKey | None = Field(None, description="An import of labelled palms.")
    datasets: list[DatasetKey] = Field([], max_length=20, description="Imports of labelled palms.")
    test_datasets: list[DatasetKey] = Field(
        [], max_length=20, description="Imports of other people to test on. By default half are held back."
    )
    minutes: float | None = Field(
        None, ge=1, le=1440, description=f"The time to spend, by default {MINUTES}. Queueing does not count."
    )
    generator: ModelKey | None = Field(
        None,
        description="A generator of any method, such as `starter-diffusion`, whose terms the model then "
        "inherits. By default a `diffusion` model is trained on the palms.",
    )
    condition: Condition = Field(
        "phone", description="The simulated capture under which models are compared."
    )
    preset: Literal["standard", "debug"] = Field(
        "standard", description="`debug` goes through every stage, and learns next to nothing."
    )
    name: Name | None = Field(None, description="A label for the best recogniser.")

    @property
    def imports(self) -> list[str]:
        return [self.dataset] if self.dataset else self.datasets

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.dataset) == bool(self.datasets):
            raise ValueError("Give `dataset` or `datasets`" + ", not both" * bool(self.dataset))
        if len({*self.imports, *self.test_datasets}) < len(self.imports) + len(self.test_datasets):
            raise ValueError("A dataset is given twice")
        if not condition_name(self.condition):
            raise ValueError("A condition needs a strength above 0")
        if self.preset == "debug" and self.minutes:
            raise ValueError("`minutes` does not apply to the `debug` preset")
        return self
