"""One step of training: each phase's gradients, and then its update."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

Batch = dict[str, Tensor]
Terms = dict[str, Tensor]


class Phase(NamedTuple):
    """One update of a step. `losses` maps a batch to named terms, whose sum the optimiser lowers."""

    losses: nn.Module
    optimizer: torch.optim.Optimizer


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Stepper:
    """Called with a batch, it takes a step and returns the losses."""

    def __init__(self, phases: Sequence[Phase], device: torch.device, mixed: bool) -> None:
        self._phases, self._device, self._mixed = phases, device, mixed

    def __call__(self, batch: Batch) -> Terms:
        terms: Terms = {}
        for phase in self._phases:
            terms |= self._gradients(phase, batch)
            phase.optimizer.step()
        return terms

    def _gradients(self, phase: Phase, batch: Batch) -> Terms:
        phase.optimizer.zero_grad()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            named = phase.losses(batch)
        torch.stack([value.float() for value in named.values()]).sum().backward()
        return {name: value.detach().float() for name, value in named.items()}
