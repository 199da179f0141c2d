"""What to train, and how a run reports. This module needs no torch."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from palmforge_models.card import ModelCard, Recipe, Region
from palmforge_models.sessions import Device

CHECKPOINT = "checkpoint.safetensors"
SHEET = "sheet.png"
MODEL = "model"


class Schedule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    steps: int
    batch_size: int
    """Over all processes together."""
    learning_rate: float | None = None
    """None takes the recipe's."""
    seed: int = 0
    mixed_precision: bool = True
    size: int = 128
    channels: Literal[1, 3] = 1
    region: Region = "roi"
    terms: list[str] = []
    start_from: Path | None = None
    """The folder of a model to fine-tune."""

    def settings(self) -> dict[str, str | int | float | bool | None]:
        """For the model's card, less what the card states itself and less local paths."""
        fields = self.model_dump(
            exclude={"kind", "size", "channels", "region", "terms", "recognizer", "skin", "start_from"}
        )
        return {
            name: json.dumps(value) if isinstance(value, dict) else value for name, value in fields.items()
        }


class GeneratorConfig(Schedule):
    kind: Literal["generator"] = "generator"
    method: str
    recipe: Recipe = "default"
    width: int = 64
    """Channels of the first layer in the paper recipes' networks."""
    identity_weight: float | None = None
    recognizer: Path | None = None
    """The model folder for the identity loss."""
    skin: Path | None = None
    """The folder of the diffusion model that gives the learnt palms."""
    keep_donors: bool = True

    def card(self) -> ModelCard:
        return ModelCard(
            kind="generator",
            method=self.method,
            recipe=self.recipe,
            size=self.size,
            channels=self.channels,
            region=self.region,
            terms=self.terms,
            training=self.settings(),
        )


class RecognizerConfig(Schedule):
    kind: Literal["recognizer"] = "recognizer"
    backbone: str = "small"
    margin: float
    scale: float
    real_share: float = 0.5
    border_cutout: float = 0
    whiten_on_real: bool = False
    augmentation: str | dict[str, float] = "phone"


class Run(BaseModel):
    """All that a training process needs. It keeps its checkpoint, sheet and finished model in `folder`."""

    config: GeneratorConfig | RecognizerConfig = Field(discriminator="kind")
    palms: Path
    folder: Path
    device: Device = "auto"
    threads: int | None = None
    processes: int | None = None
    checkpoint_seconds: float = 60


class Progress(BaseModel):
    stage: str = "training"
    step: int
    curves: list[dict[str, float]]
    new_checkpoint: bool = False
    new_sheet: bool = False
