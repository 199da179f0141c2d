"""Default schedules. This module needs no torch."""

from typing import Any, Literal, NamedTuple

from palmforge_models.methods.base import Training

Preset = Literal["standard", "debug"]
_DEBUG = {"steps": 6, "batch_size": 4}


class BackboneRecipe(NamedTuple):
    optimizer: Literal["adamw", "sgd"]
    learning_rate: float
    fine_tuning_rate: float
    steps: int
    batch_size: int
    margin: float
    scale: float


# The first two take minutes on a CPU. The others are the papers', and want a GPU.
BACKBONES = {
    "small": BackboneRecipe("adamw", 5e-3, 1e-3, steps=4000, batch_size=64, margin=0.5, scale=48),
    "dense": BackboneRecipe("adamw", 8e-3, 3e-3, steps=2000, batch_size=64, margin=0.06, scale=24),
    "mobilefacenet": BackboneRecipe("sgd", 0.1, 0.01, steps=40_000, batch_size=128, margin=0.5, scale=48),
    "resnet50": BackboneRecipe("sgd", 0.1, 0.01, steps=40_000, batch_size=128, margin=0.5, scale=48),
}


def generator_preset(
    preset: Preset, recipe: Training, palms: int, batch_size: int | None, fine_tuning: bool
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


def recognizer_preset(preset: Preset, backbone: str, fine_tuning: bool) -> dict[str, Any]:
    recipe = BACKBONES[backbone]
    return {
        "steps": recipe.steps // 8 if fine_tuning else recipe.steps,
        "batch_size": recipe.batch_size,
        "learning_rate": recipe.fine_tuning_rate if fine_tuning else recipe.learning_rate,
        "margin": recipe.margin,
        "scale": recipe.scale,
    } | (_DEBUG if preset == "debug" else {})
