"""A population of hands, as a mean and a spread for each trait. Model cards hold it, so it is public.

The defaults are a generic adult hand, in round numbers. Lengths are in millimetres, on a hand scaled to fill
the frame, and angles in degrees, clockwise. Light and colour are natural logarithms, of levels or of ratios.
"""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, ConfigDict, Field


class Trait(NamedTuple):
    mean: Annotated[float, Field(ge=-200, le=200)]
    spread: Annotated[float, Field(ge=0, le=100)]


class Traits(BaseModel):
    """A group of traits, each of which varies on its own."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Shape(Traits):
    """What stays the same in every photo of a hand."""

    length: Trait = Trait(80, 4)  # Of the middle finger, from its root. The next four are added to it.
    index_length: Trait = Trait(-10, 2)
    ring_length: Trait = Trait(-6, 2)
    little_length: Trait = Trait(-22, 3)
    thumb_length: Trait = Trait(-22, 3)
    width: Trait = Trait(19, 1)  # Of the middle finger, at its root.
    taper: Trait = Trait(0.2, 0.04)  # The share of that width that is gone at the tip.
    joints: Trait = Trait(0.04, 0.025)  # How much they bulge.
    index_bend: Trait = Trait(2, 3)
    little_bend: Trait = Trait(-4, 4)
    webs: Trait = Trait(10, 1.2)  # From the knuckles up to the fingers' roots.
    thumb_width: Trait = Trait(24, 1.5)
    thumb_x: Trait = Trait(46, 3)  # Its knuckle, from the frame's top left corner.
    thumb_y: Trait = Trait(150, 4)
    thumb_edge: Trait = Trait(58, 1.5)  # The palm's two sides.
    little_edge: Trait = Trait(147, 2)
    wrist_x: Trait = Trait(104, 4)


class Gesture(Traits):
    lean: Trait = Trait(0, 3)  # Of the middle finger.
    fan: Trait = Trait(6, 3)  # Between neighbouring fingers. The next three are added to it.
    index_gap: Trait = Trait(0, 2)
    ring_gap: Trait = Trait(-2, 2)
    little_gap: Trait = Trait(2, 3)
    thumb: Trait = Trait(-36, 7)
    thumb_bend: Trait = Trait(-10, 8)


class Skin(Traits):
    tone: Trait = Trait(5.0, 0.16)
    warmth: Trait = Trait(0.5, 0.05)  # Red against blue.
    green: Trait = Trait(-0.08, 0.012)  # Against the two.
    slope_x: Trait = Trait(0, 0.1)  # Across the frame.
    slope_y: Trait = Trait(0, 0.1)
    vignette: Trait = Trait(-0.1, 0.08)
    rim: Trait = Trait(-0.6, 0.08)  # Where the skin turns away from the camera.
    rim_x: Trait = Trait(0, 0.08)
    rim_y: Trait = Trait(0, 0.08)


class Backdrop(Traits):
    """The traits of `Skin` again. Here the rim is the hand's shadow."""

    tone: Trait = Trait(3.6, 0.25)
    warmth: Trait = Trait(0, 0.02)
    green: Trait = Trait(0, 0.004)
    slope_x: Trait = Trait(0, 0.1)
    slope_y: Trait = Trait(0, 0.1)
    vignette: Trait = Trait(-0.2, 0.1)
    rim: Trait = Trait(-0.4, 0.08)
    rim_x: Trait = Trait(0, 0.08)
    rim_y: Trait = Trait(0, 0.08)


class HandModel(BaseModel):
    """The hands that a whole-hand generator sets its palms in. It describes nobody."""

    model_config = Traits.model_config

    shape: Shape = Shape()
    gesture: Gesture = Gesture()
    skin: Skin = Skin()
    dark_backdrop: Backdrop = Backdrop()
    light_backdrop: Backdrop = Backdrop(
        tone=Trait(5.5, 0.04), slope_x=Trait(0, 0.04), slope_y=Trait(0, 0.04), vignette=Trait(0, 0.04)
    )
    light_share: float = Field(0.3, ge=0, le=1, description="Hands whose backdrop is lighter than they are.")
