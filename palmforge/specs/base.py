"""The base classes and field types of job specs."""

import secrets
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from palmforge.errors import InvalidRequestError, explain

ID_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"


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


class Spec(BaseModel):
    """A job's input. Unknown fields are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidRequestError(explain(error.errors())) from None


class SeededSpec(Spec):
    seed: Seed = Field(
        default_factory=lambda: secrets.randbits(48), description="Drawn at random when left out."
    )
