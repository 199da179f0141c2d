"""The two updates of a GAN step, with least-squares adversarial losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.methods.base import GanRecipe
from palmforge_models.networks.layers import to_unit
from palmforge_models.training.generator.families import Family, Networks
from palmforge_models.training.loop import Batch


class GeneratorLosses(nn.Module):
    """Leaves its images in the batch as `fake`, for the critic's update."""

    def __init__(
        self, recipe: GanRecipe, family: Family, networks: Networks, recognizer: nn.Module | None
    ) -> None:
        super().__init__()
        self.recipe, self.family = recipe, family
        self.generator, self.encoder, self.recognizer = networks.generator, networks.encoder, recognizer
        # Not a submodule: the critic's weights belong to the other update.
        self._judge, self._unlock_critic = networks.critic.forward, networks.critic.requires_grad_

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        condition, real = to_unit(batch["condition"]), to_unit(batch["image"])
        noise = self.family.draw_noise(batch["condition"])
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
        terms |= {name: loss(fake, real) for name, loss in self.family.losses.items()}
        if self.recognizer:
            twin = self.generator(condition, *self.family.draw_noise(batch["condition"]).values())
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
