"""ArcFace (Deng et al., 2019). Batches hold two images of each identity, side by side."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.layers import to_unit
from palmforge_models.networks.palm_nets import GRID
from palmforge_models.training.loop import Batch


def with_margin(cosines: Tensor, margin: float) -> Tensor:
    """cos(θ + m), which goes on falling where θ + m would pass π."""
    widened = torch.cos(cosines.clamp(-0.9999, 0.9999).acos() + margin)
    return torch.where(cosines > -math.cos(margin), widened, cosines + math.cos(margin) - 1)


class ArcFace(nn.Module):
    """Each identity has a learnt centre."""

    def __init__(self, backbone: nn.Module, centres: Tensor, margin: float, scale: float) -> None:
        super().__init__()
        self.backbone, self.centres, self.margin, self.scale = backbone, nn.Parameter(centres), margin, scale

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        embeddings, labels = self.backbone(to_unit(batch["image"])).float(), batch["label"]
        # Dividing the products, not the centres, keeps the passes over the largest tensor few.
        cosines = (functional.normalize(embeddings) @ self.centres.T).float() / self.centres.norm(dim=1)
        own = with_margin(cosines.gather(1, labels[:, None]), self.margin)
        return {
            "arcface": functional.cross_entropy(self.scale * cosines.scatter(1, labels[:, None], own), labels)
        }


class LocalArcFace(nn.Module):
    """For the dense network: every 2×2 window of cells must tell the batch's identities apart by itself.

    An identity's centre is its other image. Over whole embeddings the task is so easy that learning stalls.
    """

    def __init__(self, backbone: nn.Module, margin: float, scale: float) -> None:
        super().__init__()
        self.backbone, self.margin, self.scale = backbone, margin, scale

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        cells = self.backbone(to_unit(batch["image"])).unflatten(1, (-1, GRID, GRID))
        each = torch.einsum("icyx,jcyx->yxij", cells[0::2], cells[1::2]).float()
        windows = ((each[1:, 1:] + each[1:, :-1] + each[:-1, 1:] + each[:-1, :-1]) / 4).flatten(0, 1)
        own = with_margin(windows.diagonal(dim1=1, dim2=2), self.margin)
        labels = batch["label"][0::2]
        others = windows.masked_fill(labels[:, None] == labels, -torch.inf)
        logits = self.scale * others.diagonal_scatter(own, dim1=1, dim2=2)
        return {"arcface": ((logits.logsumexp(1) + logits.logsumexp(2)) / 2 - self.scale * own).mean()}
