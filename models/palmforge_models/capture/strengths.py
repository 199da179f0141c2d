"""How much captures of one palm differ. This module needs no image library."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field

EFFECTS = ("pose", "bend", "light", "shadow", "blur", "distance", "noise")


class Strengths(BaseModel):
    """0 leaves an effect out, and 1 is a phone held in the hand, in whatever light there is."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    pose: float = Field(0, ge=0, le=2)
    bend: float = Field(0, ge=0, le=2)
    light: float = Field(0, ge=0, le=2)
    shadow: float = Field(0, ge=0, le=2)
    blur: float = Field(0, ge=0, le=2)
    distance: float = Field(0, ge=0, le=2)
    noise: float = Field(0, ge=0, le=2)
    share: float = Field(
        0.4, ge=0, le=1, description="The share of captures that each of the last four hits."
    )


KIOSK = Strengths(pose=0.35, bend=0.35, light=0.7)
PHONE = Strengths(**dict.fromkeys(EFFECTS, 1.0))


def strengths_of(variation: str | Mapping[str, float], kiosk: Strengths | None = None) -> Strengths:
    """From a preset, one effect's name, or strengths. `kiosk` is that preset as fitted to real captures."""
    if not isinstance(variation, str):
        return Strengths(**variation)
    if variation in EFFECTS:
        return Strengths(**{variation: 1.0}, share=1)
    return {"kiosk": kiosk or KIOSK, "phone": PHONE}[variation]
