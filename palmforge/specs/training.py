"""Specs of training jobs. What is left out is filled in from the preset and the data."""

from typing import Annotated, Literal

from pydantic import Field

from palmforge.specs.base import WHOLE, DatasetKey, Id, ModelKey, Name, SeededSpec
from palmforge.specs.subsets import DatasetPart, Subset
from palmforge.specs.variation import Variation


class TrainingSpec(SeededSpec):
    name: Name | None = Field(None, description="A label for the model.")
    preset: Literal["standard", "debug"] = Field(
        "standard", description="`debug` takes seconds and learns next to nothing."
    )
    steps: Annotated[int, Field(ge=1, le=10_000_000), WHOLE] | None = None
    batch_size: Annotated[int, Field(ge=2, le=4096), WHOLE] | None = Field(None, description="Over all GPUs.")
    learning_rate: float | None = Field(None, gt=0)
    channels: Literal[1, 3] | None = Field(None, description="1 for grey, 3 for colour.")
    region: Literal["roi", "hand"] | None = Field(None, description="Palm crops or whole hands.")
    mixed_precision: bool = Field(True, description="bfloat16, where the hardware has it.")
    processes: Annotated[int, Field(ge=1, le=16), WHOLE] | None = Field(
        None, description="Data-parallel processes. By default one for each GPU, or one on a CPU."
    )
    checkpoint_seconds: float = Field(60, ge=0.1, le=3600, description="The time between checkpoints.")


class GeneratorTrainingSpec(TrainingSpec):
    """A generator, trained on real palms."""

    dataset: DatasetKey | None = Field(None, description="An imported dataset.")
    subset: Subset | None = Field(None, description="The part of `dataset` to use.")
    datasets: list[DatasetKey | DatasetPart] = Field([], max_length=32, description="Or several imports.")
    model: ModelKey | None = Field(None, description="A generator to fine-tune, instead of starting afresh.")
    method: Id | None = Field(None, description="`diffusion` (the default), `canny2palm` or `rpg`.")
    recipe: Literal["default", "paper"] | None = Field(None, description="Ours, the default, or the paper's.")
    skin: ModelKey | None = Field(
        None, description="Default `rpg` and `canny2palm`: a `diffusion` model, instead of training one too."
    )
    size: Literal[128, 256] | None = Field(None, description="Side of the images, in pixels.")
    width: Annotated[int, Field(ge=4, le=128), WHOLE] | None = Field(
        None, description="`paper` recipes: channels of the first layer. The papers use 64."
    )
    identity_weight: float | None = Field(
        None,
        ge=0,
        le=1000,
        description="`rpg`, `paper` recipe: the weight of the identity loss, by default 5.",
    )
    recognizer: ModelKey | None = Field(
        None, description="The identity loss's recogniser. By default one is trained on the same palms."
    )
    keep_donors: bool = Field(
        True, description="`canny2palm`: keep real textures, privately, for `real` donors and backgrounds."
    )


class RecognizerTrainingSpec(TrainingSpec):
    """An ArcFace recogniser, trained on any mix of real and synthetic datasets."""

    datasets: list[DatasetKey | DatasetPart] = Field(min_length=1, max_length=32)
    model: ModelKey | None = Field(
        None, description="A recogniser to fine-tune, instead of starting from scratch."
    )
    preset: Literal["standard", "debug", "rpg-paper", "canny2palm-paper"] = Field(  # type: ignore[assignment]
        "standard", description="`debug` takes seconds. The others are each paper's network and schedule."
    )
    backbone: Id | None = Field(None, description="The network. By default `aligned`, or that of `model`.")
    augmentation: Variation | None = Field(
        None,
        description="How images are captured again: `phone` (the default), `kiosk` or strengths.",
    )
    size: Literal[64, 112, 128, 224, 256] | None = Field(
        None, description="Side of the input, by default 128."
    )
    margin: float | None = Field(None, ge=0, le=1, description="ArcFace's angular margin.")
    scale: float | None = Field(None, gt=0, le=256, description="ArcFace's scale.")
    real_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The real share of each batch, in a mix. By default it follows their sizes.",
    )
    border_cutout: float | None = Field(
        None, ge=0, le=1, description="The share of images that lose up to a quarter from each border."
    )
    whiten_on_real: bool = Field(
        False, description="Better with no synthetic data, but the model then shows which real palms it saw."
    )
