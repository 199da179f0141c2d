"""How much captures of one palm differ. This module needs no image library."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field

EFFECTS = ("pose", "bend", "light", "shadow", "blur", "distance", "noise")


class Spread(BaseModel):
    """Standard deviations of pose, bend and light. Lengths are in palm sides, and the defaults a phone's."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    turn: float = Field(3.6, ge=0, le=15, description="In degrees.")
    scale: float = Field(0.036, ge=0, le=0.15)
    shift: float = Field(0.023, ge=0, le=0.15)
    stretch: float = Field(0.02, ge=0, le=0.08)
    tilt: float = Field(0.07, ge=0, le=0.1)
    bend: float = Field(0.009, ge=0, le=0.03)
    exposure: float = Field(0.15, ge=0, le=0.5)
    shading: float = Field(0.05, ge=0, le=0.15)


KIOSK_SPREAD = Spread(turn=0.8, scale=0.01, shift=0.014, stretch=0.008, tilt=0.01, bend=0.004, shading=0.02)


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
    spread: Spread = Spread()


PHONE = Strengths.model_validate(dict.fromkeys(EFFECTS, 1))


def strengths_of(variation: str | Mapping[str, float], kiosk: Spread = KIOSK_SPREAD) -> Strengths:
    """From a preset, one effect's name, or strengths. `kiosk` may be fitted to real captures."""
    if not isinstance(variation, str):
        return Strengths.model_validate(variation)
    if variation in EFFECTS:
        return Strengths.model_validate({variation: 1, "share": 1})
    return {"kiosk": Strengths(pose=1, bend=1, light=1, spread=kiosk), "phone": PHONE}[variation]


KIOSK = strengths_of("kiosk")
