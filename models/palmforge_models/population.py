"""How a generator's training palms vary, in a few numbers that describe nobody. It is part of the card."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from palmforge_models.capture.strengths import KIOSK_SPREAD, Spread
from palmforge_models.hand_shapes.model import HandModel

Level = Annotated[float, Field(ge=0, le=255)]


class Population(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    tones: list[tuple[Level, Level, Level]] = Field(
        [], max_length=32, description="The RGB of palms, at even quantiles from darkest to lightest."
    )
    captures: Spread = Field(KIOSK_SPREAD, description="How captures of one palm differ: the `kiosk` preset.")
    hands: HandModel | None = Field(None, description="Whole hands: their shapes, gestures and backgrounds.")

    def tone(self, quantile: float) -> np.ndarray:
        knots = np.linspace(0, 1, len(self.tones))
        return np.array([np.interp(quantile, knots, levels) for levels in zip(*self.tones, strict=True)])
