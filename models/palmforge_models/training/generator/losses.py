"""The two updates of a GAN step, with least-squares adversarial losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.methods.base import GanRecipe
from palmforge_models.networks.cadain import CadainGenerator, ResnetEncoder
from palmforge_models.networks.layers import LATENT_SIZE, high_pass, to_bytes, to_unit
from palmforge_models.networks.light import LightCritic, LightEncoder, LightGenerator
from palmforge_models.networks.pix2pix import PatchGan, Pix2PixGenerator
from palmforge_models.training.config import GeneratorConfig
from palmforge_models.training.loop import Batch

_DETAIL_WEIGHT = 6


def build_networks(
    recipe: GanRecipe, config: GeneratorConfig, condition_channels: int
) -> tuple[nn.Module, nn.Module | None, nn.Module]:
    """The generator, its encoder if it takes a latent, and the critic."""
    size, channels, width = config.size, config.channels, config.width
    shape = (size, condition_channels, channels)
    match recipe.network:
        case "light":
            return LightGenerator(*shape), LightEncoder(size, channels), LightCritic(size, channels)
        case "pix2pix":
            return Pix2PixGenerator(*shape, width), None, PatchGan(condition_channels, channels, width)
        case "cadain":
            return (
                CadainGenerator(*shape, width),
                ResnetEncoder(size, channels, width),
                PatchGan(0, channels, width),
            )


def noise_inputs(recipe: GanRecipe, conditions: Tensor) -> dict[str, Tensor]:
    """Fresh values for what the generator takes after its (n, y, x, channels) conditions."""
    count, size = conditions.shape[:2]
    shapes = {"latent": (count, LATENT_SIZE), "noise": (count, 1, size, size // 2)}
    names = {"light": ["latent"], "pix2pix": [], "cadain": ["latent", "noise"]}[recipe.network]
    return {name: torch.randn(shapes[name], device=conditions.device) for name in names}


class DeployedGenerator(nn.Module):
    """Bytes in, bytes out. It maps a standard normal latent onto the spread that real images encode to."""

    mean: Tensor
    root: Tensor

    def __init__(self, generator: nn.Module, mean: Tensor, root: Tensor) -> None:
        super().__init__()
        self.generator = generator
        self.register_buffer("mean", mean)
        self.register_buffer("root", root)

    def forward(self, condition: Tensor, *noise: Tensor) -> Tensor:
        if noise:
            noise = (self.mean + noise[0].clamp(-2, 2) @ self.root, *noise[1:])
        return to_bytes(self.generator(to_unit(condition), *noise))


class GeneratorLosses(nn.Module):
    """Leaves its images in the batch as `fake`, for the critic's update."""

    def __init__(
        self,
        recipe: GanRecipe,
        generator: nn.Module,
        encoder: nn.Module | None,
        critic: nn.Module,
        recognizer: nn.Module | None,
    ) -> None:
        super().__init__()
        self.recipe, self.generator, self.encoder, self.recognizer = recipe, generator, encoder, recognizer
        self._judge = critic.forward  # Not a submodule: the critic's weights belong to the other update.
        self._unlock_critic = critic.requires_grad_

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        condition, real = to_unit(batch["condition"]), to_unit(batch["image"])
        noise = noise_inputs(self.recipe, batch["condition"])
        terms = {}
        if self.encoder:
            mean, log_variance = self.encoder(real).float().chunk(2, dim=1)
            noise["latent"] = mean + noise["latent"] * (log_variance / 2).exp()
            divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1).mean() / 2
            terms["kl"] = self.recipe.kl * divergence
        fake = self.generator(condition, *noise.values())
        batch["fake"] = fake.detach()

        self._unlock_critic(False)
        terms["gan"] = (self._judge(condition, fake).float() - 1).square().mean()
        self._unlock_critic(True)
        terms["l1"] = self.recipe.l1 * functional.l1_loss(fake, real)
        if self.recipe.network == "light":
            terms["detail"] = _DETAIL_WEIGHT * high_pass(fake - real).abs().mean()
        if self.recognizer:
            twin = self.generator(condition, *noise_inputs(self.recipe, batch["condition"]).values())
            first, second = self.recognizer(torch.cat([fake, twin])).float().chunk(2)
            terms["identity"] = (
                self.recipe.identity * (1 - functional.cosine_similarity(first, second)).mean()
            )
        return terms


class CriticLosses(nn.Module):
    def __init__(self, critic: nn.Module) -> None:
        super().__init__()
        self.critic = critic

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        condition, images = to_unit(batch["condition"]), torch.cat([to_unit(batch["image"]), batch["fake"]])
        real, fake = self.critic(torch.cat([condition, condition]), images).float().chunk(2)
        return {"critic": ((real - 1).square().mean() + fake.square().mean()) / 2}
