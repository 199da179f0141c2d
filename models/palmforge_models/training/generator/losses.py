"""The two updates of a GAN step, with least-squares adversarial losses."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.methods.base import GanRecipe
from palmforge_models.networks.layers import to_unit
from palmforge_models.training.generator.families import Family, Networks
from palmforge_models.training.steps import Batch


class GeneratorLosses(nn.Module):
    """Leaves its images in the batch as `fake`, for the critic's update."""

    def __init__(
        self, recipe: GanRecipe, family: Family, networks: Networks, recognizer: nn.Module | None
    ) -> None:
        super().__init__()
        assert not (recognizer and recipe.paired), "the identity loss needs two paintings of a drawing"
        self.recipe, self.family = recipe, family
        self.generator, self.encoder, self.recognizer = networks.generator, networks.encoder, recognizer
        # Not a submodule: the critic's weights belong to the other update.
        self._judge, self._unlock_critic = networks.critic.forward, networks.critic.requires_grad_

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        # Unpaired, each of half as many drawings is painted twice, and the critic judges both paintings.
        copies = 1 if self.recipe.paired else 2
        shown = batch["condition"][: len(batch["condition"]) // copies]
        real, shown = to_unit(batch["image"][: len(shown)]), shown.repeat(copies, 1, 1, 1)
        condition, noise = to_unit(shown), self.family.draw_noise(shown)
        terms = {}
        if self.encoder:
            mean, log_variance = self.encoder(real).float().chunk(2, dim=1)
            own, others = noise["latent"].tensor_split([len(real)])
            noise["latent"] = torch.cat([mean + own * (log_variance / 2).exp(), others])
            divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1).mean() / 2
            terms["kl"] = self.recipe.kl * divergence
        painted = self.generator(condition, *noise.values())
        batch["fake"], batch["fake_condition"] = painted.detach(), condition
        fake = painted[: len(real)]

        self._unlock_critic(False)
        terms["gan"] = (
            copies * self.family.scales * (self._judge(condition, painted).float() - 1).square().mean()
        )
        self._unlock_critic(True)
        terms["l1"] = self.recipe.l1 * functional.l1_loss(fake, real)
        terms |= {name: loss(fake, real) for name, loss in self.family.losses.items()}
        if self.recognizer:  # RPG-Palm's Eq. 4
            first, second = self.recognizer(painted).float().chunk(2)
            terms["identity"] = (
                self.recipe.identity * (1 - functional.cosine_similarity(first, second)).mean()
            )
        return terms


class CriticLosses(nn.Module):
    def __init__(self, critic: nn.Module) -> None:
        super().__init__()
        self.critic = critic

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        conditions = torch.cat([to_unit(batch["condition"]), batch["fake_condition"]])
        scores = self.critic(conditions, torch.cat([to_unit(batch["image"]), batch["fake"]])).float()
        real, fake = scores.tensor_split([len(batch["image"])])
        return {"critic": ((real - 1).square().mean() + fake.square().mean()) / 2}
