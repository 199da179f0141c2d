"""Specs of synthesis jobs and their previews."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from palmforge.specs.base import WHOLE, DatasetKey, Id, ModelKey, Name, SeededSpec
from palmforge.specs.variation import Variation

MAX_SHARD_SIZE = 100_000
Identities = Annotated[int, Field(ge=1, le=10_000_000), WHOLE]
SamplesPerIdentity = Annotated[int, Field(ge=1, le=10_000), WHOLE]
ShardSize = Annotated[int, Field(ge=1, le=MAX_SHARD_SIZE), WHOLE]


class SynthesisSpec(SeededSpec):
    """A labelled dataset of synthetic palms."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"method": "canny2palm", "identities": 10, "samples_per_identity": 5}]
        }
    )

    method: Id = Field("diffusion", description="`diffusion`, `canny2palm`, `rpg` or `bezier`.")
    identities: Identities
    samples_per_identity: SamplesPerIdentity
    model: ModelKey | None = Field(None, description="A generator. By default, the method's starter.")
    variation: Variation = Field(
        "kiosk", description="How captures of one palm differ: `kiosk`, `phone`, or each effect's strength."
    )
    extend: DatasetKey | None = Field(
        None, description="A synthetic dataset of fewer identities, whose settings and shards are taken over."
    )
    shard_size: ShardSize | None = Field(
        None, description="Samples a shard. By default 1,000 to 10,000, by the samples an identity."
    )
    image_format: Literal["jpg", "png"] = "jpg"
    options: dict[str, Any] = Field({}, description="The method's own options.")
    name: Name | None = Field(None, description="A label for the dataset.")

    @property
    def images(self) -> int:
        return self.identities * self.samples_per_identity


class PreviewSpec(SynthesisSpec):
    """A synthesis spec whose counts may be left out. The sheet shows its first identities and samples."""

    identities: Identities = 6
    samples_per_identity: SamplesPerIdentity = 6
