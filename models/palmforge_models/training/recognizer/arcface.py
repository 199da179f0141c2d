"""ArcFace (Deng et al., 2019). Batches hold two images of each identity, side by side."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.aligned import AlignedGrid
from palmforge_models.networks.layers import in_float32, to_unit
from palmforge_models.networks.palm_nets import GRID
from palmforge_models.training.steps import Batch

_POINTS = torch.tensor([(x, y, 1.0) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)]).T
_AGREEING, _STAYING = 19, 2.3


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


def local_arcface(cells: Tensor, labels: Tensor, window: int, margin: float, scale: float) -> Tensor:
    """Every window of cells must tell the batch's identities apart by itself.

    An identity's centre is its other image. Over whole embeddings the task is so easy that learning stalls.
    """
    each = torch.einsum("icyx,jcyx->ijyx", cells[0::2], cells[1::2]).float()
    windows = (functional.avg_pool2d(each, window, 1) if window > 1 else each).flatten(2).permute(2, 0, 1)
    own = with_margin(windows.diagonal(dim1=1, dim2=2), margin)
    others = windows.masked_fill(labels[0::2, None] == labels[0::2], -torch.inf)
    logits = scale * others.diagonal_scatter(own, dim1=1, dim2=2)
    return ((logits.logsumexp(1) + logits.logsumexp(2)) / 2 - scale * own).mean()


class WindowLosses(nn.Module):
    def __init__(self, backbone: nn.Module, margin: float, scale: float) -> None:
        super().__init__()
        self.backbone, self.margin, self.scale = backbone, margin, scale

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        cells = self.backbone(to_unit(batch["image"])).unflatten(1, (-1, GRID, GRID))
        return {"arcface": local_arcface(cells, batch["label"], 2, self.margin, self.scale)}


class AlignedLosses(nn.Module):
    """The batch's `pose` is the affine map by which augmentation moved each image.

    Two images of a palm must be aligned to the same points of its skin, and weakly to where they were.
    """

    points: Tensor

    def __init__(self, backbone: AlignedGrid, margin: float, scale: float) -> None:
        super().__init__()
        self.backbone, self.margin, self.scale = backbone, margin, scale
        self.register_buffer("points", _POINTS, persistent=False)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        cells, poses = self.backbone.describe(to_unit(batch["image"]))
        with in_float32(poses):
            skin = batch["pose"] @ functional.pad(poses @ self.points, (0, 0, 0, 1), value=1)
        return {
            "arcface": local_arcface(cells, batch["label"], 1, self.margin, self.scale),
            "alignment": _AGREEING * (skin[0::2] - skin[1::2]).abs().mean()
            + _STAYING * (skin - self.points[:2]).abs().mean(),
        }
