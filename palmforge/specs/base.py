"""The base classes and field types of job specs."""

import secrets
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo

from palmforge.errors import InvalidRequestError, explain

ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
Noun = Literal["dataset", "model"]
# Gives the id of what a user's word stands for.
Resolve = Callable[[Noun, str], str]


def _refuse_lookalikes(value: Any) -> Any:
    if isinstance(value, bool | str):
        raise ValueError("Input should be a whole number")
    return value


# Place it after the bounds, or they are lost from the JSON schema.
WHOLE = BeforeValidator(_refuse_lookalikes)

Id = Annotated[str, Field(pattern=ID_PATTERN)]
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
# JavaScript loses digits past 2^53.
Seed = Annotated[int, Field(ge=0, le=2**53 - 1), WHOLE]


def _resolving(noun: Noun) -> BeforeValidator:
    def resolve(value: Any, info: ValidationInfo) -> Any:
        return info.context(noun, value) if info.context and value and isinstance(value, str) else value

    return BeforeValidator(resolve)


# An id or a name. Admission turns it into the id.
DatasetKey = Annotated[Name, Field(json_schema_extra={"x-refers-to": "dataset"}), _resolving("dataset")]
ModelKey = Annotated[Name, Field(json_schema_extra={"x-refers-to": "model"}), _resolving("model")]


class Spec(BaseModel):
    """A job's input. Unknown fields are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, fields: Mapping[str, Any], resolve: Resolve | None = None) -> Self:
        """`resolve` replaces every `DatasetKey` and `ModelKey`, however deep."""
        try:
            return cls.model_validate(fields, context=resolve and cache(resolve))
        except ValidationError as error:
            raise InvalidRequestError(explain(error.errors())) from None

    def given(self) -> dict[str, Any]:
        """The fields that were set, as JSON values."""
        return self.model_dump(mode="json", exclude_unset=True)


class SeededSpec(Spec):
    seed: Seed = Field(
        default_factory=lambda: secrets.randbits(48), description="Drawn at random when left out."
    )
