"""Default schedules. This module needs no torch."""

from typing import Any, Literal, NamedTuple

from palmforge_models.methods.base import Training

_DEBUG = {"steps": 6, "batch_size": 4}


class Backbone(NamedTuple):
    network: str
    """Its class, within `palmforge_models.networks`."""
    loss: Literal["centres", "windows", "aligned cells"]
    optimizer: Literal["muon", "adamw", "sgd"]
    learning_rate: float
    fine_tuning_rate: float
    steps: int
    batch_size: int
    margin: float = 0.5
    scale: float = 48


# The first three take minutes on a CPU. The others are the papers', and want a GPU.
BACKBONES = {
    "aligned": Backbone("aligned:AlignedGrid", "aligned cells", "muon", 8e-3, 2e-3, 3000, 32, 0.06, 16),
    "dense": Backbone("palm_nets:DenseGrid", "windows", "adamw", 8e-3, 3e-3, 2000, 64, 0.06, 24),
    "small": Backbone("palm_nets:SmallNet", "centres", "adamw", 5e-3, 1e-3, 4000, 64),
    "mobilefacenet": Backbone("backbones:MobileFaceNet", "centres", "sgd", 0.1, 0.01, 40_000, 128),
    "resnet50": Backbone("backbones:ResNet50", "centres", "sgd", 0.1, 0.01, 40_000, 128),
}
DEFAULT_BACKBONE = "aligned"
MOST_REAL_SHARE = 0.5


class Paper(NamedTuple):
    """How a paper trains its recogniser on synthetic palms. Both use 0.01, and no cutout, on real ones."""

    learning_rate: float
    border_cutout: float


PAPERS = {"rpg-paper": Paper(0.01, 0), "canny2palm-paper": Paper(0.1, 0.5)}
PAPER_NETWORK = {"backbone": "mobilefacenet", "size": 224}


def generator_preset(
    preset: str, recipe: Training, palms: int, batch_size: int | None, fine_tuning: bool
) -> dict[str, Any]:
    steps = recipe.steps // 4 if fine_tuning else recipe.steps
    standard = {
        "steps": min(steps, recipe.most_steps(palms, batch_size or recipe.batch_size)),
        "batch_size": recipe.batch_size,
        "learning_rate": recipe.learning_rate,
        "identity_weight": recipe.identity,
        "width": recipe.width,
    }
    return standard | _DEBUG | {"width": recipe.width and 4} if preset == "debug" else standard


def recognizer_preset(preset: str, backbone: str, fine_tuning: bool) -> dict[str, Any]:
    recipe = BACKBONES[backbone]
    return {
        "steps": recipe.steps // 8 if fine_tuning else recipe.steps,
        "batch_size": recipe.batch_size,
        "learning_rate": recipe.fine_tuning_rate if fine_tuning else recipe.learning_rate,
        "margin": recipe.margin,
        "scale": recipe.scale,
    } | (_DEBUG if preset == "debug" else {})


def real_share(real_palms: int, all_palms: int) -> float:
    """More than their number's worth, but not so much that a few palms are learnt by heart."""
    return min(MOST_REAL_SHARE, max(0.01, round((real_palms / all_palms) ** 0.5, 2)))


def paper_schedule(paper: Paper, images: int, batch_size: int, pre_training: bool) -> dict[str, Any]:
    """25 epochs on synthetic palms and 50 on real ones, which only RPG-Palm states."""
    return {
        "steps": max(1, (25 if pre_training else 50) * images // batch_size),
        "batch_size": batch_size,
        "learning_rate": paper.learning_rate if pre_training else 0.01,
        "border_cutout": paper.border_cutout if pre_training else 0,
        "augmentation": {"pose": 0.5, "light": 1.0, "blur": 0.5},
    }
