"""A model is a folder: a card that says how to use it, a graph, and optional companions."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from palmforge_models.errors import InputError
from palmforge_models.population import Population

CARD = "model.json"
GRAPH = "model.onnx"
INT8_GRAPH = "model.int8.onnx"
FP16_GRAPH = "model.fp16.onnx"
WEIGHTS = "model.safetensors"
LINEAGE = "lineage.json"
DEPLOYMENT = "deployment.json"
LEARNT_PALMS = "palms.jpg"
DONORS = "donors.npz"
# Everything else in the folder, the donor textures above all, stays out of downloads.
PUBLIC_FILES = (CARD, GRAPH, INT8_GRAPH, FP16_GRAPH, WEIGHTS, DEPLOYMENT, LEARNT_PALMS)

Region = Literal["roi", "hand"]
Recipe = Literal["default", "paper"]


class ModelCard(BaseModel):
    """What travels with the weights."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format_version: Literal[1] = 1
    kind: Literal["generator", "recognizer"]
    size: int = Field(ge=32, le=1024, description="Side of the square images, in pixels.")
    channels: Literal[1, 3] = Field(description="1 for grey, 3 for RGB.")
    region: Region = Field("roi", description="Palm crops (`roi`) or whole normalised hands (`hand`).")
    terms: list[str] = Field([], description="Terms of use, inherited from the training data.")
    method: str | None = Field(None, description="Generators: the method whose conditions it paints.")
    recipe: Recipe | None = Field(None, description="Generators: how it was trained.")
    contrast: float = Field(
        1.0, gt=0, le=100, description="Generators: makes drawn conditions as dense as the real ones."
    )
    real_donors: int = Field(0, ge=0, description="Generators: real palms whose texture the model holds.")
    backgrounds: int = Field(0, ge=0, description="Generators: real hand outlines that the model holds.")
    learnt_palms: int = Field(0, ge=0, le=500, description="Generators: palms of nobody that it draws on.")
    population: Population | None = Field(None, description="Generators: how its training palms vary.")
    backbone: str | None = Field(None, description="Recognisers: the network.")
    embedding_size: int | None = Field(None, ge=1, description="Recognisers: length of an embedding.")
    training: dict[str, str | int | float | bool | None] = Field({}, description="The training settings.")

    @property
    def holds_real_textures(self) -> bool:
        return bool(self.real_donors or self.backgrounds)

    def write(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_card(folder: Path) -> ModelCard:
    """A downloaded copy has no donor file, so it holds no real textures whatever its card says."""
    try:
        card = ModelCard.model_validate_json((folder / CARD).read_bytes())
    except FileNotFoundError:
        raise InputError(f"The model has no {CARD}.") from None
    except ValidationError as error:
        causes = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError(f"{CARD} is not a valid model card: {causes}") from None
    return (
        card if (folder / DONORS).exists() else card.model_copy(update={"real_donors": 0, "backgrounds": 0})
    )
