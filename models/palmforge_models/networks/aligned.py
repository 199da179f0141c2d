"""The default recogniser: it finds a palm's pose, undoes it, and describes each cell of a grid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from palmforge_models.networks.layers import Residual, conv_norm, conv_norm_relu, in_float32, local_mean
from palmforge_models.networks.palm_nets import GRID, Whitening, line_finder

_SIDE, _COARSE, _ALIGNED = 96, 32, 68
_POSE_STEP = 0.03


def _texture(logs: Tensor, cell: int) -> Tensor:
    detail = logs - local_mean(logs, cell)
    return detail / (local_mean(detail.abs(), 8) + 0.004)


def _folded(images: Tensor) -> Tensor:
    return functional.pixel_unshuffle(images, 2).contiguous(memory_format=torch.channels_last)


def _resample(images: Tensor, poses: Tensor, side: int, padding: str = "zeros") -> Tensor:
    steps = (torch.arange(side, device=images.device) + 0.5) * (2 / side) - 1
    points = functional.pad(
        torch.stack([steps.repeat(side), steps[:, None].repeat(1, side).flatten()], dim=1), (0, 1), value=1
    )
    grid = (points @ poses.transpose(1, 2)).view(-1, side, side, 2)
    return functional.grid_sample(images, grid, padding_mode=padding, align_corners=False)


class AlignedGrid(nn.Module):
    """A pose is an affine map from the aligned square to the image, both from -1 to 1."""

    cell_size = 96
    embedding_size = cell_size * GRID * GRID

    def __init__(self, size: int, channels: int) -> None:
        super().__init__()
        self.size = size
        answer = nn.Linear(192, 6)
        nn.init.zeros_(answer.weight)
        nn.init.zeros_(answer.bias)
        self.poser = nn.Sequential(
            conv_norm_relu(4, 32),
            conv_norm_relu(32, 64, stride=2),
            Residual(conv_norm_relu(64, 64)),
            conv_norm_relu(64, 96, stride=2),
            *(nn.Flatten(), nn.Linear(96 * 4 * 4, 192), nn.ReLU(), answer),
        )
        self.cells = nn.Sequential(
            line_finder(),
            conv_norm_relu(32, 64, stride=2),
            Residual(conv_norm_relu(64, 64)),
            conv_norm_relu(64, 192, kernel=1),
            nn.AvgPool2d(3, 2),
            conv_norm(192, self.cell_size, kernel=1),
        )
        self.whitening = Whitening(self.embedding_size, most=200, stored=False)

    def _pose(self, logs: Tensor) -> Tensor:
        with in_float32(logs):
            coarse = _texture(functional.avg_pool2d(logs, logs.shape[-1] // _COARSE), 2)
        change = self.poser(_folded(coarse)).float().view(-1, 2, 3)
        return torch.eye(2, 3, device=logs.device) + _POSE_STEP * change

    def describe(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Unit descriptors, (n, cell size, 8, 8), and poses. Outside training the pose gets a second look."""
        with in_float32(images):
            grey = images.float().mean(dim=1, keepdim=True)
            if self.size > 128:  # Bilinear sampling averages only when it halves.
                grey = functional.avg_pool2d(grey, 2)
            logs = (functional.interpolate(grey, size=_SIDE, mode="bilinear").clamp(min=-1) + 1.06).log()
        poses = self._pose(logs)
        if not self.training:
            with in_float32(images):
                straightened = _resample(logs, poses, 2 * _COARSE, "border")
            rest = self._pose(straightened)
            with in_float32(images):
                poses = poses[..., :2] @ rest + functional.pad(poses[..., 2:], (2, 0))
        with in_float32(images):
            aligned = _resample(_texture(logs, 4), poses.detach(), _ALIGNED)
        return functional.normalize(self.cells(_folded(aligned)).float(), dim=1), poses

    def forward(self, images: Tensor) -> Tensor:
        return self.whitening(self.describe(images)[0].flatten(1))
