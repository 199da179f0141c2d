"""How captures of one palm differ, as specs name it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class EffectStrengths(BaseModel):
    """0 leaves an effect out, and 1 is the `phone` preset's."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    pose: float = Field(0, ge=0, le=2, description="Turn, scale, shift and perspective.")
    bend: float = Field(0, ge=0, le=2, description="The bending of skin.")
    light: float = Field(0, ge=0, le=2, description="Exposure, uneven light and tint.")
    shadow: float = Field(0, ge=0, le=2, description="Shadows and glare.")
    blur: float = Field(0, ge=0, le=2, description="Defocus and motion.")
    distance: float = Field(0, ge=0, le=2, description="The loss of resolution.")
    noise: float = Field(0, ge=0, le=2, description="Dim light, with its noise and compression.")


Variation = Literal["kiosk", "phone"] | EffectStrengths
Condition = Variation | Literal["pose", "bend", "light", "shadow", "blur", "distance", "noise"]


def plain(condition: Condition) -> str | dict[str, float]:
    """As the capture model takes it."""
    return condition if isinstance(condition, str) else condition.model_dump()
