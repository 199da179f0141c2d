"""Muon (Jordan et al., 2024), with which small networks learn in about half of AdamW's steps."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from palmforge_models.training.steps import has_bfloat16

_MOMENTUM = 0.9
_LEAST_CHANNELS = 16


def orthogonalise(matrix: Tensor) -> Tensor:
    """Newton–Schulz steps, which bring every singular value near to 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


class Muon(torch.optim.AdamW):
    """Orthogonal momentum steps, at `boost` times the rate, for wide kernels. AdamW for all else.

    torch's own takes matrices only, and not convolutions.
    """

    def __init__(self, weights: Iterable[nn.Parameter], rate: float, boost: float, decay: float) -> None:
        groups: dict[bool, list[nn.Parameter]] = {True: [], False: []}
        for weight in weights:
            is_wide = weight.ndim >= 2 and min(weight.shape[:2]) >= _LEAST_CHANNELS
            groups[is_wide].append(weight)
        settings: list[dict[str, Any]] = [
            {"params": groups[True], "lr": boost * rate},
            {"params": groups[False]},
        ]
        super().__init__(
            settings,
            rate,
            betas=(_MOMENTUM, 0.99),
            weight_decay=decay,
            fused=True,
        )

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[0]
        rough = torch.bfloat16 if has_bfloat16(group["params"][0].device) else torch.float32
        for weight in group["params"]:
            if not (state := self.state[weight]):  # AdamW expects a step count in every state that it loads.
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(
                1
            )
            rate = group["lr"] * max(1, len(ahead) / ahead.shape[1]) ** 0.5
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.sub_(orthogonalise(ahead.to(rough)).reshape(weight.shape), alpha=rate)
            weight.grad = None  # So that AdamW passes it over.
        return super().step(closure)
